package dev.divvy.table.internal.write;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.Probes;
import dev.divvy.table.internal.spi.FileFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What look-ups of the columns of an order read of a write's input, and of its output. */
record Pruning(List<Lookup> before, List<Lookup> after) {
  /**
   * Only files with statistics can be skipped, so it is empty for other formats, and in a dry run.
   */
  static Pruning measure(
      @Nullable OrderedWrite ordered,
      Relation rows,
      FileFormat format,
      List<InputFile> staged,
      Job job) {
    if (ordered == null || staged.isEmpty() || !format.traits().storesTypes()) {
      return new Pruning(List.of(), List.of());
    }
    List<Probes> probes = ordered.probes();
    TableScan input = rows.onlyScan();
    return new Pruning(
        input == null || !rows.isAsRead()
            ? List.of()
            : Probes.lookUp(probes, input.format(), input.files(), job),
        Probes.lookUp(probes, format, staged, job));
  }

  /** Takes the staged files as they are called now. */
  List<Lookup> afterIn(List<FileSummary> committed) {
    List<String> paths = committed.stream().map(FileSummary::path).toList();
    return after.stream().map(lookup -> lookup.named(paths)).toList();
  }
}
