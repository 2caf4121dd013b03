package dev.divvy.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * An output file that readers cannot see yet. One thread reserves ranges in order, and any thread
 * may fill them.
 */
public final class StagedFile implements Sink, AutoCloseable {

  private final Supplier<String> id;
  private final StagingArea area;

  private final PendingFile file;
  private final BackgroundFlusher flushing;
  private long size;

  StagedFile(PendingFile file, Supplier<String> id, StagingArea area) {
    this.id = id;
    this.area = area;
    this.file = file;
    this.flushing = new BackgroundFlusher(file::flush);
  }

  /** What a commit knows this file by, once it is closed. */
  public String id() {
    return id.get();
  }

  @Override
  public long size() {
    return size;
  }

  /** Whether ranges may be filled in any order. */
  public boolean isPositional() {
    return file.isPositional();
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

    try {
      flushing.write(file, position, bytes);
    } catch (IOException e) {
      throw area.cannotWrite(e);
    }
  }

  /** The bytes that have been reserved, and not written. */
  public long unwritten() {
    return size - flushing.written();
  }

  @Override
  public void close() {
    try (file) {
      flushing.await();

    } catch (IOException e) {
      throw area.cannotWrite(e);
    }
  }
}
