package dev.divvy.avro.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.math.BigInteger;
import java.util.Arrays;

/** Moves unscaled decimals between Avro's big-endian bytes and the usual storage of their type. */
final class Decimals {
  private final int precision;

  /** Ten to the precision, if that fits a long. */
  private final long limit;

  private final byte[] scratch;

  /** Takes a leaf of decimals. */
  Decimals(Field leaf) {
    this.precision = ((Type.Decimal) leaf.type()).precision();
    this.limit =
        leaf.isStoredAs(Storage.Physical.INTEGER)
            ? BigInteger.TEN.pow(precision).longValueExact()
            : 0;
    this.scratch = new byte[Math.max(Long.BYTES, requireNonNull(leaf.storage()).width())];
  }

  /** Adds a value, or returns false if it has too many digits. */
  boolean read(byte[] bytes, int from, int to, ValueList into) {
    int first = firstNeeded(bytes, from, to);
    int length = to - first;
    byte sign = length == 0 ? 0 : (byte) (bytes[first] >> 7);
    if (length > into.width) {
      return false;
    } else if (limit > 0) {
      long number = sign;
      for (int i = first; i < to; i++) {
        number = number << 8 | (bytes[i] & 0xFF);
      }
      into.addNumber(number);
      return -limit < number && number < limit;
    }
    Arrays.fill(scratch, 0, into.width - length, sign);
    System.arraycopy(bytes, first, scratch, into.width - length, length);
    into.add(scratch, 0, into.width);
    return length < into.width - 1
        || new BigInteger(bytes, first, length).abs().compareTo(BigInteger.TEN.pow(precision)) < 0;
  }

  /**
   * Writes a value as a fixed of some size or, with -1, as bytes. Returns false if it is too long.
   */
  boolean write(ValueList values, int slot, int size, Output out) {
    byte[] bytes = values.data;
    int from = values.start(slot);
    int to = values.end(slot);
    if (limit > 0) {
      ValueList.LONGS.set(scratch, 0, Long.reverseBytes(values.number(slot)));
      bytes = scratch;
      from = 0;
      to = Long.BYTES;
    }
    from = firstNeeded(bytes, from, to);
    if (size < 0) {
      out.writeLong(to - from);
    } else if (to - from > size) {
      return false;
    } else {
      out.repeat((byte) (bytes[from] >> 7), size - (to - from));
    }
    out.write(bytes, from, to - from);
    return true;
  }

  /** Passes over the bytes that only repeat the sign. */
  private static int firstNeeded(byte[] bytes, int from, int to) {
    int first = from;
    while (first < to - 1 && bytes[first] == bytes[first + 1] >> 7) {
      first++;
    }
    return first;
  }
}
