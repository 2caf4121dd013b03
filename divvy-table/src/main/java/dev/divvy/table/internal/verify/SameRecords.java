package dev.divvy.table.internal.verify;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * Text that was only joined, cut or shuffled still has its very bytes. Comparing those takes no
 * columns, so it is tried first wherever the sizes of the files allow that it will succeed.
 */
final class SameRecords {
  private record Tally(long rows, long sum, boolean areRecords) implements Serializable {
    static final Tally NONE = new Tally(0, 0, true);

    Tally plus(Tally more) {
      return new Tally(rows + more.rows, sum + more.sum, areRecords && more.areRecords);
    }
  }

  private SameRecords() {}

  /**
   * The rows of each table, if both have the same records in some order. Otherwise they may still
   * be equal.
   */
  static OptionalLong count(Relation a, Relation b, List<Finding> findings) {
    if (!isPlainText(a) || !isPlainText(b) || !mayBeSame(a.scans().get(0), b.scans().get(0))) {
      return OptionalLong.empty();
    }
    Tally ofA = tally(a);
    findings.addAll(a.divvy().lastReport().findings());
    Tally ofB = tally(b);
    findings.addAll(b.divvy().lastReport().findings());
    return ofA.areRecords()
            && ofB.areRecords()
            && ofA.rows() == ofB.rows()
            && ofA.sum() == ofB.sum()
        ? OptionalLong.of(ofA.rows())
        : OptionalLong.empty();
  }

  private static boolean isPlainText(Relation table) {
    return table.properties().keepsColumns()
        && table.scans().get(0).keys().names().isEmpty()
        && table.scans().get(0).plainBytes().isPresent()
        && !table.scans().get(0).format().traits().storesTypes();
  }

  /** Only the number of headers may differ. */
  private static boolean mayBeSame(TableScan a, TableScan b) {
    long header = 8 + 4L * String.join(",", a.header()).length();
    return a.format().equals(b.format())
        && (a.format().traits().namesColumnsInRows() || a.columns().all().equals(b.columns().all()))
        && Math.abs(a.plainBytes().getAsLong() - b.plainBytes().getAsLong())
            <= header * Math.max(a.files().size(), b.files().size());
  }

  private static Tally tally(Relation table) {
    try (Job job = table.runner().startJob("verify").withoutAdvice()) {
      Action<RowRef, Tally> adding =
          (partition, blocks, task) ->
              task
                  .mapAhead(blocks, block -> RowBatch.load(block).map(SameRecords::tally).toList())
                  .<Tally>flatMap(Cursor::over)
                  .toList()
                  .stream()
                  .reduce(Tally.NONE, Tally::plus);
      return job.run("hash records", table.base(), adding).stream().reduce(Tally.NONE, Tally::plus);
    }
  }

  private static Tally tally(RowBatch batch) {
    long[] hashes = batch.hashRecords();
    return new Tally(
        batch.rows(), hashes == null ? 0 : Arrays.stream(hashes).sum(), hashes != null);
  }
}
