package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Zipper;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.vector.RowRef;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Matches the rows of two tables by a key, in bounded memory.
 *
 * <ol>
 *   <li>One pass gives each row its {@link KeyedHashes}. A {@link HashPairing} finds the keys that
 *       each side has once, with the same values.
 *   <li>The positions of all other rows go back to their partitions, which read them again as
 *       {@link Suspect}s. Those are judged exactly as {@link RowMatcher} judges rows.
 *   <li>Equal suspects cancel out. What is left of each key is a change, or has no match.
 * </ol>
 */
final class KeyMatcher {
  private static final int READING_TASKS = 64;
  private static final int BUCKETS = 256;
  private static final int JUDGING_TASKS = 16;

  /** A position has the row in its low bits, then the partition, and then the side. */
  private static final int ROW_BITS = 48;

  private final Divvy divvy;
  private final RowMatcher.Side ofA;
  private final RowMatcher.Side ofB;
  private final int[] key;
  private final List<Finding> findings;
  private final Origin origin = Origin.of("verify");

  /** Takes the positions of the key's columns, and adds what reading shows to some findings. */
  KeyMatcher(
      Divvy divvy, RowMatcher.Side ofA, RowMatcher.Side ofB, int[] key, List<Finding> findings) {
    this.divvy = divvy;
    this.ofA = inFewTasks(ofA);
    this.ofB = inFewTasks(ofB);
    this.key = key;
    this.findings = findings;
  }

  private RowMatcher.Side inFewTasks(RowMatcher.Side side) {
    // It has a partition even if the table has none.
    return new RowMatcher.Side(
        Verbs.coalesce(Plan.Union.of(side.rows(), Plan.empty("no rows", 1)), origin, READING_TASKS),
        side.fingerprints());
  }

  /**
   * What has become of the keys.
   *
   * @param example null unless the first key that differs is a change
   */
  record Outcome(KeyTally tally, @Nullable ChangedCell example) {}

  /**
   * What the first pass has found.
   *
   * @param doubtful the positions of the key's columns, and of those in which the sides may differ
   */
  private record FirstPass(
      Partitioned<HashPairing.Result> results, long pairs, long others, List<Integer> doubtful) {}

  /**
   * Only the doubtful columns are read again. With 2 of 10 changed, that took 4.0 s for 5.4. The
   * sums of a column cannot tell which rows of a repeated key have its values, so then all are
   * read.
   */
  Outcome match() {
    return afterFirstPass(
        first -> {
          KeyTally tally = tally(distinctSuspects(first, first.doubtful(), null), first);
          return withExample(
              tally.repeated == 0 || first.doubtful().equals(allColumns())
                  ? tally
                  : tally(distinctSuspects(first, allColumns(), null), first));
        });
  }

  /** Also shows a function the rows that differ. */
  Outcome match(DiffColumns columns, Consumer<Diff> diff) {
    return afterFirstPass(
        first -> {
          Partitioned<Suspect> distinct = distinctSuspects(first, allColumns(), columns).cache();
          try {
            Outcome outcome = withExample(tally(distinct, first));
            diff.accept(columns.diffOf(distinct.flatMap(Suspect::surplusValues), key));
            return outcome;
          } finally {
            distinct.unpersist();
          }
        });
  }

  private Outcome withExample(KeyTally tally) {
    return new Outcome(tally, tally.firstChange().map(this::firstCellOf).orElse(null));
  }

  /** Suspects keep only hashes, so the two rows are read again, with that column as their key. */
  private ChangedCell firstCellOf(KeyRows change) {
    List<Integer> column = change.changedColumns().limit(1).boxed().toList();
    long inA = requireNonNull(change.ofA()).position();
    long inB = requireNonNull(change.ofB()).position();
    Map<Long, String> texts =
        suspects(divvy.parallelize(List.of(inA, inB), 1), column, column, null).collect().stream()
            .collect(Collectors.toMap(Suspect::position, Suspect::key));
    return new ChangedCell(
        column.get(0), requireNonNull(texts.get(inA)), requireNonNull(texts.get(inB)));
  }

  private static long firstPosition(boolean isOfA, int partition) {
    return (isOfA ? 0 : HashPairing.OF_B) | (long) partition << ROW_BITS;
  }

  private List<Integer> allColumns() {
    return IntStream.range(0, ofA.fingerprints().matches().size()).boxed().toList();
  }

  private Outcome afterFirstPass(Function<FirstPass, Outcome> rest) {
    Plan<RowRef> hashes = Plan.Union.of(hashed(ofA, true), hashed(ofB, false));
    Router<RowRef> byKey = (partition, batch) -> HashPairing.route(batch, 0, BUCKETS);
    Step<RowRef, HashPairing.Result> pairing =
        Step.pure(origin, (partition, blocks, task) -> HashPairing.of(blocks, BUCKETS, task));
    Partitioned<HashPairing.Result> results =
        Internals.from(divvy, new Plan.Shuffle<>(hashes, origin, BUCKETS, byKey).then(pairing))
            .coalesce(JUDGING_TASKS)
            .cache();
    try {
      return rest.apply(runFirstPass(results));
    } finally {
      results.unpersist();
    }
  }

  private FirstPass runFirstPass(Partitioned<HashPairing.Result> results) {
    try (Job job = Internals.runner(divvy).startJob("verify").withoutAdvice()) {
      Action<HashPairing.Result, long[]> counting =
          (partition, blocks, task) -> {
            long[] counts = new long[2];
            blocks
                .<Batch<HashPairing.Result>>flatMap(Block::load)
                .flatMap(batch -> Cursor.over(batch.toList()))
                .drain(
                    result -> {
                      counts[0] += result.pairs();
                      counts[1] += result.others().length;
                    });
            return counts;
          };
      List<long[]> counts = job.run("pair the keys", Internals.plan(results), counting);
      long pairs = counts.stream().mapToLong(each -> each[0]).sum();
      long others = counts.stream().mapToLong(each -> each[1]).sum();
      findings.addAll(job.notes(Finding.class));
      // The sums count only if each row is in them once, whatever tasks had to be repeated.
      Optional<KeyedHashes.Sums> sums =
          job.notes(KeyedHashes.Sums.class).stream()
              .reduce(KeyedHashes.Sums::plus)
              .filter(all -> all.rows() == 2 * pairs + others);
      IntPredicate isDoubtful =
          column ->
              sums.isEmpty()
                  || sums.get().ofColumn()[column] != 0
                  || IntStream.of(key).anyMatch(own -> own == column);
      return new FirstPass(
          results, pairs, others, allColumns().stream().filter(isDoubtful::test).toList());
    }
  }

  private Plan<RowRef> hashed(RowMatcher.Side side, boolean isOfA) {
    Fingerprints fingerprints = side.fingerprints();
    int[] columns = key; // Tasks take only this along.
    Action<RowRef, Cursor<Block<RowRef>>> hashing =
        (partition, blocks, task) -> {
          long first = firstPosition(isOfA, partition);
          KeyedHashes.Sums[] sums = {
            new KeyedHashes.Sums(0, new long[fingerprints.matches().size()])
          };
          return fingerprints
              .columns()
              .map(blocks, task, batch -> new KeyedHashes(batch, fingerprints, columns, isOfA))
              .map(
                  hashes -> {
                    long position = first + sums[0].rows();
                    sums[0] = sums[0].plus(hashes.sums);
                    return HashPairing.entries(hashes.ofKey, hashes.ofRow, position);
                  })
              .onEnd(() -> task.note(partition, sums[0]));
        };
    return side.rows().then(Step.pure(origin, hashing));
  }

  /** Takes the positions of the columns to read, which are all if values are wanted for a diff. */
  private Partitioned<Suspect> distinctSuspects(
      FirstPass first, List<Integer> read, @Nullable DiffColumns diff) {
    if (first.others() == 0) {
      // A write still finds the inputs in this plan, and so does not replace them.
      return first.results().flatMap(none -> Collections.emptyIterator());
    }
    Partitioned<Long> positions =
        first.results().flatMap(some -> LongStream.of(some.others()).iterator());
    return suspects(positions, IntStream.of(key).boxed().toList(), read, diff)
        .mapToPair(row -> Pair.of(row.identity(), row))
        .reduceByKey(Suspect::plus, JUDGING_TASKS)
        .values();
  }

  /** Reads the rows at some positions, of both sides. */
  private Partitioned<Suspect> suspects(
      Partitioned<Long> positions,
      List<Integer> keyColumns,
      List<Integer> read,
      @Nullable DiffColumns diff) {
    return suspects(
            ofA, positions, new SuspectReader(ofA.fingerprints(), true, keyColumns, read, diff))
        .union(
            suspects(
                ofB,
                positions,
                new SuspectReader(ofB.fingerprints(), false, keyColumns, read, diff)));
  }

  private Partitioned<Suspect> suspects(
      RowMatcher.Side side, Partitioned<Long> ofBoth, SuspectReader reader) {
    boolean isOfA = reader.isOfA();
    Plan<Long> positions = Internals.plan(ofBoth.filter(at -> (at < HashPairing.OF_B) == isOfA));
    Router<Long> home =
        (partition, batch) ->
            LongStream.of(NumberBatch.bitsOf(batch))
                .mapToInt(at -> (int) ((at & ~HashPairing.OF_B) >>> ROW_BITS))
                .toArray();

    Zipper<RowRef, Long, Suspect> reading =
        (partition, blocks, wanted, task) ->
            Cursor.lazy(
                    () ->
                        reader.read(blocks, firstPosition(isOfA, partition), inOrder(wanted), task))
                .onClose(blocks::close)
                .onClose(wanted::close);
    return Internals.from(
        divvy,
        side.rows()
            .withCount(
                origin,
                true,
                count ->
                    new Plan.Zip<>(
                        side.rows(),
                        new Plan.Shuffle<>(positions, origin, count, home),
                        origin,
                        reading)));
  }

  /** The rows that some positions of one partition name. */
  private static PrimitiveIterator.OfLong inOrder(Cursor<Block<Long>> positions) {
    Roaring64NavigableMap rows = new Roaring64NavigableMap();
    positions
        .<Batch<Long>>flatMap(Block::load)
        .drain(
            batch ->
                LongStream.of(NumberBatch.bitsOf(batch))
                    .forEach(at -> rows.addLong(at & ((1L << ROW_BITS) - 1))));
    return rows.stream().iterator();
  }

  private KeyTally tally(Partitioned<Suspect> distinct, FirstPass first) {
    KeyTally start = new KeyTally(ofA.fingerprints().matches().size());
    return distinct
        .mapToPair(row -> Pair.of(row.key(), KeyRows.of(row)))
        .reduceByKey(KeyRows::plus, JUDGING_TASKS)
        .aggregate(start, (tally, rows) -> tally.add(rows.key(), rows.value()), KeyTally::addAll)
        .addPairs(first.pairs());
  }
}
