package dev.divvy.table.internal.sort;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Job;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds out whether rows are sorted already. It reads their keys, and only until one is not. */
final class AscendingCheck {
  /** The first and the last key of some rows that are in order, or null if they are not. */
  private record Ends(@Nullable ValueList both) implements Serializable {
    static final Ends UNSORTED = new Ends(null);

    static Ends of(ValueList keys) {
      for (int row = 1; row < keys.count; row++) {
        if (RadixSort.compare(keys, row - 1, row) > 0) {
          return UNSORTED;
        }
      }
      return new Ends(SortBatch.selectKeys(keys, new int[] {0, keys.count - 1}, 0, 2));
    }

    static Ends join(Cursor<Ends> stretches) {
      try (stretches) {
        Ends all = requireNonNull(stretches.next());
        for (Ends next; all.both != null && (next = stretches.next()) != null; ) {
          all =
              next.both == null ? UNSORTED : of(SortBatch.concatKeys(List.of(all.both, next.both)));
        }
        return all;
      }
    }
  }

  private AscendingCheck() {}

  static boolean holds(SortInput input, KeyParts parts, Job job) {
    List<Ends> ofEach =
        job.run(
            "check the order",
            input.plan(),
            (stretch, blocks, task) ->
                Ends.join(
                    task.mapAhead(
                        blocks,
                        block ->
                            Ends.join(
                                parts
                                    .projection
                                    .decode(block)
                                    .map(keys -> Ends.of(SortKey.join(parts.of(keys, 0))))))));
    return Ends.join(Cursor.over(ofEach)).both() != null;
  }
}
