package dev.divvy.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * An output file that readers cannot see yet. One thread reserves ranges in order, and any thread
 * may fill them.
 *
 * <p>The system would put off writing to the disk until the final sync, and the job would then wait
 * for all of it. So the file is flushed in the background while it grows.
 */
public final class StagedFile implements Sink, AutoCloseable {
  private static final long FLUSH_BYTES = 16 << 20;

  private final String id;
  private final String outputName;
  private final FileChannel channel;
  private final boolean isPositional;
  private long size;
  private long unflushed;
  private final List<Background> flushes = new ArrayList<>();

  StagedFile(Path path, String outputName) throws IOException {
    this.id = path.getFileName().toString();
    this.outputName = outputName;
    this.isPositional = Storage.isLocal(path);
    this.channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  /** What a commit knows this file by. */
  public String id() {
    return id;
  }

  @Override
  public long size() {
    return size;
  }

  /** Whether ranges may be filled in any order. */
  public boolean isPositional() {
    return isPositional;
  }

  /** Sets aside the next {@code bytes} of the file, and returns where they start. */
  public long reserve(long bytes) {
    size += bytes;
    return size - bytes;
  }

  @Override
  public void append(ByteBuffer bytes) {
    write(reserve(bytes.remaining()), bytes);
  }

  /** Writes what remains of the buffer into a reserved range. */
  public void write(long position, ByteBuffer bytes) {
    int count = bytes.remaining();
    try {
      while (bytes.hasRemaining()) {
        channel.write(bytes, position + count - bytes.remaining());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + outputName, e);
    }
    written(count);
  }

  private synchronized void written(long bytes) {
    unflushed += bytes;
    if (unflushed >= FLUSH_BYTES
        && (flushes.isEmpty() || flushes.get(flushes.size() - 1).isDone())) {
      unflushed = 0;
      flushes.add(Background.start(() -> channel.force(false)));
    }
  }

  @Override
  public synchronized void close() {
    try (channel) {
      // The system reports a failed flush only once, so the final sync would not repeat it.
      Background.awaitAll(flushes);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + outputName, e);
    }
  }
}
