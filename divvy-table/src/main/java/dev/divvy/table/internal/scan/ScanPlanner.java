package dev.divvy.table.internal.scan;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Divides the files of a scan among partitions, each of which some reader opens.
 *
 * @param labelled marks a reader as this scan's
 */
record ScanPlanner(
    List<InputFile> files,
    FileFormat format,
    FileRows rows,
    SplitReader reader,
    UnaryOperator<PartitionReader<RowRef>> labelled) {
  private static final Origin SCAN = Origin.of("read");

  /** One partition a file, but several for one that is larger than the split size. */
  Plan<RowRef> bySize(Origin origin, long splitSize) {
    List<Plan<RowRef>> parts = new ArrayList<>();
    int from = 0;
    for (int i = 0; i < files.size(); i++) {
      InputFile file = files.get(i);
      if (file.size() > splitSize && !Suffix.isCompressed(file)) {
        if (from < i) {
          parts.add(byFile(from, i));
        }
        parts.add(
            cut(bySplit(i, i + 1), Layout.checkCount((file.size() - 1) / splitSize + 1), origin));
        from = i + 1;
      }
    }
    if (from < files.size()) {
      parts.add(byFile(from, files.size()));
    }
    return parts.size() == 1 ? parts.get(0) : new Plan.Union<>(parts);
  }

  /** Where a record starts is known only once all before it has been scanned, hence measuring. */
  private Plan<RowRef> cut(Plan<RowRef> file, int count, Origin origin) {
    return Verbs.measured(
        file,
        origin,
        OptionalInt.of(count),
        false,
        (sizes, job) -> {
          long[] cuts =
              sizes
                  .request(
                      bytes ->
                          IntStream.rangeClosed(0, count)
                              .mapToLong(
                                  i ->
                                      i == 0
                                          ? 0
                                          : bytes.rowsWithin(
                                              (long) ((double) sizes.totalBytes() * i / count)))
                              .toArray())
                  .get();
          if (format.traits().storesTypes()) {
            Arrays.setAll(
                cuts, i -> sizes.startOfBlock(cuts[i])); // A whole row group can be copied.
          }
          cuts[count] = sizes.totalRows();
          return sizes.cut(origin, cuts);
        });
  }

  interface SplitReader extends Serializable {
    Cursor<Block<RowRef>> open(Split split, Task task);
  }

  /** One partition a file. Where a file has splits, they are scanned side by side first. */
  Plan<RowRef> byFile(int from, int to) {
    Plan<RowRef> splits = bySplit(from, to);
    if (splits instanceof Plan.Source) {
      return splits;
    }
    return Verbs.measured(
        splits,
        SCAN,
        OptionalInt.of(to - from),
        false,
        (sizes, job) -> {
          List<Split> all = rows.splitsOf(from, to);
          return new Plan.Regroup<>(
              sizes.held(),
              SCAN,
              List.copyOf(
                  IntStream.range(0, all.size())
                      .boxed()
                      .collect(
                          Collectors.groupingBy(
                              i -> all.get(i).file(),
                              TreeMap::new,
                              Collectors.mapping(Slice::whole, Collectors.toList())))
                      .values()));
        });
  }

  /** The files are split only when a job needs their rows. */
  private Plan<RowRef> bySplit(int from, int to) {
    String name =
        "read "
            + (to - from == 1
                ? files.get(from).name()
                : Amounts.count(to - from, format + " file"));
    SplitReader opening = reader; // Tasks take only this along.
    Plan<RowRef> whole =
        new Plan.Source<>(
            name,
            to - from,
            labelled.apply((partition, task) -> opening.open(Split.whole(from + partition), task)));
    if (!rows.hasLargeFile(from, to)) {
      return whole;
    }
    return new Plan.Counted<>(
        List.of(whole),
        SCAN,
        false,
        files -> {
          List<Split> splits = rows.splitsOf(from, to);
          return new Plan.Source<>(
              name,
              splits.size(),
              labelled.apply((partition, task) -> opening.open(splits.get(partition), task)));
        });
  }
}
