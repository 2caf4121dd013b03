package dev.divvy.table.internal.choose;

import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.sort.SortMeasurement;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Keep;
import dev.divvy.table.type.Column;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Keeps one row for each key. The rows themselves do not move:
 *
 * <ol>
 *   <li>The keys are decoded, and each row's digest is shuffled with the row's number.
 *   <li>A {@link DigestTable} finds the numbers of the rows that go, in one bucket at a time.
 *   <li>A {@link RowMask} leaves those out when the rows are read again.
 * </ol>
 *
 * @param keys none for all columns
 */
public record Distinct(List<String> keys, Keep keep) {
  /** The table of so many keys stays in a processor's cache. */
  private static final int SMALL_BUCKET = 1 << 15;

  /** More buckets would cut each batch into pieces that are too small, so they grow first. */
  private static final int MANY_BUCKETS = 256;

  private static final int LARGE_BUCKET = 1 << 19;

  /** The results of so many buckets are held at once, for each core. */
  private static final int BUCKETS_PER_WAVE = 16;

  public Relation applyTo(Relation rows) {
    return applyTo(rows, List.of(), List.of());
  }

  /**
   * The same for the rows of one folder.
   *
   * @param constant the keys of the folder, which need not be among the columns
   * @param hidden columns that are not the user's
   */
  public Relation applyTo(Relation rows, List<String> constant, List<String> hidden) {
    List<KeyExpression> key = keysOf(rows, constant, hidden);
    Ordering rank = rankOf(rows);
    Origin origin = Origin.of("distinct");
    String reason = keys.isEmpty() ? "as duplicates" : "as duplicates by " + ColumnNames.list(keys);
    return rows.withFewerRows(
        new Plan.Measured<RowRef, SortMeasurement, RowRef>(
            rows.plan(),
            List.of(),
            origin,
            OptionalInt.empty(),
            false,
            SortMeasurement.gauge(rank),
            (measured, job) -> {
              Sizes<RowRef> sizes = SortMeasurement.sizesOf(measured, job);
              List<Term> terms = SortMeasurement.settle(rank, measured.readings(), job).terms();
              RowMask mask = duplicatesIn(sizes, new Digests(key, terms), origin, job);
              job.note(new Dropped(rows.onlyScan(), reason, mask.dropped(), sizes.totalRows()));
              return mask.applyTo(sizes.held(), origin);
            }));
  }

  private List<KeyExpression> keysOf(Relation rows, List<String> constant, List<String> hidden) {
    if (keys.isEmpty()) {
      List<Column> all = rows.columns().all();
      return IntStream.range(0, all.size())
          .filter(column -> !hidden.contains(all.get(column).name()))
          .mapToObj(column -> KeyExpression.of(all, column))
          .toList();
    }
    List<Column> among = rows.columns().among(keys);
    // A file may have a column of its folder's key, and nothing has checked that they agree.
    List<String> varying =
        ColumnNames.without(keys, ColumnNames.without(constant, ColumnNames.of(among)));
    return among.isEmpty()
        ? List.of()
        : varying.stream()
            .map(text -> rows.keyTypes().resolve(KeyExpression.parse(text, among, rows.zone())))
            .toList();
  }

  /** The order in which the row that stays comes first. It has no term if that goes by position. */
  private Ordering rankOf(Relation rows) {
    String by = keep.by();
    List<Column> among = by == null ? List.of() : rows.columns().among(List.of(by));
    return by == null || among.isEmpty()
        ? Ordering.NONE
        : Ordering.NONE.with(
            List.of(
                rows.keyTypes()
                    .ascending(KeyExpression.parse(by, among, rows.zone()))
                    .directed(keep.isGreatest(), false)));
  }

  private RowMask duplicatesIn(Sizes<RowRef> sizes, Digests digests, Origin origin, Job job) {
    RowMask mask = new RowMask(sizes.rows());
    long rows = mask.total();
    int buckets =
        Math.toIntExact(
            1 + Math.max(Math.min(rows / SMALL_BUCKET, MANY_BUCKETS), rows / LARGE_BUCKET));
    Plan<RowRef> shuffled = digests.shuffled(sizes, buckets, origin);
    int expected = (int) (rows / buckets);
    boolean keepsLast = keep.equals(Keep.LAST);
    Action<RowRef, Roaring64NavigableMap> finding =
        (bucket, blocks, task) -> {
          DigestTable table = new DigestTable(expected, keepsLast);
          blocks.<RowBatch>flatMap(RowBatch::load).drain(batch -> table.add((ColumnBatch) batch));
          return table.dropped();
        };
    for (int from = 0, to; from < buckets; from = to) {
      to = Math.min(buckets, from + BUCKETS_PER_WAVE * job.cores());
      job.run("find duplicates", shuffled, from, to, finding)
          .forEach(found -> found.forEach(mask::drop));
    }
    return mask;
  }
}
