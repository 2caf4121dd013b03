package dev.divvy.table;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.block.ObjectBatch;
import dev.divvy.block.RowIterator;
import dev.divvy.function.Fn;
import dev.divvy.layout.Amounts;
import dev.divvy.plan.Action;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Step;
import dev.divvy.step.Iterators;
import dev.divvy.table.csv.CsvDecoder;
import dev.divvy.table.format.ColumnNames;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares two tables in bounded memory.
 *
 * <p>One pass adds up 128-bit hashes of each side's rows, in a few thousand buckets. If all sums
 * agree, so do the rows, short of a chance of about one in 10^38. Otherwise a second pass counts
 * the rows of the buckets that differ, which are few where the difference is small.
 */
final class Comparer {
  private static final int BUCKETS = 4096;
  private static final int TASKS = 32;
  private static final int LONGEST_EXAMPLE = 200;
  private static final Hasher128 HASHER = Hashing.murmur3_128();

  /** A row as it is compared: its text and, if order counts, its number from 1. */
  private record Line(long number, String text) {
    HashValue128 hash() {
      return HASHER.hashStream().putLong(number).putString(text).get();
    }
  }

  /** How often a row stands on each side. */
  private record Counts(long a, long b) {
    Counts plus(Counts other) {
      return new Counts(a + other.a, b + other.b);
    }
  }

  private static final Comparator<Pair<Line, Counts>> FIRST =
      Comparator.<Pair<Line, Counts>>comparingLong(row -> row.key().number())
          .thenComparing(row -> row.value().a() < row.value().b())
          .thenComparing(row -> row.key().text());

  private final Table a;
  private final Table b;
  private final boolean ordered;
  private final Divvy divvy;
  private final Origin origin = Origin.of("verify");

  Comparer(Table a, Table b, boolean ordered) {
    this.a = a;
    this.b = b;
    this.ordered = ordered;
    this.divvy = a.divvy;
  }

  Comparison run() {
    Stream.of(a, b)
        .flatMap(table -> table.datasets.stream())
        .forEach(dataset -> dataset.rows().allowRereading());
    List<Column> ofA = a.columns.all();
    List<Column> ofB = b.columns.all();
    List<Integer> inB =
        Arrays.stream(ColumnNames.align(ColumnNames.of(ofA), ColumnNames.of(ofB))).boxed().toList();
    if (ofA.size() != ofB.size() || inB.contains(-1)) {
      long rowsOfA = a.count();
      long rowsOfB = b.count();
      boolean nothing = rowsOfA + rowsOfB == 0 && (ofA.isEmpty() || ofB.isEmpty());
      String difference =
          "B has other columns than A: "
              + ColumnNames.difference(ColumnNames.of(ofB), ColumnNames.of(ofA));
      return new Comparison(
          rowsOfA, rowsOfB, rowsOfA, rowsOfB, nothing ? Optional.empty() : Optional.of(difference));
    }
    boolean asSpelled = isCsv(a) || isCsv(b);
    List<Type> readAs =
        IntStream.range(0, ofA.size())
            .mapToObj(
                i ->
                    ofA.get(i).type() != Type.STRING
                        ? ofA.get(i).type()
                        : ofB.get(inB.get(i)).type())
            .toList();
    Partitioned<Line> linesOfA =
        lines(
            a,
            new RowText(ofA, IntStream.range(0, ofA.size()).boxed().toList(), asSpelled, readAs));
    Partitioned<Line> linesOfB = lines(b, new RowText(ofB, inB, asSpelled, readAs));
    long[] sumsOfA = sums(linesOfA);
    long[] sumsOfB = sums(linesOfB);
    long rowsOfA = sumsOfA[2 * BUCKETS];
    long rowsOfB = sumsOfB[2 * BUCKETS];
    if (Arrays.equals(sumsOfA, sumsOfB)) {
      return new Comparison(rowsOfA, rowsOfB, 0, 0, Optional.empty());
    }
    Fn<Line, Boolean> suspect =
        line -> {
          int at = 2 * bucketOf(line.hash());
          return !Arrays.equals(sumsOfA, at, at + 2, sumsOfB, at, at + 2);
        };
    Pair<Counts, Pair<Line, Counts>> found =
        differences(linesOfA.filter(suspect), linesOfB.filter(suspect));
    return new Comparison(
        rowsOfA,
        rowsOfB,
        found.key().a(),
        found.key().b(),
        Optional.of(describe(found.value().key(), found.value().value())));
  }

  private static boolean isCsv(Table table) {
    return table.datasets.stream().anyMatch(dataset -> dataset.decoder() instanceof CsvDecoder);
  }

  private Partitioned<Line> lines(Table table, RowText text) {
    Action<Tuple, Cursor<Block<String>>> writing =
        (partition, blocks, task) ->
            task.mapAhead(
                    blocks.flatMap(Block::inPieces),
                    (Block<Tuple> block) ->
                        ObjectBatch.<String>pack(
                                Iterators.map(new RowIterator<>(Cursor.of(block)), text::of))
                            .toList())
                .flatMap(Cursor::over);
    Partitioned<String> texts = divvy.from(table.plan().then(Step.pure(origin, writing)));
    return ordered
        ? texts.zipWithIndex().map(row -> new Line(row.value() + 1, row.key()))
        : texts.map(row -> new Line(0, row));
  }

  private static int bucketOf(HashValue128 hash) {
    return (int) hash.getMostSignificantBits() & (BUCKETS - 1);
  }

  /** Two sums for each bucket, and then the number of rows. */
  private static long[] sums(Partitioned<Line> lines) {
    return lines
        .coalesce(TASKS)
        .aggregate(
            new long[2 * BUCKETS + 1],
            (sums, line) -> {
              HashValue128 hash = line.hash();
              sums[2 * bucketOf(hash)] += hash.getMostSignificantBits();
              sums[2 * bucketOf(hash) + 1] += hash.getLeastSignificantBits();
              sums[2 * BUCKETS]++;
              return sums;
            },
            (sums, more) -> {
              Arrays.setAll(sums, i -> sums[i] + more[i]);
              return sums;
            });
  }

  /** The unmatched rows of each side, and the first of them. */
  private static Pair<Counts, Pair<Line, Counts>> differences(
      Partitioned<Line> ofA, Partitioned<Line> ofB) {
    return ofA.mapToPair(line -> Pair.of(line, new Counts(1, 0)))
        .union(ofB.mapToPair(line -> Pair.of(line, new Counts(0, 1))))
        .coalesce(TASKS)
        .reduceByKey(Counts::plus, TASKS)
        .filter(row -> row.value().a() != row.value().b())
        .map(
            row ->
                Pair.of(
                    new Counts(
                        Math.max(0, row.value().a() - row.value().b()),
                        Math.max(0, row.value().b() - row.value().a())),
                    row))
        .reduce(
            (x, y) ->
                Pair.of(
                    x.key().plus(y.key()),
                    FIRST.compare(x.value(), y.value()) <= 0 ? x.value() : y.value()));
  }

  private String describe(Line line, Counts counts) {
    String text =
        line.text().length() > LONGEST_EXAMPLE
            ? line.text().substring(0, LONGEST_EXAMPLE) + "..."
            : line.text();
    return ordered
        ? "row "
            + Amounts.number(line.number())
            + " differs; in "
            + (counts.a() > 0 ? "A" : "B")
            + " it is "
            + text
        : "A has "
            + Amounts.number(counts.a())
            + " and B has "
            + Amounts.number(counts.b())
            + " of the row "
            + text;
  }
}
