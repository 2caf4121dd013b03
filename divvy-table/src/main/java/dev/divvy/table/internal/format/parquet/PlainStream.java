package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Reads plain values from a page that is too large to decompress at once. */
final class PlainStream {
  /** About so many bytes of values are handed out at a time. */
  static final int PART_BYTES = 1 << 20;

  private static final String ENDS_EARLY = "it ends inside a value";
  private static final String WRONG_SIZE = "it does not decompress to the size in its header";

  private final Pages pages;
  private final InputStream in;
  private final int width;
  private long bytesLeft;
  private int valuesLeft;

  /** The start of a value that the last part ended in. */
  private byte[] carried = {};

  /** Takes a stream of so many bytes, and how many values they hold. */
  PlainStream(Pages pages, InputStream in, long bytes, int values) {
    this.pages = pages;
    this.in = in;
    this.bytesLeft = bytes;
    this.width = pages.leaf.width();
    this.valuesLeft = values;
  }

  /** At least one more value, unless there is none. */
  ValueList next() throws IOException {
    byte[] bytes = read(carried, PART_BYTES);
    if (valuesLeft > 0 && sizeAt(bytes, 0) > bytes.length) {
      if (sizeAt(bytes, 0) > bytes.length + bytesLeft) {
        throw new EOFException(ENDS_EARLY);
      } else if (sizeAt(bytes, 0) > PageDecoder.MAX_PAGE) {
        throw pages.valueTooLarge(sizeAt(bytes, 0));
      }
      pages.admit(sizeAt(bytes, 0));
      bytes = read(bytes, (int) sizeAt(bytes, 0));
    }
    int count = width > 0 ? Math.min(valuesLeft, bytes.length / width) : 0;
    int end = count * width;
    while (count < valuesLeft && sizeAt(bytes, end) <= bytes.length - end) {
      end += (int) sizeAt(bytes, end);
      count++;
    }
    if (count == 0 && valuesLeft > 0) {
      throw new EOFException(ENDS_EARLY);
    }
    valuesLeft -= count;
    // Only at its end does a codec check its own checksum.
    if (valuesLeft == 0) {
      try (in) {
        if (in.transferTo(OutputStream.nullOutputStream()) != bytesLeft) {
          throw new EOFException(WRONG_SIZE);
        }
      }
    }
    carried = Arrays.copyOfRange(bytes, end, bytes.length);
    return new ValueList(width, bytes, 0, end, count);
  }

  /** That of the value which starts at a position, as far as the bytes show it. */
  private long sizeAt(byte[] bytes, int at) {
    return width >= 0
        ? width
        : 4
            + (at > bytes.length - 4
                ? 0
                : Integer.toUnsignedLong((int) ValueList.INTS.get(bytes, at)));
  }

  /** Some bytes and those that follow, up to a size. */
  private byte[] read(byte[] first, int size) throws IOException {
    int more = (int) Math.min(bytesLeft, Math.max(0, size - first.length));
    byte[] bytes = Arrays.copyOf(first, first.length + more);
    if (in.readNBytes(bytes, first.length, more) < more) {
      throw new EOFException(WRONG_SIZE);
    }
    bytesLeft -= more;
    return bytes;
  }
}
