package dev.divvy.table.internal.format.parquet;

import static org.apache.parquet.format.Type.BOOLEAN;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/** The type that a table gives to a Parquet field, and the field that it makes for a type. */
final class FieldTypes {
  private FieldTypes() {}

  /** A repeated node that no list wraps is a list by itself. */
  static Field fieldOf(Node node) {
    return node.isRepeated() ? list(node.name(), false, one(node)) : one(node);
  }

  private static Field list(String name, boolean isNullable, Field element) {
    return new Field(
        name,
        new Type.ListOf(element.type()),
        isNullable,
        null,
        List.of(element.named("element")),
        null);
  }

  private static Field one(Node node) {
    boolean isNullable = !node.isRequired() && !node.isRepeated();
    if (node.isLeaf()) {
      return new Field(
          node.name(), scalarType(node), isNullable, storageOf(node), List.of(), node.conversion);
    } else if (isMap(node)) {
      Field key = fieldOf(node.children.get(0).children.get(0)).named("key");
      Field value = fieldOf(node.children.get(0).children.get(1)).named("value");
      return new Field(
          node.name(),
          new Type.MapOf(key.type(), value.type()),
          isNullable,
          null,
          List.of(key, value),
          null);
    } else if (isList(node)) {
      Node repeated = node.children.get(0);
      return list(
          node.name(),
          isNullable,
          wrapsElements(node) ? fieldOf(repeated.children.get(0)) : one(repeated));
    }
    List<Field> members = node.children.stream().map(FieldTypes::fieldOf).toList();
    return new Field(
        node.name(),
        new Type.Struct(members.stream().map(Field::column).toList()),
        isNullable,
        null,
        members,
        node.conversion);
  }

  /** The bytes of a value, or -1 where they vary. A boolean has one. */
  static int widthOf(Node leaf) {
    return switch (leaf.physical()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> Math.max(0, leaf.element.getType_length());
      case BYTE_ARRAY -> -1;
    };
  }

  static Storage storageOf(Node leaf) {
    LogicalType logical = Objects.requireNonNullElseGet(leaf.logical(), LogicalType::new);
    int width = widthOf(leaf);
    TimeUnit unit =
        logical.isSetTIME()
            ? logical.getTIME().getUnit()
            : logical.isSetTIMESTAMP() ? logical.getTIMESTAMP().getUnit() : null;
    return switch (leaf.physical()) {
      case BOOLEAN -> Storage.of(Storage.Physical.BOOLEAN, width);
      case INT32, INT64 ->
          new Storage(
              Storage.Physical.INTEGER,
              width,
              logical.isSetINTEGER() ? logical.getINTEGER().bitWidth : 8 * width,
              logical.isSetINTEGER() && !logical.getINTEGER().isSigned,
              unit == null ? 0 : unit.isSetMILLIS() ? 1_000_000 : unit.isSetMICROS() ? 1_000 : 1);
      case INT96 -> Storage.of(Storage.Physical.INT96, width);
      case FLOAT, DOUBLE -> Storage.of(Storage.Physical.FLOATING, width);
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          Storage.of(
              logical.isSetFLOAT16() ? Storage.Physical.FLOATING : Storage.Physical.BYTES, width);
    };
  }

  private static boolean hasOneRepeatedChild(Node node) {
    return node.children.size() == 1 && node.children.get(0).isRepeated();
  }

  private static boolean isMarkedAsMap(Node node) {
    return node.kind() == LogicalType._Fields.MAP
        || node.element.getConverted_type() == ConvertedType.MAP_KEY_VALUE;
  }

  static boolean isMap(Node node) {
    return isMarkedAsMap(node)
        && hasOneRepeatedChild(node)
        && node.children.get(0).children.size() == 2;
  }

  /** A map that has only keys is a list of them. */
  static boolean isList(Node node) {
    return (node.kind() == LogicalType._Fields.LIST || isMarkedAsMap(node))
        && hasOneRepeatedChild(node)
        && !isMap(node);
  }

  /** Whether a list's repeated child only wraps the element. In older layouts it is the element. */
  static boolean wrapsElements(Node list) {
    Node repeated = list.children.get(0);
    return repeated.children.size() == 1
        && !repeated.children.get(0).isRepeated()
        && !repeated.name().equals("array")
        && !repeated.name().equals(list.name() + "_tuple");
  }

  static Type scalarType(Node leaf) {
    LogicalType logical = Objects.requireNonNullElseGet(leaf.logical(), LogicalType::new);
    boolean unsigned = logical.isSetINTEGER() && !logical.getINTEGER().isSigned;
    if (logical.isSetDECIMAL()) {
      DecimalType decimal = logical.getDECIMAL();
      return new Type.Decimal(
          Math.max(1, Math.max(decimal.precision, decimal.scale)), Math.max(0, decimal.scale));
    } else if (logical.isSetTIME()) {
      return Type.TIME;
    } else if (logical.isSetTIMESTAMP()) {
      return logical.getTIMESTAMP().isAdjustedToUTC ? Type.TIMESTAMP : Type.TIMESTAMP_NTZ;
    }
    return switch (leaf.physical()) {
      case BOOLEAN -> Type.BOOLEAN;
      case INT32 ->
          logical.isSetDATE()
              ? Type.DATE
              : unsigned && logical.getINTEGER().bitWidth == 32 ? Type.LONG : Type.INT;
      case INT64 -> unsigned ? new Type.Decimal(20, 0) : Type.LONG;
      case INT96 -> Type.TIMESTAMP;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case BYTE_ARRAY ->
          logical.isSetJSON()
              ? Type.JSON
              : logical.isSetSTRING() || logical.isSetENUM() ? Type.STRING : Type.BINARY;
      case FIXED_LEN_BYTE_ARRAY ->
          logical.isSetUUID() ? Type.UUID : logical.isSetFLOAT16() ? Type.FLOAT : Type.BINARY;
    };
  }

  /**
   * An optional field in the standard layout, with times in microseconds unless the column has
   * nanoseconds.
   */
  static Node fieldFor(Column column) {
    SchemaElement element =
        new SchemaElement(column.name()).setRepetition_type(FieldRepetitionType.OPTIONAL);
    Type type = column.type();
    if (type instanceof Type.Struct struct) {
      return Node.of(element, struct.fields().stream().map(FieldTypes::fieldFor).toList());
    } else if (type instanceof Type.ListOf list) {
      return Node.of(
          annotated(element, ConvertedType.LIST),
          repeated("list", fieldFor(new Column("element", list.element()))));
    } else if (type instanceof Type.MapOf map) {
      Node key =
          fieldFor(new Column("key", map.key())).withRepetition(FieldRepetitionType.REQUIRED);
      return Node.of(
          annotated(element, ConvertedType.MAP),
          repeated("key_value", key, fieldFor(new Column("value", map.value()))));
    } else if (type instanceof Type.Decimal decimal) {
      element.setType(
          decimal.precision() <= 9
              ? INT32
              : decimal.precision() <= 18 ? INT64 : FIXED_LEN_BYTE_ARRAY);
      if (element.getType() == FIXED_LEN_BYTE_ARRAY) {
        element.setType_length(BigInteger.TEN.pow(decimal.precision()).bitLength() / 8 + 1);
      }
      return Node.of(
          annotated(
              element.setPrecision(decimal.precision()).setScale(decimal.scale()),
              ConvertedType.DECIMAL),
          List.of());
    }
    return Node.of(
        column.hasNanos() ? inNanoseconds(element, type) : simple(element, (Type.Simple) type),
        List.of());
  }

  private static SchemaElement inNanoseconds(SchemaElement element, Type type) {
    TimeUnit unit = TimeUnit.NANOS(new NanoSeconds());
    return element
        .setType(INT64)
        .setLogicalType(
            type == Type.TIME
                ? LogicalType.TIME(new TimeType(false, unit))
                : LogicalType.TIMESTAMP(new TimestampType(type == Type.TIMESTAMP, unit)));
  }

  private static SchemaElement simple(SchemaElement element, Type.Simple type) {
    return switch (type) {
      case STRING -> annotated(element.setType(BYTE_ARRAY), ConvertedType.UTF8);
      case JSON -> annotated(element.setType(BYTE_ARRAY), ConvertedType.JSON);
      case BINARY -> element.setType(BYTE_ARRAY);
      case BOOLEAN -> element.setType(BOOLEAN);
      case INT -> element.setType(INT32);
      case LONG -> element.setType(INT64);
      case FLOAT -> element.setType(FLOAT);
      case DOUBLE -> element.setType(DOUBLE);
      case DATE -> annotated(element.setType(INT32), ConvertedType.DATE);
      case TIME ->
          element
              .setType(INT64)
              .setLogicalType(LogicalType.TIME(new TimeType(false, Annotations.MICROS)));
      case TIMESTAMP -> annotated(element.setType(INT64), ConvertedType.TIMESTAMP_MICROS);
      case TIMESTAMP_NTZ ->
          element
              .setType(INT64)
              .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(false, Annotations.MICROS)));
      case UUID ->
          element
              .setType(FIXED_LEN_BYTE_ARRAY)
              .setType_length(16)
              .setLogicalType(LogicalType.UUID(new UUIDType()));
    };
  }

  private static SchemaElement annotated(SchemaElement element, ConvertedType type) {
    return element.setConverted_type(type).setLogicalType(Annotations.of(element));
  }

  private static List<Node> repeated(String name, Node... children) {
    return List.of(
        Node.of(
            new SchemaElement(name).setRepetition_type(FieldRepetitionType.REPEATED),
            List.of(children)));
  }
}
