package dev.divvy.table.internal.directory;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.vector.RowRef;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.OptionalLong;

/** Counts the rows of files that are about to be replaced. A damaged one may still be replaced. */
final class OldRows {
  private static final int MAX_TASKS = 64;

  /** What a task returns if one of its files cannot be read. */
  private static final long UNKNOWN = -1;

  private OldRows() {}

  /** Returns nothing if some file cannot be read. */
  static OptionalLong count(List<InputFile> old, boolean haveHeaders, Job job) {
    List<InputFile> files =
        old.stream().filter(file -> file.size() > 0 && Suffix.of(file.name()).isPresent()).toList();
    int tasks = Math.min(files.size(), MAX_TASKS);
    if (tasks == 0) {
      return OptionalLong.of(0);
    }
    Action<RowRef, Long> counting =
        (part, none, task) -> {
          long sum = 0;
          for (int index = part; index < files.size() && sum != UNKNOWN; index += tasks) {
            OptionalLong rows = count(files.get(index), haveHeaders, task);
            sum = rows.isPresent() ? sum + rows.getAsLong() : UNKNOWN;
          }
          return sum;
        };
    List<Long> sums = job.probe(Plan.empty("old files", tasks), counting);
    return sums.contains(UNKNOWN)
        ? OptionalLong.empty()
        : OptionalLong.of(sums.stream().mapToLong(Long::longValue).sum());
  }

  private static OptionalLong count(InputFile file, boolean hasHeader, Task task) {
    task.checkCancelled();
    try {
      return Suffix.of(file.name()).orElseThrow().format().countRows(file, hasHeader, task);
    } catch (BadInputException | UncheckedIOException e) {
      return OptionalLong.empty();
    }
  }
}
