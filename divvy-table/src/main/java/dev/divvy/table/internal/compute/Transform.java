package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.Lookalike;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** A function from a column to a coarser key, with the results of Iceberg's of the same name. */
sealed interface Transform extends Serializable {
  /** The type of its results, or null if it does not take this one. */
  @Nullable Type resultOf(Type source);

  /** Takes a batch of one column, and gives a result in the usual storage of its type. */
  Vector apply(ColumnBatch column, Field result);

  /** A call of it, with all that its results depend on. */
  String describe(String field);

  /**
   * The year, month, day or hour that a time falls in. A time without a zone is taken as it stands.
   */
  record Calendar(ChronoField unit, ZoneId zone) implements Transform {
    private static final int SECONDS_PER_HOUR = 3600;
    private static final int HOURS_PER_DAY = 24;

    @Override
    public @Nullable Type resultOf(Type source) {
      boolean isTime =
          source == Type.TIMESTAMP
              || source == Type.TIMESTAMP_NTZ
              || source == Type.STRING
              || source == Type.JSON
              || (source == Type.DATE && unit != ChronoField.HOUR_OF_DAY);
      return !isTime
          ? null
          : unit == ChronoField.YEAR
              ? Type.INT
              : unit == ChronoField.DAY_OF_MONTH ? Type.DATE : Type.STRING;
    }

    @Override
    public String describe(String field) {
      return unit.name().toLowerCase(Locale.ROOT).replaceFirst("_.*", "")
          + "("
          + field
          + ")"
          + (zone.normalized().equals(ZoneOffset.UTC) ? "" : " in " + zone);
    }

    /** Each distinct day or hour is spelled once. */
    @Override
    public Vector apply(ColumnBatch column, Field result) {
      Vector hours = localHours(column);
      Dictionary distinct = new Dictionary(8);
      int[] ids = new int[hours.valueCount()];
      distinct.addAll(hours, 0, ids.length, ids, 0);
      Leaf leaf = result.leaves().get(0);
      ValueList spelled = new ValueList(leaf.width(), distinct.values.count, 0);
      for (int id = 0; id < distinct.values.count; id++) {
        Scalars.encode(result, valueAt(distinct.values.number(id)), spelled);
      }
      return new Vector(leaf, hours.entries, null, hours.defs, spelled, ids);
    }

    private Object valueAt(long hours) {
      LocalDate day = LocalDate.ofEpochDay(Math.floorDiv(hours, HOURS_PER_DAY));
      return switch (unit) {
        case YEAR -> day.getYear();
        case MONTH_OF_YEAR -> YearMonth.from(day).toString();
        case DAY_OF_MONTH -> day;
        default ->
            day + "-" + Integer.toString(100 + Math.floorMod(hours, HOURS_PER_DAY)).substring(1);
      };
    }

    private Vector localHours(ColumnBatch column) {
      Type type = column.fields().get(0).type();
      if (type == Type.STRING || type == Type.JSON) {
        return parsed(column);
      }
      PlainLeaf leaf = PlainLeaf.of(column);
      ValueList hours = new ValueList(8, leaf.values().count, 0);
      for (int slot = 0; slot < leaf.values().count; slot++) {
        long seconds = type == Type.DATE ? 86_400 * leaf.integer(slot) : leaf.seconds(slot);
        hours.addNumber(hoursOf(type == Type.TIMESTAMP ? local(seconds) : seconds));
      }
      return leaf.with(hours);
    }

    private long hoursOf(long localSeconds) {
      long hours = Math.floorDiv(localSeconds, SECONDS_PER_HOUR);
      return unit == ChronoField.HOUR_OF_DAY ? hours : hours - Math.floorMod(hours, HOURS_PER_DAY);
    }

    private long local(long seconds) {
      return seconds
          + (zone instanceof ZoneOffset fixed
                  ? fixed
                  : zone.getRules().getOffset(Instant.ofEpochSecond(seconds)))
              .getTotalSeconds();
    }

    private Vector parsed(ColumnBatch column) {
      LeafCursor text = new LeafCursor(PlainLeaf.asText(column).vector());
      TextClassifier classifier = new TextClassifier(false);
      IsoTime time = classifier.time;
      VectorBuilder hours = new VectorBuilder(new Leaf(1, 0, 8), column.rows(), 0);
      for (int row = 0; row < column.rows(); row++) {
        TextKind kind =
            text.next() ? classifier.kindOf(text.bytes, text.start, text.end) : TextKind.BLANK;
        boolean isValue = kind.isTime();
        if (isValue) {
          hours.values.addNumber(hoursOf(time.hasZone ? local(time.seconds) : time.seconds));
        } else if (kind != TextKind.BLANK) {
          throw noTime(
              column, row, new String(text.bytes, text.start, text.end - text.start, UTF_8));
        }
        hours.addEntry(0, isValue ? 1 : 0);
      }
      return hours.build();
    }

    private static BadInputException noTime(ColumnBatch column, int row, String text) {
      String name = column.fields().get(0).name();
      boolean mayBeTime =
          Lookalike.of(text) != Lookalike.NONE || ValueText.parseDecimal(text) != null;
      return new BadInputException(
          Message.of(
              column.places().of(row),
              ": '",
              ValueText.shortened(text),
              "' in column '",
              name,
              "' is not a date or a time such as 2024-03-01 or 2024-03-01T10:00:00Z; ",
              mayBeTime
                  ? Lookalike.askForTime(name, text)
                  : Message.of(
                      "fix it, or set such records aside with ", Option.REJECTS.with("FILE"))));
    }
  }

  /** One of so many buckets, by the 32-bit Murmur3 hash of a value's bytes in Iceberg. */
  record Bucket(int count) implements Transform {
    @Override
    public String describe(String field) {
      return "bucket(" + count + ", " + field + ")";
    }

    @Override
    public @Nullable Type resultOf(Type source) {
      return source == Type.BOOLEAN
              || source == Type.FLOAT
              || source == Type.DOUBLE
              || source == Type.JSON
          ? null
          : Type.INT;
    }

    @Override
    public Vector apply(ColumnBatch column, Field result) {
      PlainLeaf leaf = PlainLeaf.of(column);
      ValueList buckets = new ValueList(4, leaf.values().count, 0);
      for (int slot = 0; slot < leaf.values().count; slot++) {
        buckets.addNumber((hash(leaf, slot) & Integer.MAX_VALUE) % count);
      }
      return leaf.with(buckets);
    }

    private static int hash(PlainLeaf leaf, int slot) {
      ValueList values = leaf.values();
      if (leaf.type() instanceof Type.Decimal) {
        return MurmurHash3.hash32x86(((BigDecimal) leaf.boxed(slot)).unscaledValue().toByteArray());
      } else if (leaf.type() == Type.STRING
          || leaf.type() == Type.BINARY
          || leaf.type() == Type.UUID) {
        return MurmurHash3.hash32x86(
            values.data, values.start(slot), values.end(slot) - values.start(slot), 0);
      }
      boolean isWhole =
          leaf.type() == Type.INT || leaf.type() == Type.LONG || leaf.type() == Type.DATE;
      long number =
          isWhole ? leaf.integer(slot) : 1_000_000 * leaf.seconds(slot) + leaf.nanos(slot) / 1000;
      return MurmurHash3.hash32(Long.reverseBytes(number), 0); // It takes a long's top byte first.
    }
  }

  /** A number rounded down to a multiple of the width, or the first so many characters or bytes. */
  record Truncate(int width) implements Transform {
    @Override
    public String describe(String field) {
      return "truncate(" + width + ", " + field + ")";
    }

    @Override
    public @Nullable Type resultOf(Type source) {
      return source instanceof Type.Decimal
              || source == Type.INT
              || source == Type.LONG
              || source == Type.STRING
              || source == Type.BINARY
          ? source
          : null;
    }

    @Override
    public Vector apply(ColumnBatch column, Field result) {
      PlainLeaf leaf = PlainLeaf.of(column);
      ValueList values = leaf.values();
      ValueList cut = new ValueList(result.leaves().get(0).width(), values.count, 0);
      for (int slot = 0; slot < values.count; slot++) {
        if (leaf.type() instanceof Type.Decimal decimal) {
          BigInteger digits = ((BigDecimal) leaf.boxed(slot)).unscaledValue();
          BigInteger lower = digits.subtract(digits.mod(BigInteger.valueOf(width)));
          Scalars.encode(result, new BigDecimal(lower, decimal.scale()), cut);
        } else if (cut.width > 0) {
          cut.addNumber(leaf.integer(slot) - Math.floorMod(leaf.integer(slot), width));
        } else {
          cut.add(values.data, values.start(slot), endOfStart(leaf, slot));
        }
      }
      return leaf.with(cut);
    }

    private int endOfStart(PlainLeaf leaf, int slot) {
      byte[] bytes = leaf.values().data;
      int end = leaf.values().end(slot);
      int at = leaf.values().start(slot);
      for (int left = width; left > 0 && at < end; left--) {
        do {
          at++;
        } while (leaf.type() == Type.STRING && at < end && (bytes[at] & 0xC0) == 0x80);
      }
      return at;
    }
  }
}
