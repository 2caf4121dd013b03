package dev.divvy.arrow.internal;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is meant to be read many bytes at a time. */
abstract class ArrayInput extends InputStream {
  @Override
  public abstract int read(byte[] into, int at, int wanted) throws IOException;

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }
}
