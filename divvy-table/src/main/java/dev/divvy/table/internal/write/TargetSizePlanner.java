package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.vector.RowRef;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Fits rows into files under a size on disk.
 *
 * <p>For plain text that is arithmetic. What compression or Parquet will make of the rows is known
 * only afterwards, so it is estimated from a few trial writes. If the real files then miss, their
 * sizes are a much better estimate, and the rows are written again.
 */
final class TargetSizePlanner implements FilePlan {
  private static final int SAMPLES = 4;
  private static final long MIN_SAMPLE = 256 << 10;
  private static final long MAX_SAMPLE = 8 << 20;

  /** After this many writes, any files under the ceiling will do. */
  private static final int MAX_WRITES_TO_EVEN = 3;

  private static final int MAX_WRITES = 12;

  /** One file fewer is not worth another write if the files would be this nearly full. */
  private static final double NEARLY_FULL = 0.97;

  /** Up to this many bytes of rows, it is cheap to try whether one file fewer would do. */
  private static final long CHEAP_TO_TRY = 32 << 20;

  private final Origin origin;
  private final Goal goal;
  private final Sizes<RowRef> sizes;
  private final TrialWriter trials;
  private final FormatWriter writer;
  private long overhead;
  private @Nullable Layout layout;
  private long room;
  private int writes;
  private boolean isProven;
  private boolean isSettled;

  TargetSizePlanner(
      Verb.Rebalance verb, Sizes<RowRef> sizes, FormatWriter writer, TrialWriter trials) {
    this.origin = verb.origin();
    this.goal = verb.goal();
    this.sizes = sizes;
    this.writer = writer;
    this.trials = trials;
  }

  /** The caller runs the steps before it asks for {@link #files}. */
  FilePlan start(StepQueue steps) {
    steps.then(
        isExact() || sizes.totalBytes() >= goal.amount() / 2
            ? trials.requestOverhead(writer)
            : () -> 0L,
        found -> estimate(found, steps));
    return this;
  }

  private void estimate(long bytesWithoutRows, StepQueue steps) {
    overhead = bytesWithoutRows;
    room = goal.amount() - overhead;
    if (room < (sizes.totalRows() == 0 ? 0 : 1)) {
      throw tooSmall("the header or schema alone", overhead);
    }
    if (isExact() || sizes.totalBytes() <= Math.max(room, SAMPLES * MIN_SAMPLE)) {
      layOut(held -> held, steps);
    } else {
      steps.then(
          sizes.request(this::samples),
          bounds ->
              steps.then(
                  trials.request(sizes.stretches(origin, bounds), writer),
                  written -> layOut(held -> estimate(held, bounds, written), steps)));
    }
  }

  /** Whether a file is just its rows as they are held, and its overhead. */
  private boolean isExact() {
    return TrialWriter.exactOverhead(writer).isPresent();
  }

  /** Takes a function that estimates sizes on disk from sizes in memory. */
  private void layOut(UnaryOperator<PrefixWeights> onDisk, StepQueue steps) {
    Goal fitting = new Goal(Goal.Unit.BYTES, Math.max(1, room), goal.tolerance());
    steps.then(
        sizes.request(held -> Layout.rebalance(sizes.rows(), onDisk.apply(held), fitting)),
        found -> layout = found);
  }

  /**
   * Divides the rows into a few stretches, and returns the first row and the end of a sample in the
   * middle of each.
   */
  private long[] samples(PrefixWeights held) {
    long stretch = sizes.totalBytes() / SAMPLES;
    long sample =
        Math.min(
            Math.min(4 * room, stretch), Math.max(MIN_SAMPLE, Math.min(MAX_SAMPLE, stretch / 16)));
    long[] bounds = new long[2 * SAMPLES];
    Arrays.setAll(
        bounds, i -> held.rowsWithin(i / 2 * stretch + (stretch - sample) / 2 + i % 2 * sample));
    return bounds;
  }

  private PrefixWeights estimate(PrefixWeights held, long[] samples, long[] written) {
    long stretch = sizes.totalBytes() / SAMPLES;
    long[] heldSizes = new long[SAMPLES];
    long[] onDisk = new long[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      long tried = held.weightBefore(samples[2 * i + 1]) - held.weightBefore(samples[2 * i]);
      heldSizes[i] = i < SAMPLES - 1 ? stretch : sizes.totalBytes() - i * stretch;
      onDisk[i] =
          tried == 0
              ? heldSizes[i]
              : (long) ((double) heldSizes[i] * (written[i] - overhead) / tried);
    }
    return new DiskWeights(held, heldSizes, onDisk);
  }

  private Layout layout() {
    return requireNonNull(layout);
  }

  @Override
  public Plan<RowRef> files() {
    return sizes.regroup(origin, layout());
  }

  @Override
  public Choice choice() {
    return Choice.of(layout());
  }

  @Override
  public boolean isEmpty() {
    return sizes.totalRows() == 0;
  }

  @Override
  public boolean isSettled() {
    return isSettled || isExact();
  }

  @Override
  public void reviseAfter(List<NewFile> written, StepQueue steps, Runnable writeAgain) {
    if (written.isEmpty() || written.get(0).bytes().isEmpty() || isProven) {
      settle();
    } else if (!isGood(written)) {
      if (writes >= MAX_WRITES_TO_EVEN) {
        room -= room / 8;
      }
      lookCloserAtMisses(written);
      layOut(held -> weightsOf(held, written), steps);
      writeAgain.run();
    } else if (isExact() || written.size() == 1 || sizes.totalBytes() > CHEAP_TO_TRY) {
      settle();
    } else {
      tryOneFewer(written, steps, writeAgain);
    }
  }

  /** A file that is far from the mean may have rows whose sizes were estimated badly. */
  private void lookCloserAtMisses(List<NewFile> written) {
    double mean =
        written.stream().mapToLong(part -> part.bytes().getAsLong()).average().orElseThrow();
    long row = 0;
    for (NewFile part : written) {
      if (Math.abs(part.bytes().getAsLong() - mean) > slackAround(mean)) {
        sizes.lookCloser(row, row + part.rows());
      }
      row += part.rows();
    }
  }

  private double slackAround(double mean) {
    return mean * Math.max(goal.tolerance(), 0.02);
  }

  private void settle() {
    isSettled = true;
    sizes.report(layout());
  }

  private PrefixWeights weightsOf(PrefixWeights held, List<NewFile> written) {
    long[] ends = Layout.runningTotals(written.stream().mapToLong(NewFile::rows).toArray());
    long[] heldSizes = new long[written.size()];
    Arrays.setAll(heldSizes, i -> held.weightBefore(ends[i + 1]) - held.weightBefore(ends[i]));
    return new DiskWeights(
        held,
        heldSizes,
        written.stream().mapToLong(part -> part.bytes().getAsLong() - overhead).toArray());
  }

  /**
   * Small files compress better as they grow, with bzip2 above all, so their sizes cannot tell
   * whether fewer would fit. Only writing those can.
   */
  private void tryOneFewer(List<NewFile> written, StepQueue steps, Runnable writeAgain) {
    Goal oneFewer = new Goal(Goal.Unit.PARTITIONS, written.size() - 1, 0);
    steps.then(
        sizes.request(held -> Layout.rebalance(sizes.rows(), weightsOf(held, written), oneFewer)),
        fewer ->
            steps.then(
                trials.request(sizes.regroup(origin, fewer), writer),
                tried -> {
                  LongSummaryStatistics bytes = Arrays.stream(tried).summaryStatistics();
                  if (bytes.getMax() <= goal.amount() && isEven(bytes)) {
                    layout = fewer;
                    isProven = true;
                    writeAgain.run();
                  } else {
                    settle();
                  }
                }));
  }

  private boolean isEven(LongSummaryStatistics bytes) {
    double slack = slackAround(bytes.getAverage());
    return bytes.getMax() <= bytes.getAverage() + slack
        && bytes.getMin() >= bytes.getAverage() - slack;
  }

  private boolean isGood(List<NewFile> written) {
    LongSummaryStatistics bytes =
        written.stream().mapToLong(part -> part.bytes().getAsLong()).summaryStatistics();
    double ceiling = goal.amount() * (isExact() ? 1 : 1 + Math.min(0.1, goal.tolerance()));
    for (NewFile part : written) {
      if (part.bytes().getAsLong() > ceiling && (part.rows() == 1 || writes == MAX_WRITES)) {
        throw tooSmall("a file of " + Amounts.count(part.rows(), "row"), part.bytes().getAsLong());
      }
    }
    writes++;
    int files = written.size();
    double payload = (double) bytes.getSum() - files * overhead;
    boolean fewest = payload > (files - 1) * room * (files == 2 ? 1 : NEARLY_FULL);
    return bytes.getMax() <= ceiling
        && (isExact() || (fewest && isEven(bytes)) || writes >= MAX_WRITES_TO_EVEN);
  }

  private BadInputException tooSmall(String what, long bytes) {
    return new BadInputException(
        Message.of(
            what,
            " takes ",
            Amounts.count(bytes, "byte"),
            ", so nothing can meet a size of ",
            Amounts.count(goal.amount(), "byte"),
            "; give a larger ",
            Option.SIZE));
  }
}
