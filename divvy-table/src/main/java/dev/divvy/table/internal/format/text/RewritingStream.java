package dev.divvy.table.internal.format.text;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Text that is rewritten as it is read, into a form that a {@link Syntax} can scan. */
public abstract class RewritingStream extends InputStream {
  private final InputStream source;
  private final byte[] chunk = new byte[64 << 10];

  /**
   * What has been written: up to {@link #size}, of which the first {@link #taken} have been read.
   */
  protected byte[] out = new byte[chunk.length];

  protected int size;
  private int taken;
  private int ready;
  private boolean hasEnded;

  protected RewritingStream(InputStream source) {
    this.source = source;
  }

  /** Takes the next bytes, and writes what they stand for. */
  protected abstract void accept(byte[] bytes, int count);

  /** Is called at the end of the source. */
  protected abstract void finish();

  /** How many of the last bytes that were written may still change, and so must stay. */
  protected int heldBack() {
    return 0;
  }

  protected final void write(int b) {
    out = size < out.length ? out : Arrays.copyOf(out, 2 * size);
    out[size++] = (byte) b;
  }

  protected final void write(byte[] bytes, int count) {
    out = size + count <= out.length ? out : Arrays.copyOf(out, 2 * (size + count));
    System.arraycopy(bytes, 0, out, size, count);
    size += count;
  }

  @Override
  public final int read(byte[] into, int from, int most) throws IOException {
    while (taken == ready && !hasEnded) {
      System.arraycopy(out, taken, out, 0, size -= taken);
      taken = 0;
      int count = source.read(chunk);
      hasEnded = count < 0;
      if (hasEnded) {
        finish();
      } else {
        accept(chunk, count);
      }
      // What is longer than any record is passed on, so that the scan refuses it.
      ready = hasEnded || size > 2 * Syntax.MAX_RECORD_BYTES ? size : size - heldBack();
    }
    int count = Math.min(most, ready - taken);
    System.arraycopy(out, taken, into, from, count);
    taken += count;
    return count == 0 && most > 0 ? -1 : count;
  }

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public final void close() throws IOException {
    source.close();
  }
}
