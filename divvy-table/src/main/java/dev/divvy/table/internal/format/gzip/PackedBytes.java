package dev.divvy.table.internal.format.gzip;

import dev.divvy.table.internal.value.ArrayPool;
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
  private static final int END = HEADROOM + (1 << 20);
  private static final ArrayPool ARRAYS = new ArrayPool(END + DeflateBlocks.MAX_HEADER);

  private final InputStream in;
  private boolean isAll;

  final byte[] bytes = ARRAYS.take();
  int position = HEADROOM;
  int limit = HEADROOM;

  PackedBytes(InputStream in) {
    this.in = in;
  }

  /** Reads on if fewer bytes than wanted are at hand, and says whether any are. */
  boolean fill(int wanted) throws IOException {
    int held = limit - position;
    if (held < wanted && !isAll) {
      System.arraycopy(bytes, position, bytes, HEADROOM, held);
      position = HEADROOM;
      limit = HEADROOM + held + in.readNBytes(bytes, HEADROOM + held, END - HEADROOM - held);
      isAll = limit < END;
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
    ARRAYS.give(bytes);
    in.close();
  }
}
