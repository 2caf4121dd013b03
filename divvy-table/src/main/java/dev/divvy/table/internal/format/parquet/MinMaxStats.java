package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.ValueList;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest of some values, in the order of their logical type.
 *
 * <p>Engines skip data by these, so where they could mislead there are none: for a type without an
 * order, where a NaN is among the values, which some engines count as the greatest, and where the
 * {@link SignedUuidBounds} are others.
 */
final class MinMaxStats {
  private enum Order {
    SIGNED,
    UNSIGNED,
    FLOATING,
    BYTES,
    /** Big-endian two's complement of any length. */
    DECIMAL,
    NONE
  }

  /** The shortest length that a bound may be cut to. */
  static final int MIN_BOUND = 64;

  /** So much of a long value is kept, which is more than any bound has. */
  private static final int MAX_KEPT = 2048;

  private final LeafColumn leaf;
  private final Order order;
  private byte @Nullable [] least;
  private byte @Nullable [] greatest;
  private final @Nullable SignedUuidBounds signed;
  private boolean mayMislead;
  private boolean mayBeLoose;

  MinMaxStats(LeafColumn leaf) {
    this.leaf = leaf;
    this.order = orderOf(leaf.node());
    this.signed = SignedUuidBounds.matterFor(leaf.node()) ? new SignedUuidBounds() : null;
  }

  private static Order orderOf(Node node) {
    LogicalType logical = node.logical();
    if (logical == null
        ? node.element.getConverted_type() == ConvertedType.INTERVAL
        : !isOrdered(logical)) {
      return Order.NONE;
    }
    return switch (node.physical()) {
      case INT32, INT64 ->
          logical != null && logical.isSetINTEGER() && !logical.getINTEGER().isSigned
              ? Order.UNSIGNED
              : Order.SIGNED;
      case FLOAT, DOUBLE -> Order.FLOATING;
      case INT96 -> Order.NONE;
      case BOOLEAN, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          logical != null && logical.isSetDECIMAL()
              ? Order.DECIMAL
              : logical != null && logical.isSetFLOAT16() ? Order.FLOATING : Order.BYTES;
    };
  }

  private static boolean isOrdered(LogicalType logical) {
    return logical.isSet()
        && !logical.isSetGEOMETRY()
        && !logical.isSetGEOGRAPHY()
        && !logical.isSetVARIANT();
  }

  boolean isSigned() {
    return order == Order.SIGNED || order == Order.FLOATING;
  }

  boolean isFloating() {
    return order == Order.FLOATING;
  }

  /** Whether it has bounds, or has seen no value at all. */
  boolean isReliable() {
    return order != Order.NONE
        && !mayMislead
        && (signed == null || least == null || signed.are(least, requireNonNull(greatest)));
  }

  /** Takes in the first {@code count} values, or those that the first {@code count} slots name. */
  void add(ValueList values, int @Nullable [] slots, int count) {
    if (count == 0 || order == Order.NONE) {
      return;
    }
    if (leaf.isBoolean()) {
      int truths = Swar.count(values.data, values.base(), values.base() + count, (byte) 1);
      add(new byte[] {(byte) (truths == count ? 1 : 0)}, new byte[] {(byte) (truths > 0 ? 1 : 0)});
      return;
    } else if (order != Order.BYTES && order != Order.DECIMAL && leaf.width() > 2) {
      addNumbers(values, slots, count);
      return;
    }
    int low = slots == null ? 0 : slots[0];
    int high = low;
    long lowPrefix = prefix(values, low);
    long highPrefix = lowPrefix;
    for (int i = 1; i < count; i++) {
      int slot = slots == null ? i : slots[i];
      long prefix = prefix(values, slot);
      if (prefix <= lowPrefix && compare(values, slot, low) < 0) {
        low = slot;
        lowPrefix = prefix;
      } else if (prefix >= highPrefix && compare(values, slot, high) > 0) {
        high = slot;
        highPrefix = prefix;
      }
    }
    add(boundOf(values, low), boundOf(values, high));
    for (int i = 0; signed != null && i < count; i++) {
      signed.add(values, slots == null ? i : slots[i]);
    }
  }

  /** Only the start of a long value is kept, if a bound that is shorter still can be made of it. */
  private byte[] boundOf(ValueList values, int slot) {
    int from = values.start(slot);
    byte[] start =
        Arrays.copyOfRange(values.data, from, Math.min(values.end(slot), from + MAX_KEPT));
    return start.length < MAX_KEPT || raised(start, MIN_BOUND) != null
        ? start
        : values.copyOf(slot);
  }

  /**
   * Numbers have a loop without a call. It compares them as {@link #key} does, which undoes itself.
   */
  private void addNumbers(ValueList values, int @Nullable [] slots, int count) {
    byte[] data = values.data;
    int base = values.base();
    int width = values.width;
    long ifNegative = flippedIfNegative();
    long always = order == Order.UNSIGNED ? Long.MIN_VALUE : 0;
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    int first = 0;
    // Embeddings are mostly this. Two floats at a time take 30% less time.
    for (; width == 4 && slots == null && always == 0 && first + 2 <= count; first += 2) {
      long both = (long) ValueList.LONGS.get(data, base + 4 * first);
      long a = (int) both ^ (both << 32 >> 63 & ifNegative);
      long b = both >> 32 ^ (both >> 63 & ifNegative);
      if (((a - low) | (b - low) | (high - a) | (high - b)) < 0 || first == 0) {
        low = Math.min(low, Math.min(a, b));
        high = Math.max(high, Math.max(a, b));
      }
    }
    for (int i = first; i < count; i++) {
      int at = base + width * (slots == null ? i : slots[i]);
      long bits =
          width == 4 ? (int) ValueList.INTS.get(data, at) : (long) ValueList.LONGS.get(data, at);
      long key = bits ^ (bits >> 63 & ifNegative) ^ always;
      low = key < low ? key : low;
      high = key > high ? key : high;
    }
    ValueList both = new ValueList(width, 2, 0);
    both.addNumber(low ^ (low >> 63 & ifNegative) ^ always);
    both.addNumber(high ^ (high >> 63 & ifNegative) ^ always);
    add(both.copyOf(0), both.copyOf(1));
  }

  /** Where these differ, they tell which of two values is less. */
  private long prefix(ValueList values, int slot) {
    int at = values.start(slot);
    int length = values.end(slot) - at;
    boolean isComparable =
        length > 0 && (order == Order.BYTES || (order == Order.DECIMAL && values.width > 0));
    return isComparable
        ? Long.reverseBytes(Swar.first(values.data, at, length))
            ^ (order == Order.BYTES ? Long.MIN_VALUE : 0)
        : Long.MIN_VALUE;
  }

  private long flippedIfNegative() {
    return order == Order.FLOATING ? -1L >>> (65 - 8 * leaf.width()) : 0;
  }

  /** Takes a writer's word for the bounds, and says whether it could. Nobody's rules out a NaN. */
  boolean adopt(Statistics statistics) {
    byte[] low = statistics.getMin_value();
    byte[] high = statistics.getMax_value();
    if (order == Order.NONE
        || order == Order.FLOATING
        || signed != null
        || low == null
        || high == null
        || (leaf.width() >= 0 && (low.length != leaf.width() || high.length != leaf.width()))) {
      return false;
    }
    mayBeLoose |=
        leaf.width() < 0
            && !(statistics.isIs_min_value_exact() && statistics.isIs_max_value_exact());
    add(low, high);
    return true;
  }

  void add(MinMaxStats other) {
    mayBeLoose |= other.mayBeLoose;
    mayMislead |= !other.isReliable();
    if (other.least != null && other.greatest != null) {
      add(other.least, other.greatest);
      if (signed != null) {
        signed.add(requireNonNull(other.signed));
      }
    }
  }

  private void add(byte[] low, byte[] high) {
    if (order == Order.FLOATING) {
      // As keys, NaNs lie beyond the infinities.
      long infinity =
          leaf.width() == 2 ? 0x7C00 : leaf.width() == 4 ? 0x7F800000 : 0x7FF0000000000000L;
      mayMislead |= key(high, 0) > infinity || key(low, 0) < ~infinity;
    }

    least = least == null || compare(low, 0, low.length, least, 0, least.length) < 0 ? low : least;
    greatest =
        greatest == null || compare(high, 0, high.length, greatest, 0, greatest.length) > 0
            ? high
            : greatest;
  }

  /** A number that sorts as the value does. */
  private long key(byte[] data, int at) {
    long bits =
        leaf.width() == 8
            ? (long) ValueList.LONGS.get(data, at)
            : leaf.width() == 4
                ? (int) ValueList.INTS.get(data, at)
                : data[at + 1] << 8 | (data[at] & 0xFF);
    return bits
        ^ (bits >> 63 & flippedIfNegative())
        ^ (order == Order.UNSIGNED ? Long.MIN_VALUE : 0);
  }

  private int compare(ValueList values, int a, int b) {
    return compare(values, a, values, b);
  }

  int compare(ValueList a, int slotOfA, ValueList b, int slotOfB) {
    return compare(
        a.data, a.start(slotOfA), a.end(slotOfA), b.data, b.start(slotOfB), b.end(slotOfB));
  }

  private int compare(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
    if (order == Order.BYTES) {
      return Arrays.compareUnsigned(a, aFrom, aTo, b, bFrom, bTo);
    } else if (order == Order.DECIMAL && leaf.width() > 0) {
      return a[aFrom] != b[bFrom]
          ? a[aFrom] - b[bFrom]
          : Arrays.compareUnsigned(a, aFrom, aTo, b, bFrom, bTo);
    } else if (order == Order.DECIMAL) {
      return Scalars.integer(a, aFrom, aTo).compareTo(Scalars.integer(b, bFrom, bTo));
    }
    return Long.compare(key(a, aFrom), key(b, bFrom));
  }

  boolean isEmpty() {
    return least == null;
  }

  /** A lower bound of at most about {@code length} bytes. */
  byte[] lower(int length) {
    byte[] value = requireNonNull(least);
    if (!canShorten(value, length)) {
      return withZeroSign(value, 0x80);
    }
    int end = length;
    while (end > 0 && (value[end] & 0xC0) == 0x80) {
      end--; // Text must stay UTF-8.
    }
    return Arrays.copyOf(value, end);
  }

  /** An upper bound of at most {@code length} bytes, if a character among them can be raised. */
  byte[] upper(int length) {
    byte[] value = requireNonNull(greatest);
    return Objects.requireNonNullElseGet(raised(value, length), () -> withZeroSign(value, 0));
  }

  private byte @Nullable [] raised(byte[] value, int length) {
    for (int last = canShorten(value, length) ? length - 1 : -1; last >= 0; last--) {
      boolean endsCharacter = value[last] < (byte) 0xBF && (value[last + 1] & 0xC0) != 0x80;
      if (endsCharacter || (value[last] >= 0 && value[last] < 0x7F)) {
        byte[] shorter = Arrays.copyOf(value, last + 1);
        shorter[last]++;
        return shorter;
      }
    }
    return null;
  }

  private boolean canShorten(byte[] value, int length) {
    return order == Order.BYTES && leaf.width() < 0 && value.length > length;
  }

  /** The two zeros are equal to an engine, so a bound of zero must take in both. */
  private byte[] withZeroSign(byte[] value, int sign) {
    if (order != Order.FLOATING || (key(value, 0) != 0 && key(value, 0) != -1)) {
      return value;
    }
    byte[] zero = new byte[value.length];
    zero[zero.length - 1] = (byte) sign;
    return zero;
  }

  Statistics toStatistics(long nulls, int length) {
    Statistics statistics = new Statistics().setNull_count(nulls);
    if (isReliable() && !isEmpty()) {
      statistics.setMin_value(lower(length)).setMax_value(upper(length));
      if (isSigned()) {
        statistics.setMin(lower(length)).setMax(upper(length)); // For readers that know only these.
      }
      if (order == Order.FLOATING) {
        statistics.setNan_count(0);
      } else {
        statistics
            .setIs_min_value_exact(!mayBeLoose && Arrays.equals(least, lower(length)))
            .setIs_max_value_exact(!mayBeLoose && Arrays.equals(greatest, upper(length)));
      }
    }
    return statistics;
  }
}
