package dev.divvy.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Flushes a file in the background while it grows. The system would put off writing to the disk
 * until the final sync, and the job would then wait for all of it.
 */
final class BackgroundFlusher {
  private static final long FLUSH_BYTES = 16 << 20;

  private final BackgroundTask.Work flush;
  private final List<BackgroundTask> begun = new ArrayList<>();
  private long written;
  private long flushedUpTo;

  BackgroundFlusher(BackgroundTask.Work flush) {
    this.flush = flush;
  }

  /** Writes what remains of the buffer, from a position on. */
  void write(PendingFile file, long position, ByteBuffer bytes) throws IOException {
    int count = bytes.remaining();
    file.write(position, bytes);
    add(count);
  }

  synchronized long written() {
    return written;
  }

  private synchronized void add(long bytes) {
    written += bytes;
    if (written - flushedUpTo >= FLUSH_BYTES
        && (begun.isEmpty() || begun.get(begun.size() - 1).isDone())) {
      flushedUpTo = written;
      begun.add(BackgroundTask.start(flush));
    }
  }

  /** The system reports a failed flush only once, so the final sync would not repeat it. */
  void await() throws IOException {
    BackgroundTask.awaitAll(begun());
  }

  private synchronized List<BackgroundTask> begun() {
    return List.copyOf(begun);
  }
}
