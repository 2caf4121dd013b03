package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.function.Fn;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two tables in bounded memory.
 *
 * <p>One pass adds up each side's {@link Fingerprints}, in a few thousand buckets. If all sums
 * agree, so do the rows, short of a chance of about one in 10^19. Only the rows of buckets that
 * differ are written out as text. They are summed in the same way, and those that still differ are
 * counted.
 */
public final class Comparer {
  private static final int BUCKETS = 4096;
  private static final int TASKS = 32;
  private static final int MAX_EXAMPLE = 200;

  /** As {@code Comparison} describes it. */
  public record Result(
      long rowsOfA,
      long rowsOfB,
      long onlyInA,
      long onlyInB,
      Optional<String> difference,
      List<String> columns,
      List<Finding> findings) {}

  /** A row as it is compared: its text and, if order counts, its number from 1. */
  private record Line(long number, String text) {
    long hash() {
      return Hash.mix(Keys.hash(text), number);
    }
  }

  /** How often a row stands on each side. */
  private record Counts(long a, long b) {
    Counts plus(Counts other) {
      return new Counts(a + other.a, b + other.b);
    }
  }

  /** A row that one side has more often than the other. */
  private record Example(Line line, Counts counts) {}

  /** How many rows of each side have no match, and the first of them on each. */
  private record Unmatched(Counts rows, @Nullable Example ofA, @Nullable Example ofB) {
    static final Unmatched NONE = new Unmatched(new Counts(0, 0), null, null);

    static Unmatched of(Line line, Counts counts) {
      long surplus = counts.a() - counts.b();
      return surplus > 0
          ? new Unmatched(new Counts(surplus, 0), new Example(line, counts), null)
          : new Unmatched(new Counts(0, -surplus), null, new Example(line, counts));
    }

    Unmatched plus(Unmatched other) {
      return new Unmatched(rows.plus(other.rows), first(ofA, other.ofA), first(ofB, other.ofB));
    }

    Example example() {
      return ofA != null ? ofA : requireNonNull(ofB);
    }

    private static @Nullable Example first(@Nullable Example x, @Nullable Example y) {
      return x == null || (y != null && FIRST.compare(y.line(), x.line()) < 0) ? y : x;
    }
  }

  /** The rows of each side, and those of them that have no match. */
  private record Outcome(Counts rows, Unmatched unmatched) {
    boolean isSame() {
      return unmatched.equals(Unmatched.NONE);
    }
  }

  private static final Comparator<Line> FIRST =
      Comparator.comparingLong(Line::number).thenComparing(Line::text);

  private final Relation a;
  private final Relation b;
  private final boolean ordered;
  private final Divvy divvy;
  private final Origin origin = Origin.of("verify");
  private final List<Finding> findings = new ArrayList<>();
  private List<String> names = List.of();

  public Comparer(Relation a, Relation b, boolean ordered) {
    this.a = a;
    this.b = b;
    this.ordered = ordered;
    this.divvy = a.divvy();
  }

  public Result run() {
    OptionalLong same = ordered ? OptionalLong.empty() : SameRecords.count(a, b, findings);
    if (same.isPresent()) {
      return same(same.getAsLong());
    }
    Stream.of(a, b)
        .flatMap(table -> table.scans().stream())
        .forEach(scan -> scan.rows().allowRereading());
    Projection fromA = compared(a, b);
    Projection fromB = compared(b, a);
    List<Column> ofA = fromA.columns();
    List<Column> ofB = fromB.columns();
    List<Integer> inB =
        Arrays.stream(ColumnNames.align(ColumnNames.of(ofA), ColumnNames.of(ofB))).boxed().toList();
    if (ofA.size() != ofB.size() || inB.contains(-1)) {
      Result all =
          unlike(
              "B has other columns than A: "
                  + ColumnNames.difference(ColumnNames.of(ofB), ColumnNames.of(ofA)));
      boolean nothing = all.rowsOfA() + all.rowsOfB() == 0 && (ofA.isEmpty() || ofB.isEmpty());
      return nothing ? same(0) : all;
    }
    Optional<String> meanings =
        a.scans().size() == 1 && b.scans().size() == 1
            ? a.scans().get(0).reader().meaningsUnlike(b.scans().get(0).reader())
            : Optional.empty();
    if (meanings.isPresent()) {
      return unlike(meanings.get());
    }
    names = ColumnNames.of(ofA);
    boolean asSpelled = isDelimited(a) || isDelimited(b);
    List<Type> readAs =
        IntStream.range(0, ofA.size())
            .mapToObj(i -> RowText.readAs(ofA.get(i).type(), ofB.get(inB.get(i)).type()))
            .toList();
    boolean guessesTimes = namesColumnsInRows(a) || namesColumnsInRows(b);
    boolean haveOneFormat =
        Stream.of(a, b).allMatch(table -> table.scans().size() == 1)
            && a.scans().get(0).format().equals(b.scans().get(0).format());
    List<Field> common =
        IntStream.range(0, haveOneFormat ? 0 : ofA.size())
            .mapToObj(
                i ->
                    Fingerprints.commonField(
                        ofA.get(i).type(), ofB.get(inB.get(i)).type(), asSpelled))
            .toList();
    RowText text = new RowText(asSpelled, guessesTimes, readAs);
    return compare(
        new Side(a.plan(), new Fingerprints(fromA, common), text),
        new Side(
            b.plan(),
            new Fingerprints(
                Projection.keeping(ofB, inB.stream().mapToInt(i -> i).toArray()).after(fromB),
                common),
            text));
  }

  /** A side's columns, without any derived key that the other lacks: that says nothing new. */
  private static Projection compared(Relation side, Relation other) {
    List<Column> all = side.columns().all();
    List<String> theirs = ColumnNames.of(other.columns().all());
    TableScan scan = side.onlyScan();
    return Projection.dropping(
        all,
        IntStream.range(0, all.size())
            .filter(
                i ->
                    scan != null
                        && scan.isDerived(all.get(i).name())
                        && !theirs.contains(all.get(i).name()))
            .toArray());
  }

  private record Side(Plan<RowRef> rows, Fingerprints fingerprints, RowText text) {}

  /** Where the columns differ, no row has a match. */
  private Result unlike(String difference) {
    long rowsOfA = a.rows().count();
    long rowsOfB = b.rows().count();
    return new Result(
        rowsOfA, rowsOfB, rowsOfA, rowsOfB, Optional.of(difference), List.of(), List.of());
  }

  private Result same(long rows) {
    return new Result(rows, rows, 0, 0, Optional.empty(), List.of(), findings());
  }

  /** Advice on the sizes of files or tasks would say nothing of what was asked. */
  private List<Finding> findings() {
    Stream.of(a, b)
        .flatMap(table -> table.scans().stream())
        .forEach(
            scan -> {
              findings.addAll(scan.source().assumed());
              scan.source().notRead().ifPresent(findings::add);
            });
    Stream.of(a, b)
        .flatMap(table -> table.scans().stream())
        .flatMap(scan -> scan.rejects().stream())
        .forEach(rejects -> rejects.finding(false).ifPresent(findings::add));
    return Finding.firstOfEachKind(
        findings.stream().filter(found -> found.remedy() == null).toList());
  }

  /** A row that has only moved still has its match, so the counts never heed the order. */
  private Result compare(Side ofA, Side ofB) {
    Outcome asked = match(ofA, ofB, ordered);
    if (asked.isSame()) {
      return same(asked.rows().a());
    }
    Outcome anyOrder = ordered ? match(ofA, ofB, false) : asked;
    String difference =
        ordered
            ? (anyOrder.isSame() ? "the rows are the same, but in another order: " : "")
                + describePlace(asked.unmatched())
            : describeCounts(asked.unmatched());
    Counts unmatched = anyOrder.unmatched().rows();
    Example first = asked.unmatched().ofA();
    Example second = asked.unmatched().ofB();
    List<String> columns =
        first == null || second == null || anyOrder.isSame()
            ? List.of()
            : RowCells.differing(first.line().text(), second.line().text()).stream()
                .map(names::get)
                .toList();
    if (!columns.isEmpty()) {
      difference +=
          (ordered
                  ? "; they differ in "
                  : "; the nearest in B is " + shown(second) + ", which differs in ")
              + ColumnNames.list(columns);
    }
    return new Result(
        asked.rows().a(),
        asked.rows().b(),
        unmatched.a(),
        unmatched.b(),
        Optional.of(difference),
        columns,
        findings());
  }

  private Outcome match(Side ofA, Side ofB, boolean numbered) {
    Sums sumsOfA = sums(hashed(ofA, numbered, false));
    findings.addAll(divvy.lastReport().findings());
    Sums sumsOfB = sums(hashed(ofB, numbered, false));
    findings.addAll(divvy.lastReport().findings());
    Counts rows = new Counts(sumsOfA.rows, sumsOfB.rows);
    BitSet suspect = sumsOfA.unlike(sumsOfB);
    return new Outcome(
        rows,
        suspect.isEmpty()
            ? Unmatched.NONE
            : match(
                lines(hashed(ofA, numbered, true), suspect, ofA.text()),
                lines(hashed(ofB, numbered, true), suspect, ofB.text())));
  }

  private static Unmatched match(Partitioned<Line> ofA, Partitioned<Line> ofB) {
    BitSet suspect = sums(ofA).unlike(sums(ofB));
    Fn<Line, Boolean> isSuspect = line -> suspect.get(bucketOf(line.hash()));
    return suspect.isEmpty()
        ? Unmatched.NONE
        : differences(ofA.filter(isSuspect), ofB.filter(isSuspect));
  }

  private static boolean isDelimited(Relation table) {
    return table.scans().stream().anyMatch(scan -> scan.format().traits().isDelimited());
  }

  private static boolean namesColumnsInRows(Relation table) {
    return table.scans().stream().anyMatch(scan -> scan.format().traits().namesColumnsInRows());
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

  private Partitioned<Line> lines(Plan<Hashed> rows, BitSet buckets, RowText text) {
    return Internals.from(divvy, rows)
        .flatMap(
            batch ->
                IntStream.range(0, batch.hashes.length)
                    .filter(row -> buckets.get(bucketOf(batch.hash(row))))
                    .mapToObj(
                        row ->
                            new Line(batch.number(row), text.of(requireNonNull(batch.rows), row)))
                    .iterator());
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

  private static Unmatched differences(Partitioned<Line> ofA, Partitioned<Line> ofB) {
    Partitioned<Unmatched> each =
        ofA.mapToPair(line -> Pair.of(line, new Counts(1, 0)))
            .union(ofB.mapToPair(line -> Pair.of(line, new Counts(0, 1))))
            .coalesce(TASKS)
            .reduceByKey(Counts::plus, TASKS)
            .filter(row -> row.value().a() != row.value().b())
            .map(row -> Unmatched.of(row.key(), row.value()))
            .cache();
    try {
      Unmatched all = each.reduce(Unmatched::plus);
      Example first = all.ofA();
      return first == null || all.ofB() == null || first.line().number() > 0
          ? all
          : new Unmatched(all.rows(), first, nearest(first.line().text(), each));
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
                            && FIRST.compare(x.value().line(), y.value().line()) <= 0)
                    ? x
                    : y)
        .value();
  }

  private static String describeCounts(Unmatched found) {
    Example example = found.example();
    long inA = example.counts().a();
    long inB = example.counts().b();
    String where =
        inB == 0
            ? "in A but not in B"
            : inA == 0
                ? "in B but not in A"
                : "in A " + Amounts.count(inA, "time") + " but in B " + Amounts.count(inB, "time");
    return "this row is " + where + ": " + shown(example);
  }

  /** The first unmatched rows of the two sides have one number, unless a side ends before it. */
  private static String describePlace(Unmatched found) {
    long number = found.example().line().number();
    return "row "
        + Amounts.number(number)
        + " is "
        + shown(found.ofA())
        + " in A and "
        + shown(found.ofB())
        + " in B";
  }

  private static String shown(@Nullable Example example) {
    String text = example == null ? "missing" : example.line().text();
    return TerminalEscaper.abbreviate(text, MAX_EXAMPLE);
  }
}
