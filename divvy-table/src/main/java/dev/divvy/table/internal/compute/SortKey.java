package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Period;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns the values of a column into bytes that compare as the values do, however they were stored.
 * No key is the start of another, so those of several columns can be joined.
 *
 * <p>The two zeros are equal, NaN is the greatest number, and text goes by code point. Mixed JSON
 * values go by their kind first: booleans, numbers, strings, and then all others by their text.
 *
 * @param textType what the column's text stands for
 */
public record SortKey(boolean isDescending, boolean hasNullsFirst, TextType textType)
    implements Serializable {
  public static final SortKey ASCENDING = new SortKey(false, false, new TextType.Plain());

  /** The first byte of a value's key. That of a null is one less, or one more. */
  private static final byte VALUE = 1;

  private static final Pattern ISO_INTERVAL =
      Pattern.compile("(-?)P((?:-?\\d+[YMD])*)(T(?:-?[\\d.]+[HMS])+)?");

  public SortKey with(TextType other) {
    return new SortKey(isDescending, hasNullsFirst, other);
  }

  /** Whether a key of one column is that of a null. */
  public static boolean isNull(ValueList keys, int row) {
    return keys.data[keys.start(row)] != VALUE;
  }

  /** Each row's keys, one after another. */
  public static ValueList join(List<ValueList> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int rows = parts.get(0).count;
    long bytes = parts.stream().mapToLong(ValueList::bytes).sum();
    ValueList[] all = parts.toArray(new ValueList[0]);
    ValueList joined = new ValueList(-1, rows, Math.toIntExact(bytes + 4L * rows + 32));
    for (int row = 0; row < rows; row++) {
      int at = joined.open(0);
      for (ValueList part : all) {
        int length = part.end(row) - part.start(row);
        Swar.copy(part.data, part.start(row), joined.data, at, length);
        at += length;
      }
      joined.close(at);
    }
    return joined;
  }

  /** The key of each row of a batch of one column. A dictionary's entries are each done once. */
  public ValueList of(ColumnBatch column) {
    TextType.Encoder understood = textType.encoder();
    boolean isJson = column.fields().get(0).type() == Type.JSON;
    PlainLeaf leaf = understood != null && isJson ? PlainLeaf.asText(column) : PlainLeaf.of(column);
    int width = widthOf(leaf.type());
    ValueList keys =
        width < 0
            ? varying(
                leaf, understood != null ? understood : encoderOf(leaf, column.fields().get(0)))
            : fixed(leaf, 1 + width);
    int[] slots = leaf.vector().slotsOfEntries();
    if (slots == null) {
      return keys.slice(0, column.rows());
    }
    int[] picked = slots;
    if (leaf.vector().defs != null) {
      for (int row = 0; row < picked.length; row++) {
        picked[row] += (picked[row] >> 31) & keys.count;
      }
    }
    ValueList ofRows = new ValueList(keys.width, picked.length, 0);
    ofRows.addEach(keys, picked, 0, picked.length);
    return ofRows;
  }

  private static int widthOf(Type type) {
    if (type instanceof Type.Decimal) {
      return Math.max(8, requireNonNull(Field.of("", type).storage()).width());
    }
    return switch ((Type.Simple) type) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE, DATE -> 8;
      case TIME, TIMESTAMP, TIMESTAMP_NTZ -> 12;
      case UUID -> 16;
      case STRING, BINARY, JSON -> -1;
    };
  }

  private byte nullMark() {
    return (byte) (hasNullsFirst ? VALUE - 1 : VALUE + 1);
  }

  /** The key of each slot, and last that of a null. */
  private ValueList fixed(PlainLeaf leaf, int width) {
    int count = leaf.values().count;
    byte[] keys = new byte[(count + 1) * width];
    Storage.Physical physical = leaf.storage().physical();
    boolean isMoment = physical == Storage.Physical.INT96 || leaf.storage().unitNanos() > 0;
    for (int slot = 0, at = 1; slot < count; slot++, at += width) {
      keys[at - 1] = VALUE;
      if (isMoment) {
        putLong(leaf.seconds(slot) ^ Long.MIN_VALUE, keys, at);
        ValueList.INTS.set(keys, at + 8, Integer.reverseBytes(leaf.nanos(slot)));
      } else if (physical == Storage.Physical.FLOATING) {
        long bits = Double.doubleToLongBits(leaf.floating(slot) + 0.0); // One zero, and one NaN.
        putLong(bits ^ (bits >> 63 | Long.MIN_VALUE), keys, at);
      } else if (physical != Storage.Physical.BYTES && width == 9) {
        putLong(leaf.integer(slot) ^ Long.MIN_VALUE, keys, at);
      } else {
        putWide(leaf, slot, keys, at, at + width - 1);
      }
      flipIfDescending(keys, at, at + width - 1);
    }
    keys[count * width] = nullMark();
    return new ValueList(width, keys, 0, keys.length, count + 1);
  }

  private static void putLong(long bits, byte[] into, int at) {
    ValueList.LONGS.set(into, at, Long.reverseBytes(bits));
  }

  /** A UUID, or a decimal that is stretched to its type's width. */
  private static void putWide(PlainLeaf leaf, int slot, byte[] into, int from, int to) {
    ValueList values = leaf.values();
    boolean isBytes = leaf.storage().physical() == Storage.Physical.BYTES;
    int length = isBytes ? Math.min(to - from, values.end(slot) - values.start(slot)) : 8;
    if (isBytes) {
      System.arraycopy(values.data, values.end(slot) - length, into, to - length, length);
    } else {
      putLong(leaf.integer(slot), into, to - length);
    }
    if (leaf.type() != Type.UUID) {
      boolean isNegative = length > 0 && into[to - length] < 0 && !leaf.storage().isUnsigned();
      Arrays.fill(into, from, to - length, (byte) (isNegative ? -1 : 0));
      into[from] ^= Byte.MIN_VALUE;
    }
  }

  private static TextType.Encoder encoderOf(PlainLeaf leaf, Field field) {
    if (leaf.type() == Type.JSON) {
      ValueList scratch = new ValueList(-1, 1, 64);
      return (json, from, to, into, at) -> putJson(json, from, to, scratch, into, at);
    } else if (field.conversion() != null) {
      return SortKey::putInterval;
    }
    boolean needsEscapes = leaf.values().hasAny(2, 0, 0);
    return (text, from, to, into, at) -> putText(text, from, to, needsEscapes, into, at);
  }

  /** The key of each slot, and last that of a null. */
  private ValueList varying(PlainLeaf leaf, TextType.Encoder encoder) {
    ValueList values = leaf.values();
    ValueList keys = new ValueList(-1, values.count + 1, values.bytes() + 6 * values.count + 256);
    for (int slot = 0; slot < values.count; slot++) {
      int from = values.start(slot);
      int to = values.end(slot);
      int at = keys.open(2L * (to - from) + TextType.Encoder.OVERHEAD) + 1;
      int end = encoder.encode(values.data, from, to, keys.data, at);
      keys.data[at - 1] = end < 0 ? nullMark() : VALUE;
      flipIfDescending(keys.data, at, end);
      keys.close(Math.max(at, end));
    }
    keys.add(new byte[] {nullMark()}, 0, 1);
    return keys;
  }

  /** Text ends in a zero, so the two least bytes each take two. */
  static int putText(byte[] text, int from, int to, boolean needsEscapes, byte[] into, int start) {
    int at = start;
    if (needsEscapes) {
      for (int next = from; next < to; next++) {
        if (text[next] == 0 || text[next] == 1) {
          into[at++] = 1;
          into[at++] = (byte) (text[next] + 1);
        } else {
          into[at++] = text[next];
        }
      }
    } else {
      Swar.copy(text, from, into, at, to - from);
      at += to - from;
    }
    into[at] = 0;
    return at + 1;
  }

  /** Returns -1 for a null. */
  private static int putJson(
      byte[] json, int from, int to, ValueList scratch, byte[] into, int at) {
    byte first = json[from];
    if (first == '"') {
      scratch.clear();
      JsonStrings.unquote(json, from, to, scratch);
      into[at] = 3;
      return putText(scratch.data, scratch.start(0), scratch.end(0), true, into, at + 1);
    } else if (first == 'f' || first == 't') {
      into[at] = (byte) (first == 't' ? 1 : 0);
      return at + 1;
    } else if (first == '[' || first == '{') {
      into[at] = 4;
      return putText(json, from, to, false, into, at + 1);
    }
    into[at] = 2;
    return NumberKey.write(json, from, to, into, at + 1);
  }

  /** A duration or an interval is spelled in ISO 8601, and goes by its length. */
  private static int putInterval(byte[] text, int from, int to, byte[] into, int at) {
    Matcher parts = ISO_INTERVAL.matcher(new String(text, from, to - from, ISO_8859_1));
    into[at] = (byte) (parts.matches() ? 0 : 1);
    if (!parts.matches()) {
      return putText(text, from, to, false, into, at + 1);
    }
    Period period = Period.parse("P" + (parts.group(2).isEmpty() ? "0D" : parts.group(2)));
    Duration length =
        (parts.group(3) == null ? Duration.ZERO : Duration.parse("P" + parts.group(3)))
            .plusDays(LocalDate.EPOCH.plus(period).toEpochDay())
            .multipliedBy(parts.group(1).isEmpty() ? 1 : -1);
    putLong(length.toSeconds() ^ Long.MIN_VALUE, into, at + 1);
    putLong(length.toNanosPart(), into, at + 9);
    return at + 17;
  }

  private void flipIfDescending(byte[] key, int from, int to) {
    for (int at = from; isDescending && at < to; at++) {
      key[at] ^= (byte) 0xFF;
    }
  }
}
