package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.function.Fn;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.verify.Unmatched.Counts;
import dev.divvy.table.internal.verify.Unmatched.Example;
import dev.divvy.table.internal.verify.Unmatched.Line;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of two tables that have no match, in bounded memory.
 *
 * <p>One pass adds up each side's {@link Fingerprints}, in a few thousand buckets. If all sums
 * agree, so do the rows, short of a chance of about one in 10^19. Only the rows of buckets that
 * differ are written out as text. They are summed in the same way, and those that still differ are
 * counted.
 */
final class RowMatcher {
  private static final int BUCKETS = 4096;
  private static final int TASKS = 32;

  /** One table's rows, and how they are compared. */
  record Side(Plan<RowRef> rows, Fingerprints fingerprints) {}

  /**
   * The rows of each side, and those of them that have no match.
   *
   * @param columns the positions of those in which the unmatched rows have other values
   */
  record Outcome(Counts rows, Unmatched unmatched, List<Integer> columns) {
    boolean isSame() {
      return unmatched.equals(Unmatched.NONE);
    }
  }

  private final Divvy divvy;
  private final Side ofA;
  private final Side ofB;
  private final List<Finding> findings;
  private final Origin origin = Origin.of("verify");

  /** Adds what reading shows to some findings. */
  RowMatcher(Divvy divvy, Side ofA, Side ofB, List<Finding> findings) {
    this.divvy = divvy;
    this.ofA = ofA;
    this.ofB = ofB;
    this.findings = findings;
  }

  /** With {@code numbered}, a row matches only the one at its own position. */
  Outcome match(boolean numbered) {
    Sums sumsOfA = sums(hashed(ofA, numbered, false));
    findings.addAll(divvy.lastReport().findings());
    Sums sumsOfB = sums(hashed(ofB, numbered, false));
    findings.addAll(divvy.lastReport().findings());
    Counts rows = new Counts(sumsOfA.rows, sumsOfB.rows);
    BitSet suspect = sumsOfA.unlike(sumsOfB);
    if (suspect.isEmpty()) {
      return new Outcome(rows, Unmatched.NONE, List.of());
    }
    Partitioned<Line> linesOfA = lines(ofA, numbered, suspect);
    Partitioned<Line> linesOfB = lines(ofB, numbered, suspect);
    BitSet unlike = sums(linesOfA).unlike(sums(linesOfB));
    Fn<Line, Boolean> isUnlike = line -> unlike.get(bucketOf(line.hash()));
    return unlike.isEmpty()
        ? new Outcome(rows, Unmatched.NONE, List.of())
        : differences(rows, linesOfA.filter(isUnlike), linesOfB.filter(isUnlike));
  }

  /**
   * Some rows and their fingerprints. If order counts, the number of the first, from 1, or else 0.
   */
  private static final class Hashed {
    final @Nullable ColumnBatch rows;
    final long[] hashes;
    long first;

    Hashed(@Nullable ColumnBatch rows, long[] hashes) {
      this.rows = rows;
      this.hashes = hashes;
    }

    long number(int row) {
      return first == 0 ? 0 : first + row;
    }

    long hash(int row) {
      return Hash.mix(hashes[row], number(row));
    }
  }

  private Plan<Hashed> hashed(Side side, boolean numbered, boolean keepsRows) {
    long[] before =
        numbered
            ? Layout.runningTotals(
                Internals.from(divvy, side.rows()).partitionSizes().stream()
                    .mapToLong(rows -> rows)
                    .toArray())
            : null;
    Fingerprints fingerprints = side.fingerprints();
    return side.rows()
        .then(
            Step.pure(
                origin,
                (partition, blocks, task) -> {
                  long[] next = {before == null ? 0 : before[partition] + 1};
                  return fingerprints
                      .columns()
                      .map(
                          blocks,
                          task,
                          batch -> new Hashed(keepsRows ? batch : null, fingerprints.of(batch)))
                      .map(
                          hashed -> {
                            hashed.first = next[0];
                            next[0] += numbered ? hashed.hashes.length : 0;
                            return ObjectBatch.of(
                                new Object[] {hashed},
                                8L * hashed.hashes.length
                                    + (hashed.rows == null ? 0 : hashed.rows.footprint()));
                          });
                }));
  }

  private Partitioned<Line> lines(Side side, boolean numbered, BitSet buckets) {
    List<CellText> cells = side.fingerprints().matches().stream().map(CellText::new).toList();
    return Internals.from(divvy, hashed(side, numbered, true))
        .flatMap(
            batch ->
                IntStream.range(0, batch.hashes.length)
                    .filter(row -> buckets.get(bucketOf(batch.hash(row))))
                    .mapToObj(
                        row ->
                            new Line(
                                batch.number(row), textOf(cells, requireNonNull(batch.rows), row)))
                    .iterator());
  }

  private static String textOf(List<CellText> cells, ColumnBatch batch, int row) {
    StringJoiner text = new StringJoiner(",");
    for (int column = 0; column < cells.size(); column++) {
      text.add(cells.get(column).of(batch, row, column));
    }
    return text.toString();
  }

  private static int bucketOf(long hash) {
    return (int) (hash >>> 32) & (BUCKETS - 1);
  }

  /** The sum of the hashes in each bucket. */
  private static final class Sums implements Serializable {
    final long[] ofBucket = new long[BUCKETS];

    long rows;

    Sums add(long hash) {
      ofBucket[bucketOf(hash)] += Hash.mix(hash, 0);

      rows++;
      return this;
    }

    Sums addAll(Sums more) {
      Arrays.setAll(ofBucket, i -> ofBucket[i] + more.ofBucket[i]);

      rows += more.rows;
      return this;
    }

    BitSet unlike(Sums other) {
      BitSet unlike = new BitSet();
      IntStream.range(0, BUCKETS)
          .filter(i -> ofBucket[i] != other.ofBucket[i])
          .forEach(unlike::set);
      return unlike;
    }
  }

  private Sums sums(Plan<Hashed> rows) {
    return Internals.from(divvy, rows)
        .coalesce(TASKS)
        .aggregate(
            new Sums(),
            (sums, batch) -> {
              for (int row = 0; row < batch.hashes.length; row++) {
                sums.add(batch.hash(row));
              }
              return sums;
            },
            Sums::addAll);
  }

  private static Sums sums(Partitioned<Line> lines) {
    return lines
        .coalesce(TASKS)
        .aggregate(new Sums(), (sums, line) -> sums.add(line.hash()), Sums::addAll);
  }

  private Outcome differences(Counts rows, Partitioned<Line> inA, Partitioned<Line> inB) {
    Partitioned<Unmatched> each =
        inA.mapToPair(line -> Pair.of(line, new Counts(1, 0)))
            .union(inB.mapToPair(line -> Pair.of(line, new Counts(0, 1))))
            .coalesce(TASKS)
            .reduceByKey(Counts::plus, TASKS)
            .filter(row -> row.value().a() != row.value().b())
            .map(row -> Unmatched.of(row.key(), row.value()))
            .cache();
    try {
      Unmatched all = each.reduce(Unmatched::plus);
      Example first = all.ofA();
      if (first == null || all.ofB() == null || first.line().number() > 0) {
        return new Outcome(rows, all, List.of());
      }
      return new Outcome(
          rows,
          new Unmatched(all.rows(), first, nearest(first.line().text(), each)),
          each.aggregate(
                  new ColumnSums(ofA.fingerprints().matches().size()),
                  ColumnSums::add,
                  ColumnSums::addAll)
              .differing());
    } finally {
      each.unpersist();
    }
  }

  /**
   * Of the rows of B that have no match, the one that differs from some row in the fewest columns.
   */
  private static Example nearest(String row, Partitioned<Unmatched> each) {
    return each.filter(one -> one.ofB() != null)
        .map(
            one ->
                Pair.of(RowCells.differing(row, one.example().line().text()).size(), one.example()))
        .reduce(
            (x, y) ->
                x.key() < y.key()
                        || (x.key().equals(y.key())
                            && Unmatched.FIRST.compare(x.value().line(), y.value().line()) <= 0)
                    ? x
                    : y)
        .value();
  }
}
