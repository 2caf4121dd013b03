package dev.divvy.table.internal.format.parquet.footer;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Interval;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A type of Arrow's, without its children.
 *
 * @param id one of {@link Type}
 * @param parameters the numbers of its table in Arrow's {@code Schema.fbs}, in their order
 */
public record ArrowType(byte id, List<Integer> parameters, @Nullable String zone)
    implements Serializable {
  /** The type of a field is a union, is run-end encoded, or is newer than this release. */
  public static final class UnknownException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    UnknownException(@Nullable String field, byte id) {
      super(
          "'"
              + field
              + "' "
              + (id == Type.Union
                  ? "is a union"
                  : id == Type.RunEndEncoded
                      ? "is run-end encoded"
                      : "has a type that this release does not know"));
    }
  }

  public static ArrowType of(byte id, int... parameters) {
    return new ArrowType(id, Arrays.stream(parameters).boxed().toList(), null);
  }

  static ArrowType integer(int bits, boolean isSigned) {
    return of(Type.Int, bits, isSigned ? 1 : 0);
  }

  /** What Arrow makes of a field that its entry says nothing about. */
  public static ArrowType of(LogicalField field) {
    return switch (field.kind()) {
      case STRUCT -> of(Type.Struct_);
      case LIST -> of(Type.List);
      case MAP -> of(Type.Map, 0);
      case LEAF -> ofLeaf(field, field.logical());
    };
  }

  private static ArrowType ofLeaf(LogicalField field, LogicalType logical) {
    if (logical.isSetDECIMAL()) {
      int precision = logical.getDECIMAL().precision;
      return of(Type.Decimal, precision, logical.getDECIMAL().scale, precision > 38 ? 256 : 128);
    } else if (logical.isSetINTEGER()) {
      return integer(logical.getINTEGER().bitWidth, logical.getINTEGER().isSigned);
    } else if (logical.isSetTIME()) {
      int unit = unitOf(logical.getTIME().getUnit());
      return of(Type.Time, unit, unit == TimeUnit.MILLISECOND ? 32 : 64);
    } else if (logical.isSetTIMESTAMP()) {
      return new ArrowType(
          Type.Timestamp,
          List.of(unitOf(logical.getTIMESTAMP().getUnit())),
          logical.getTIMESTAMP().isAdjustedToUTC ? "UTC" : null);
    } else if (logical.isSetUNKNOWN()) {
      return of(Type.Null);
    }
    return switch (field.element().getType()) {
      case BOOLEAN -> of(Type.Bool);
      case INT32 -> logical.isSetDATE() ? of(Type.Date, DateUnit.DAY) : integer(32, true);
      case INT64 -> integer(64, true);
      case INT96 -> of(Type.Timestamp, TimeUnit.NANOSECOND);
      case FLOAT -> of(Type.FloatingPoint, Precision.SINGLE);
      case DOUBLE -> of(Type.FloatingPoint, Precision.DOUBLE);
      case BYTE_ARRAY -> of(logical.isSetSTRING() || logical.isSetJSON() ? Type.Utf8 : Type.Binary);
      case FIXED_LEN_BYTE_ARRAY ->
          logical.isSetFLOAT16()
              ? of(Type.FloatingPoint, Precision.HALF)
              : of(Type.FixedSizeBinary, field.element().getType_length());
    };
  }

  private static int unitOf(org.apache.parquet.format.TimeUnit unit) {
    return unit.isSetMILLIS()
        ? TimeUnit.MILLISECOND
        : unit.isSetMICROS() ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
  }

  public LogicalField.Kind kind() {
    return switch (id) {
      case Type.Struct_ -> LogicalField.Kind.STRUCT;
      case Type.Map -> LogicalField.Kind.MAP;
      case Type.List, Type.LargeList, Type.FixedSizeList, Type.ListView, Type.LargeListView ->
          LogicalField.Kind.LIST;
      default -> LogicalField.Kind.LEAF;
    };
  }

  public int parameter(int index) {
    return parameters.get(index);
  }

  public boolean isInSeconds() {
    return (id == Type.Time || id == Type.Timestamp) && parameter(0) == TimeUnit.SECOND;
  }

  /** Of two types for one stored type, the one that holds the values of both. */
  ArrowType merge(ArrowType other) {
    if (id == Type.Map) {
      return of(id, Math.min(parameter(0), other.id == id ? other.parameter(0) : 0));
    }
    // Parquet has no seconds, so they are stored as milliseconds.
    boolean hasUnit = id == other.id && (id == Type.Timestamp || id == Type.Time);
    return hasUnit && other.parameter(0) > parameter(0) ? other : this;
  }

  static ArrowType read(org.apache.arrow.flatbuf.Field field) {
    byte id = field.typeType();
    return switch (id) {
      case Type.Int -> read((Int) field.type(new Int()));
      case Type.FloatingPoint ->
          of(id, ((FloatingPoint) field.type(new FloatingPoint())).precision());
      case Type.Decimal -> {
        Decimal decimal = (Decimal) field.type(new Decimal());
        yield of(id, decimal.precision(), decimal.scale(), decimal.bitWidth());
      }
      case Type.Date -> of(id, ((Date) field.type(new Date())).unit());
      case Type.Time -> {
        Time time = (Time) field.type(new Time());
        yield of(id, time.unit(), time.bitWidth());
      }
      case Type.Timestamp -> {
        Timestamp timestamp = (Timestamp) field.type(new Timestamp());
        yield new ArrowType(id, List.of((int) timestamp.unit()), timestamp.timezone());
      }
      case Type.Interval -> of(id, ((Interval) field.type(new Interval())).unit());
      case Type.Duration -> of(id, ((Duration) field.type(new Duration())).unit());
      case Type.FixedSizeBinary ->
          of(id, ((FixedSizeBinary) field.type(new FixedSizeBinary())).byteWidth());
      case Type.FixedSizeList ->
          of(id, ((FixedSizeList) field.type(new FixedSizeList())).listSize());
      case Type.Map -> {
        var map = (org.apache.arrow.flatbuf.Map) field.type(new org.apache.arrow.flatbuf.Map());
        yield of(id, map.keysSorted() ? 1 : 0);
      }
      default -> {
        if (id <= Type.NONE
            || id > Type.LargeListView
            || id == Type.Union
            || id == Type.RunEndEncoded) {
          throw new UnknownException(field.name(), id);
        }
        yield of(id);
      }
    };
  }

  static ArrowType read(Int type) {
    return integer(type.bitWidth(), type.isSigned());
  }

  /** Returns the offset of its table. */
  int write(FlatBufferBuilder out) {
    short unit = parameters.isEmpty() ? 0 : (short) parameter(0);
    return switch (id) {
      case Type.Int -> Int.createInt(out, parameter(0), parameter(1) == 1);
      case Type.FloatingPoint -> FloatingPoint.createFloatingPoint(out, unit);
      case Type.Decimal -> Decimal.createDecimal(out, parameter(0), parameter(1), parameter(2));
      case Type.Date -> Date.createDate(out, unit);
      case Type.Time -> Time.createTime(out, unit, parameter(1));
      case Type.Timestamp ->
          Timestamp.createTimestamp(out, unit, zone == null ? 0 : out.createString(zone));
      case Type.Interval -> Interval.createInterval(out, unit);
      case Type.Duration -> Duration.createDuration(out, unit);
      case Type.FixedSizeBinary -> FixedSizeBinary.createFixedSizeBinary(out, parameter(0));
      case Type.FixedSizeList -> FixedSizeList.createFixedSizeList(out, parameter(0));
      case Type.Map -> org.apache.arrow.flatbuf.Map.createMap(out, parameter(0) == 1);
      default -> {
        out.startTable(0);
        yield out.endTable();
      }
    };
  }
}
