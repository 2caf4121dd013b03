package dev.divvy.table.internal.sort;

import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.vector.RowRef;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Measured rows, in stretches of whole blocks that are each one task's work.
 *
 * @param rowsBefore of each stretch, and then all
 */
record SortInput(Plan<RowRef> plan, List<Long> rowsBefore) {
  private static final long BYTES = 32 << 20;
  private static final int MAX_COUNT = 4096;

  static SortInput of(Sizes<RowRef> sizes, Origin origin) {
    int count = (int) Math.min(MAX_COUNT, sizes.totalBytes() / BYTES + 1);
    long[] cuts =
        LongStream.rangeClosed(0, count)
            .map(
                i ->
                    i == count
                        ? sizes.totalRows()
                        : sizes.startOfBlockAtByte(sizes.totalBytes() / count * i))
            .distinct()
            .toArray();
    return new SortInput(sizes.cut(origin, cuts), Arrays.stream(cuts).boxed().toList());
  }
}
