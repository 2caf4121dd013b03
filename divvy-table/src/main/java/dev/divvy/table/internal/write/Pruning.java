package dev.divvy.table.internal.write;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.LookupEstimator;
import dev.divvy.table.internal.spi.FileFormat;
import java.util.List;

/** What look-ups of the columns of an order read of a write's input, and of its output. */
record Pruning(List<Lookup> before, List<Lookup> after) {
  /**
   * Only files with statistics can be skipped, so it is empty for other formats, and in a dry run.
   */
  static Pruning measure(
      List<LookupEstimator> probes, WritePlan.Group group, List<InputFile> staged, Job job) {
    FileFormat format = group.destination().suffix().format();
    if (staged.isEmpty() || !(format instanceof FileFormat.Statistics)) {
      return new Pruning(List.of(), List.of());
    }
    TableScan input = group.rows().properties().followsFiles() ? group.rows().onlyScan() : null;
    return new Pruning(
        input == null
            ? List.of()
            : LookupEstimator.lookUp(probes, input.format(), input.files(), job),
        LookupEstimator.lookUp(probes, format, staged, job));
  }

  /** Takes the staged files as they are called now. */
  List<Lookup> afterIn(List<FileSummary> committed) {
    List<String> paths = committed.stream().map(FileSummary::path).toList();
    return after.stream().map(lookup -> lookup.named(paths)).toList();
  }
}
