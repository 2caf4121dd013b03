package dev.divvy.internal.spill;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A scratch file that is created by the first write. It loses its name at once where the system
 * allows, so that not even a killed process leaves it behind.
 *
 * <p>Interrupting one reader of a {@code FileChannel} closes it for all, and a cache outlives a
 * cancelled job. An asynchronous channel that does its work on the calling thread has no such rule.
 */
public final class SpillFile implements AutoCloseable {
  private static final int WRITE_BYTES = 256 << 10;

  private final Path folder;
  private final AtomicLong length = new AtomicLong();
  private @Nullable AsynchronousFileChannel file;
  private boolean closed;

  public SpillFile(Path folder) {
    this.folder = folder;
  }

  long allocate(long bytes) {
    return length.getAndAdd(bytes);
  }

  /** The bytes that have been added. */
  public long size() {
    return length.get();
  }

  /** Adds bytes at the end, and returns where they start. */
  public long append(byte[] bytes) {
    return append(ByteBuffer.wrap(bytes));
  }

  /** The same for what remains of a buffer. */
  public long append(ByteBuffer bytes) {
    long offset = allocate(bytes.remaining());
    transfer(offset, bytes.slice(), true);
    return offset;
  }

  /** Writes parts back to back, and gathers small ones first. */
  void write(long offset, List<byte[]> parts) {
    long at = offset;
    for (int from = 0, to = 0; from < parts.size(); from = to) {
      int size = 0;
      while (to < parts.size() && (to == from || size + parts.get(to).length <= WRITE_BYTES / 4)) {
        size += parts.get(to++).length;
      }
      ByteBuffer gathered =
          to - from == 1 ? ByteBuffer.wrap(parts.get(from)) : ByteBuffer.allocate(size);
      if (to - from > 1) {
        parts.subList(from, to).forEach(gathered::put);
      }
      transfer(at, gathered.clear(), true);
      at += size;
    }
  }

  public byte[] read(long offset, int count) {
    byte[] bytes = new byte[count];
    read(offset, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** Fills what remains of a buffer. */
  public void read(long offset, ByteBuffer into) {
    transfer(offset, into.slice(), false);
  }

  /** Goes in steps, since each thread keeps a native buffer as large as its largest. */
  private void transfer(long offset, ByteBuffer bytes, boolean isWrite) {
    try {
      AsynchronousFileChannel channel = open();
      for (int done = 0; done < bytes.limit(); ) {
        ByteBuffer step = bytes.slice(done, Math.min(WRITE_BYTES, bytes.limit() - done));
        int count =
            (isWrite ? channel.write(step, offset + done) : channel.read(step, offset + done))
                .get();
        if (count < 0) {
          throw new EOFException();
        }
        done += count;
      }
    } catch (IOException e) {
      throw failure(e);
    } catch (ExecutionException e) {
      throw failure(e.getCause() instanceof IOException cause ? cause : new IOException(e));
    } catch (InterruptedException e) {
      throw new IllegalStateException("the work is done before anyone waits for it", e);
    }
  }

  private synchronized AsynchronousFileChannel open() throws IOException {
    if (closed) {
      throw new IllegalStateException("these rows were released by unpersist() or close()");
    }
    if (file == null) {
      Path created = Files.createTempFile(Files.createDirectories(folder), "divvy-", ".spill");
      Set<StandardOpenOption> options =
          EnumSet.of(
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      file = AsynchronousFileChannel.open(created, options, new CallingThread());
    }
    return file;
  }

  private static final class CannotSpillException extends UncheckedIOException
      implements Message.Carrier {
    private static final long serialVersionUID = 1;

    private final Message text;

    CannotSpillException(Message text, IOException cause) {
      super(text.toString(), cause);
      this.text = text;
    }

    @Override
    public Message text() {
      return text;
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return new CannotSpillException(
        Message.of(
            "cannot spill to ",
            folder,
            "; make room there or choose another folder (",
            Option.TMP_DIR,
            ")"),
        cause);
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (file != null) {
        file.close();
      }

    } catch (IOException e) {
      throw failure(e);
    }
  }
}
