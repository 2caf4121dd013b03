package dev.divvy.table.internal.choose;

import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;

/** Keeps some rows at random. */
public final class RandomSample {
  private RandomSample() {}

  /** Keeps exactly so many, or all if there are no more. */
  public static Relation ofCount(Relation rows, long count, long seed) {
    return exact(rows, total -> Math.min(total, count), seed);
  }

  /** Keeps this share of them, to the nearest row. */
  public static Relation ofFraction(Relation rows, double fraction, long seed) {
    return exact(rows, total -> Math.round(total * fraction), seed);
  }

  /** Keeps all rows of about this share of the keys. */
  public static Relation ofKeys(Relation rows, double fraction, long seed, List<String> by) {
    KeyRange range = KeyRange.ofSample(KeyRange.keysOf(rows, by), fraction, seed);
    return measured(
        rows,
        (all, job) -> {
          Sizes<RowRef> kept =
              Sizes.ofEach(List.of(range.applyTo(all.held(), Origin.of("sample"))), job).get(0);
          job.note(
              new Dropped(
                  rows.onlyScan(),
                  "outside the sample by " + ColumnNames.list(by),
                  all.totalRows() - kept.totalRows(),
                  0));
          return kept.held();
        });
  }

  private static Relation exact(Relation rows, LongUnaryOperator countAmong, long seed) {
    return measured(
        rows,
        (all, job) -> {
          RowMask mask = new RowMask(all.rows());
          keep(countAmong.applyAsLong(mask.total()), mask, new SplittableRandom(seed));
          job.note(
              new Dropped(
                  rows.onlyScan(), "outside the sample with the seed " + seed, mask.dropped(), 0));
          return mask.applyTo(all.held(), Origin.of("sample"));
        });
  }

  private static Relation measured(
      Relation rows, BiFunction<Sizes<RowRef>, Job, Plan<RowRef>> choice) {
    return rows.withFewerRows(
        Verbs.measured(rows.plan(), Origin.of("sample"), OptionalInt.empty(), false, choice));
  }

  /** Floyd's algorithm makes every set of rows equally likely. It draws the smaller side. */
  private static void keep(long count, RowMask mask, SplittableRandom random) {
    long drawn = Math.min(count, mask.total() - count);
    for (long last = mask.total() - drawn; last < mask.total(); last++) {
      if (!mask.drop(random.nextLong(last + 1))) {
        mask.drop(last);
      }
    }
    if (drawn == count) {
      mask.invert();
    }
  }
}
