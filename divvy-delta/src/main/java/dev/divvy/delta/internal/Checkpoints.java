package dev.divvy.delta.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a checkpoint when one is due, and then clears the log. One is due by the distance from the
 * last, so it does not matter which writer gets which version.
 */
final class Checkpoints {
  private static final int DEFAULT_INTERVAL = 10;

  private Checkpoints() {}

  /**
   * Never throws, since the commit stands whatever happens here.
   *
   * @param log as it was before the commit, which it need not have read
   */
  static List<Finding> afterCommit(DeltaLog log, long version) {
    String undone = "its checkpoint could not be written";
    try {
      DeltaLog newest = log.version() >= 0 && isDue(log, version) ? checkpoint(log.name) : null;
      if (newest != null) {
        undone = "its old log files could not be deleted";
        LogCleanup.run(newest, System.currentTimeMillis());
      }
      return List.of();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      return List.of(
          new Finding(
              Finding.Kind.CHECKPOINT_FAILED,
              log.name
                  + " has taken the commit, but "
                  + undone
                  + " ("
                  + reasonOf(e)
                  + "); a later commit will try again"));
    }
  }

  private static boolean isDue(DeltaLog log, long version) {
    String text = log.metadata().properties().textOrNull("delta.checkpointInterval");
    int interval =
        text != null && text.strip().matches("0*[1-9]\\d{0,8}")
            ? Integer.parseInt(text.strip())
            : DEFAULT_INTERVAL;
    return version - log.checkpoint().map(Checkpoint::version).orElse(0L) >= interval;
  }

  /** Returns the state that it has written, or null if another writer has done the work. */
  private static @Nullable DeltaLog checkpoint(String name) throws IOException {
    DeltaLog log = DeltaLog.read(name, false);
    if (!isDue(log, log.version())) {
      return null;
    }
    try {
      return write(log);
    } catch (BadInputException | Struct.MalformedException e) {
      // Only reading its files shows that a checkpoint is damaged, and finds an earlier one.
      return write(DeltaLog.read(name));
    }
  }

  private static DeltaLog write(DeltaLog log) throws IOException {
    log.protocol().requireRewritable(log.name);
    new CheckpointWriter(log, System.currentTimeMillis()).write();
    return log;
  }

  private static String reasonOf(Throwable failure) {
    return failure instanceof UncheckedIOException
        ? failure.getMessage() + ": " + failure.getCause()
        : failure instanceof BadInputException || failure instanceof Struct.MalformedException
            ? String.valueOf(failure.getMessage())
            : failure.toString();
  }
}
