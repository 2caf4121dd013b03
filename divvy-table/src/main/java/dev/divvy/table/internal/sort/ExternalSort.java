package dev.divvy.table.internal.sort;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stable sample sort, as a plan that any engine runs.
 *
 * <p>A sample of the keys divides them into ranges of a few megabytes. One shuffle brings each row
 * to its range, with its key beside it, and each range is sorted in memory when it is read. Nothing
 * here depends on the threads or the memory, so no output does.
 */
public final class ExternalSort {
  /** Brings rows into the form in which they are wanted, once their keys have been taken. */
  public interface Finish extends Serializable {
    RowBatch apply(RowBatch rows, Task task);
  }

  /** With its keys, and what sorting them takes. */
  private static final long RANGE_BYTES = 7 << 20;

  private static final int BYTES_TO_SORT_A_ROW = 24;
  private static final int MAX_RANGES = 1024;
  private static final int SAMPLES_PER_RANGE = 64;
  private static final int MIN_SPOTS = 32;
  private static final int MIN_SAMPLES = 2048;
  private static final int SAMPLES_FOR_RANKS = 1 << 16;

  /** Rows are shuffled in chunks that give each range about so much, up to a limit. */
  private static final long PIECE_BYTES = 32 << 10;

  private static final long MAX_CHUNK = 12 << 20;
  private static final int ROWS_TO_WEIGH = 256;

  /** Rows of a curve are in order if on average they lie this share of all from their places. */
  private static final double NEARLY_IN_PLACE = 0.03;

  private static final int ROWS_TO_JUDGE = 64;

  /** The bytes of some rows: as they come, as they are finished, and of their keys. */
  private record Weight(int rows, long read, long finished, long keys) implements Serializable {
    long sorted() {
      return finished + keys + (long) BYTES_TO_SORT_A_ROW * rows;
    }

    /** The first rows may have shorter keys than most. */
    Weight withKeysOf(List<ValueList> sample) {
      long sampled =
          sample.stream().mapToLong(part -> (long) part.bytes() * rows / part.count).sum();
      return new Weight(rows, read, finished, Math.max(keys, sampled));
    }

    int rangesFor(long allRows) {
      return (int)
          Math.min(MAX_RANGES, Math.ceil((double) sorted() / rows * allRows / RANGE_BYTES));
    }
  }

  private final Origin origin;
  private final Job job;

  private final SortInput input;
  private final KeyParts parts;
  private final Finish finish;
  private final Weight weight;
  private final int ranges;
  private final int partitions;
  private final List<ValueList> sample;
  private final Keys keys;
  private @Nullable Boolean isInOrder;

  /** Makes a row's whole key. */
  private record Keys(KeyParts parts, @Nullable HilbertCurve curve) implements Serializable {
    ValueList of(ColumnBatch decoded, long firstRow) {
      return join(parts.of(decoded, firstRow));
    }

    ValueList join(List<ValueList> encoded) {
      return curve == null ? SortKey.join(encoded) : curve.keysOf(encoded);
    }
  }

  private record ByRange(RangeBounds splitters, long bytes) implements Router<RowRef> {
    @Override
    public int[] route(int partition, Batch<RowRef> batch) {
      return splitters.route(((SortBatch) batch).keys());
    }

    @Override
    public long expectedBytes() {
      return bytes;
    }

    @Override
    public boolean takesJoinedBatches() {
      return false;
    }
  }

  /** Rows in an order, in partitions of a few megabytes. */
  public static Plan<RowRef> sort(Plan<RowRef> rows, Ordering ordering, Origin origin) {
    return new Plan.Measured<RowRef, SortMeasurement, RowRef>(
        rows,
        List.of(),
        origin,
        OptionalInt.empty(),
        true,
        SortMeasurement.gauge(ordering),
        (measured, job) ->
            of(measured, ordering, null, (batch, task) -> batch, origin, job)
                .map(ExternalSort::sorted)
                .orElse(measured.held()));
  }

  /** Takes the sample. It returns nothing if there are no rows. */
  public static Optional<ExternalSort> of(
      Measurement<RowRef, SortMeasurement> measured,
      Ordering ordering,
      @Nullable Grouping grouping,
      Finish finish,
      Origin origin,
      Job job) {
    Sizes<RowRef> sizes = SortMeasurement.sizesOf(measured, job);
    KeyParts parts =
        new KeyParts(SortMeasurement.settle(ordering, measured.readings(), job), grouping);
    return sizes.totalRows() == 0
        ? Optional.empty()
        : Optional.of(new ExternalSort(sizes, parts, finish, origin, job));
  }

  private ExternalSort(Sizes<RowRef> sizes, KeyParts parts, Finish finish, Origin origin, Job job) {
    this.origin = origin;
    this.job = job;

    this.input = SortInput.of(sizes, origin);
    this.parts = parts;
    this.finish = finish;
    Weight first =
        job.probe(sizes.cut(origin, 0, sizes.rowsOfFirstBlock()), weighing(parts, finish)).get(0);
    int expected = first.rangesFor(sizes.totalRows());
    boolean isCurve = parts.ordering.isCurve();
    this.sample =
        Sampler.draw(
            parts,
            input,
            isCurve ? SAMPLES_FOR_RANKS : Math.max(MIN_SPOTS, expected),
            isCurve ? SAMPLES_FOR_RANKS : Math.max(MIN_SAMPLES, SAMPLES_PER_RANGE * expected),
            job);
    this.keys = new Keys(parts, isCurve ? new HilbertCurve(sample, parts.grouping != null) : null);
    this.weight = first.withKeysOf(sample);
    this.ranges = weight.rangesFor(sizes.totalRows());
    this.partitions = sizes.rows().length;
  }

  /** Weighs the first rows, in a piece as small as a shuffle makes them. */
  private static Action<RowRef, Weight> weighing(KeyParts parts, Finish finish) {
    return (partition, blocks, task) -> {
      try (Cursor<RowBatch> batches = blocks.flatMap(RowBatch::load)) {
        RowBatch first = requireNonNull(batches.next());
        RowBatch some = (RowBatch) first.slice(0, Math.min(ROWS_TO_WEIGH, first.rows()));
        long finished = finish.apply(some, task).bytes();
        long keyBytes =
            parts.of(parts.projection.decode(some), 0).stream().mapToLong(ValueList::bytes).sum();
        return new Weight(some.rows(), some.bytes(), finished, keyBytes);
      }
    };
  }

  /** Values of each term, to tell what a look-up reads. */
  public List<LookupEstimator> probes() {
    List<Term> terms = parts.ordering.terms();
    int first = parts.grouping == null ? 0 : 1;
    return IntStream.range(0, terms.size())
        .mapToObj(term -> new LookupEstimator(terms.get(term), sample.get(first + term)))
        .toList();
  }

  /**
   * Whether sorting would gain nothing. For a curve, whose ranks are estimates, next to nothing.
   */
  public boolean isInOrder() {
    if (isInOrder == null) {
      isInOrder = parts.grouping == null && parts.ordering.seed() == null && checkOrder();
    }
    return isInOrder;
  }

  private boolean checkOrder() {
    int[] order = RadixSort.order(keys.join(sample));
    if (!parts.ordering.isCurve()) {
      return IntStream.range(0, order.length).allMatch(i -> order[i] == i)
          && AscendingCheck.holds(input, parts, job);
    }
    // Each stretch is judged by itself, so that one new file among many is noticed.
    int stretch = Math.max(ROWS_TO_JUDGE, order.length / (2 * partitions));
    long[] distances = new long[order.length / stretch + 1];
    for (int place = 0; place < order.length; place++) {
      distances[order[place] / stretch] += Math.abs(order[place] - place);
    }
    return Arrays.stream(distances)
        .allMatch(sum -> sum <= NEARLY_IN_PLACE * order.length * Math.min(stretch, order.length));
  }

  /**
   * The rows in order, in some partitions. With a grouping, each block is one that it has labelled.
   */
  public Plan<RowRef> sorted() {
    RangeBounds splitters = RangeBounds.of(keys.join(sample), ranges);

    RangeSorter sorter =
        new RangeSorter(
            Math.max(1, RANGE_BYTES * weight.finished() / weight.sorted()), parts.grouping);
    return new Plan.Shuffle<>(
            keyed(), origin, splitters.ranges(), new ByRange(splitters, ranges * RANGE_BYTES))
        .then(
            Step.pure(
                origin.part("sort"),
                (range, pieces, task) -> sorter.sort(pieces, splitters.isOneKey(range), task)));
  }

  private Plan<RowRef> keyed() {
    long chunk = Math.max(Morsel.MAX_BYTES, Math.min(MAX_CHUNK, PIECE_BYTES * ranges));
    long toRead =
        Math.max(
            1, chunk * weight.read() / Math.max(weight.read(), weight.finished() + weight.keys()));
    List<Long> rowsBefore = input.rowsBefore();
    Keys making = keys;
    Finish finishing = finish;
    return input
        .plan()
        .then(
            Step.pure(
                origin.part("keys"),
                (stretch, blocks, task) ->
                    task.mapMorsels(
                        blocks,
                        toRead,
                        some -> withKeys(some, rowsBefore.get(stretch), making, finishing, task))));
  }

  private static List<Block<RowRef>> withKeys(
      Morsel<RowRef> chunk, long rowsBefore, Keys keys, Finish finish, Task task) {
    List<Batch<RowRef>> batches = new ArrayList<>();
    long firstRow = rowsBefore + chunk.firstRow();
    for (RowBatch rows : Cursor.over(chunk.blocks()).<RowBatch>flatMap(RowBatch::load).toList()) {
      batches.add(
          new SortBatch(
              keys.of(keys.parts().projection.decode(rows), firstRow), finish.apply(rows, task)));
      firstRow += rows.rows();
    }
    return List.copyOf(Morsel.join(batches));
  }
}
