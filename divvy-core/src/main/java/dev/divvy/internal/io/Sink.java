package dev.divvy.internal.io;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;

/** Where the bytes of one output file go. */
public interface Sink {
  /** Writes what remains of the buffer after everything written or reserved so far. */
  void append(ByteBuffer bytes);

  /** The bytes written or reserved so far. */
  long size();

  default void append(byte[] bytes) {
    append(ByteBuffer.wrap(bytes));
  }

  /** Appends what is written to it. Closing it does nothing. */
  default OutputStream asStream() {
    return new OutputStream() {
      @Override
      public void write(int value) {
        append(new byte[] {(byte) value});
      }

      @Override
      public void write(byte[] bytes, int from, int count) {
        append(ByteBuffer.wrap(bytes, from, count));
      }
    };
  }

  /** A sink that feeds a stream, and leaves it open. */
  static Sink to(OutputStream out, String name) {
    WritableByteChannel channel = Channels.newChannel(out);
    return new Sink() {
      private long size;

      @Override
      public void append(ByteBuffer bytes) {
        size += bytes.remaining();
        try {
          while (bytes.hasRemaining()) {
            channel.write(bytes);
          }
          out.flush();
        } catch (IOException e) {
          throw new UncheckedIOException("cannot write " + name, e);
        }
      }

      @Override
      public long size() {
        return size;
      }
    };
  }
}
