package dev.divvy.table.internal.format.gzip;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * The compressed bytes at hand. Those before the position may be overwritten, and there are always
 * enough of them for {@link DeflateBlocks#resume}.
 */
final class PackedBytes implements Closeable {
  private static final int HEADROOM = DeflateBlocks.MAX_PREFIX;
  private static final int MAX_HELD = 1 << 20;

  private final InputStream in;
  private final int end;
  private boolean isAll;

  final byte[] bytes;
  int position = HEADROOM;
  int limit = HEADROOM;

  PackedBytes(InputStream in, long size) {
    this.in = in;
    this.end = HEADROOM + (int) Math.min(size, MAX_HELD) + 1;
    this.bytes = new byte[end + DeflateBlocks.MAX_HEADER];
  }

  /** How many bytes can be at hand. */
  int capacity() {
    return end - HEADROOM;
  }

  /** Reads on if fewer bytes than wanted are at hand, and says whether any are. */
  boolean fill(int wanted) throws IOException {
    int held = limit - position;
    if (held < wanted && !isAll) {
      System.arraycopy(bytes, position, bytes, HEADROOM, held);
      position = HEADROOM;
      limit = HEADROOM + held + in.readNBytes(bytes, HEADROOM + held, end - HEADROOM - held);
      isAll = limit < end;
    }
    return position < limit;
  }

  /** As {@link #fill}, where the stream may not end. */
  void require(int wanted) throws IOException {
    if (!fill(wanted)) {
      throw new EOFException("it ends too early");
    }
  }

  /** Takes a number of so many bytes, of which the first is the least. */
  int take(int count) throws IOException {
    int number = 0;
    for (int i = 0; i < count; i++) {
      require(1);
      number |= (bytes[position++] & 0xFF) << (8 * i);
    }
    return number;
  }

  /** Whether the rest of the stream is at hand. */
  boolean isAll() {
    return isAll;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
