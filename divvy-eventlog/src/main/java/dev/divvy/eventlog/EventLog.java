package dev.divvy.eventlog;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.text.Amounts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Streams a log's lines into an {@link Application}. Other threads parse them, some megabytes
 * ahead.
 */
final class EventLog {
  private static final int CHUNK = 1 << 20;
  private static final int CHUNKS_AHEAD = 8;

  /** A decompressor that meets a cut loses what it has put into that read. */
  private static final int MAX_READ = 64 << 10;

  /**
   * Longer than any plan that Spark could show, and too long for a file with no line end to fill
   * the heap.
   */
  private static final long MAX_LINE = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

  private final Application application = new Application();
  private final Deque<CompletableFuture<Events>> ahead = new ArrayDeque<>();
  private final ExecutorService parsers;
  private final String name;
  private long lines;

  private EventLog(String name, ExecutorService parsers) {
    this.name = name;
    this.parsers = parsers;
  }

  static Application read(String name) {
    ExecutorService parsers =
        Executors.newFixedThreadPool(
            Math.min(CHUNKS_AHEAD, Runtime.getRuntime().availableProcessors()));
    try {
      return new EventLog(name, parsers).readAll();
    } finally {
      parsers.shutdownNow();
    }
  }

  private Application readAll() {
    for (Iterator<InputFile> files = LogFiles.of(name).iterator(); files.hasNext(); ) {
      InputFile file = files.next();
      try (InputStream raw = LogFiles.open(file)) {
        // Only a log's very end can have been cut off.
        if (!LogFiles.read(raw, name, this::read) && (files.hasNext() || raw.read() >= 0)) {
          throw lines == 0
              ? noLog()
              : new BadFileException(
                  BadFileException.Kind.CORRUPT_FILE,
                  file.name(),
                  file.name() + " is damaged before the end of the log; fetch it again");
        }
      } catch (IOException e) {
        throw new BadFileException(
            BadFileException.Kind.CORRUPT_FILE,
            file.name(),
            file.name() + " cannot be decompressed; fetch it again",
            e);
      }
    }
    if (lines == 0) {
      throw noLog();
    }
    application.finish();
    return application;
  }

  private BadInputException noLog() {
    return new BadFileException(
        BadFileException.Kind.CORRUPT_FILE,
        name,
        name
            + " is not a Spark event log, or has no event yet; run the job with spark.eventLog.enabled=true, and name what it writes to spark.eventLog.dir");
  }

  /**
   * Returns false if the stream was cut off. A last line without an end counts only if it is whole.
   */
  private boolean read(InputStream in) {
    byte[] bytes = new byte[CHUNK];
    int filled = 0;
    boolean isWhole = true;
    try {
      for (int count;
          (count = in.read(bytes, filled, Math.min(MAX_READ, bytes.length - filled))) >= 0; ) {
        filled += count;
        if (filled == bytes.length) {
          int end = filled;
          while (end > 0 && bytes[end - 1] != '\n') {
            end--;
          }
          if (end == 0 && (filled > MAX_LINE || (lines == 0 && ahead.isEmpty()))) {
            throw lines == 0
                ? noLog()
                : new BadInputException(
                    name
                        + " has an event of more than "
                        + Amounts.bytes(MAX_LINE)
                        + "; give Java a larger heap");
          }
          parse(bytes, end);
          filled -= end;
          bytes = Arrays.copyOfRange(bytes, end, end + filled + Math.max(CHUNK, filled));
        }
      }
    } catch (IOException e) {
      isWhole = false;
    }
    parse(bytes, filled);
    while (!ahead.isEmpty()) {
      isWhole &= applyNext();
    }
    return isWhole;
  }

  private void parse(byte[] bytes, int length) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the run was interrupted");
    } else if (ahead.size() == CHUNKS_AHEAD) {
      applyNext();
    }
    if (length > 0) {
      ahead.add(CompletableFuture.supplyAsync(() -> Events.parse(bytes, length), parsers));
    }
  }

  /** Returns false if the last line was cut off. */
  private boolean applyNext() {
    Events events = ahead.remove().join();
    events.changes().forEach(change -> change.accept(application));
    lines += events.lines();
    if (events.end() == Events.End.BAD_LINE) {
      throw lines == 0
          ? noLog()
          : new BadFileException(
              BadFileException.Kind.BAD_RECORD,
              name,
              name
                  + ", line "
                  + Amounts.number(lines + 1)
                  + ": this is not an event, so the log is damaged; fetch it again");
    }
    return events.end() == Events.End.WHOLE;
  }
}
