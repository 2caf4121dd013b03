package dev.divvy.store;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scratch file that is created by the first write. It loses its name at once where the system
 * allows, so that not even a killed process leaves it behind.
 *
 * <p>It is no {@code FileChannel}, because interrupting one reader of a channel closes it for all,
 * and a cache outlives a cancelled job.
 */
public final class SpillFile implements AutoCloseable {
  private static final int WRITE_BUFFER = 64 << 10;

  private final Path folder;
  private @Nullable RandomAccessFile file;
  private @Nullable Path name;
  private long length;
  private boolean closed;

  public SpillFile(Path folder) {
    this.folder = folder;
  }

  synchronized long allocate(long bytes) {
    length += bytes;
    return length - bytes;
  }

  /** Adds bytes at the end, and returns where they start. */
  public long append(byte[] bytes) {
    long offset = allocate(bytes.length);
    write(offset, List.of(bytes));
    return offset;
  }

  synchronized void write(long offset, List<byte[]> parts) {
    try {
      RandomAccessFile target = open();
      target.seek(offset);
      OutputStream out = new BufferedOutputStream(streamTo(target), WRITE_BUFFER);
      for (byte[] part : parts) {
        out.write(part);
      }
      out.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static OutputStream streamTo(RandomAccessFile target) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        target.write(b);
      }

      @Override
      public void write(byte[] bytes, int from, int count) throws IOException {
        target.write(bytes, from, count);
      }
    };
  }

  public byte[] read(long offset, int count) {
    byte[] bytes = new byte[count];
    synchronized (this) {
      try {
        RandomAccessFile source = open();
        source.seek(offset);
        source.readFully(bytes);
      } catch (IOException e) {
        throw failure(e);
      }
    }
    return bytes;
  }

  private RandomAccessFile open() throws IOException {
    if (closed) {
      throw new IllegalStateException("these rows were released by unpersist() or close()");
    }
    if (file == null) {
      Path created = Files.createTempFile(Files.createDirectories(folder), "divvy-", ".spill");
      file = new RandomAccessFile(created.toFile(), "rw");
      name = created.toFile().delete() ? null : created;
    }
    return file;
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "cannot spill to " + folder + "; make room there or choose another folder (--tmp-dir)",
        cause);
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (file != null) {
        file.close();
      }
      if (name != null) {
        Files.deleteIfExists(name);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
