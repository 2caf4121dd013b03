package dev.divvy.table.internal.directory;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Suffix;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.OptionalLong;

/** Counts the rows of files that are about to be replaced. A damaged one may still be replaced. */
final class OldRows {

  /** Stands for the rows of a file that cannot be read. */
  private static final long UNKNOWN = -1;

  private OldRows() {}

  /** Returns nothing if some file cannot be read. */
  static OptionalLong count(List<InputFile> old, boolean haveHeaders, Job job) {
    List<InputFile> files =
        old.stream().filter(file -> file.size() > 0 && Suffix.of(file.name()).isPresent()).toList();
    List<Long> counts =
        job.probeEach(
            "old files", files, (file, task) -> count(file, haveHeaders, task).orElse(UNKNOWN));
    return counts.contains(UNKNOWN)
        ? OptionalLong.empty()
        : OptionalLong.of(counts.stream().mapToLong(Long::longValue).sum());
  }

  private static OptionalLong count(InputFile file, boolean hasHeader, Task task) {
    try {
      return Suffix.of(file.name()).orElseThrow().format().countRows(file, hasHeader, task);
    } catch (BadInputException | UncheckedIOException e) {
      return OptionalLong.empty();
    }
  }
}
