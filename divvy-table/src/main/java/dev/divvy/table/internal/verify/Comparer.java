package dev.divvy.table.internal.verify;

import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says whether two tables hold the same rows: it pairs their columns, and describes what differs.
 */
public final class Comparer {
  /** As {@code Comparison} describes it. */
  public record Result(
      long rowsOfA,
      long rowsOfB,
      long onlyInA,
      long onlyInB,
      Optional<String> difference,
      List<String> columns,
      List<Finding> findings,
      Changes changes) {}

  /** What matching by a key adds to a result. */
  public record Changes(
      List<String> key, long rows, Map<String, Long> byColumn, long repeatedKeys) {
    static final Changes NONE = new Changes(List.of(), 0, Map.of(), 0);
  }

  /** Compares the rows, once the columns have been paired. */
  private interface Matching {
    /** Takes each side's columns as they are in the table, both in the order of A's. */
    Result of(RowMatcher.Side ofA, RowMatcher.Side ofB, Projection fromA, Projection fromB);
  }

  private final Relation a;
  private final Relation b;

  private final List<Finding> findings = new ArrayList<>();

  /** Findings on unlike columns. Of these, a result may have several. */
  private final List<Finding> hints = new ArrayList<>();

  public Comparer(Relation a, Relation b) {
    this.a = a;
    this.b = b;
  }

  /** Matches rows by all their values and, if they are {@code ordered}, by their positions. */
  public Result byRows(boolean ordered) {
    OptionalLong same = ordered ? OptionalLong.empty() : SameRecords.count(a, b, findings);
    return same.isPresent()
        ? same(same.getAsLong(), Changes.NONE)
        : run(
            List.of(),
            "",
            (ofA, ofB, fromA, fromB) ->
                compare(
                    new RowMatcher(a.divvy(), ofA, ofB, findings),
                    ColumnNames.of(fromA.columns()),
                    ordered));
  }

  /** Matches rows by some columns. Unless it is null, a function is shown the rows that differ. */
  public Result byKey(List<String> key, @Nullable Consumer<Diff> diff) {
    if (key.isEmpty()) {
      throw new BadInputException("the key has no column; name at least one");
    }
    return run(
        key,
        diff == null ? "" : " and no diff was written",
        (ofA, ofB, fromA, fromB) -> {
          List<String> names = ColumnNames.of(fromA.columns());
          int[] positions = key.stream().mapToInt(name -> ColumnNames.find(names, name)).toArray();
          ColumnNames.requireEachOnce(IntStream.of(positions).mapToObj(names::get).toList());
          KeyMatcher rows = new KeyMatcher(a.divvy(), ofA, ofB, positions, findings);
          KeyMatcher.Outcome outcome =
              diff == null ? rows.match() : rows.match(DiffColumns.of(fromA, fromB), diff);
          ChangedCell cell = outcome.example();
          if (cell != null
              && cell.isEmptyAgainstNull()
              && ofA.fingerprints().matches().get(cell.column()).hasText()) {
            hints.add(UnlikeColumns.emptyAgainstNull(names.get(cell.column())));
          }
          return describe(outcome, names, positions);
        });
  }

  private Result describe(KeyMatcher.Outcome outcome, List<String> names, int[] positions) {
    KeyTally found = outcome.tally();
    List<String> key = IntStream.of(positions).mapToObj(names::get).toList();
    found.repetition(key).ifPresent(findings::add);
    Map<String, Long> byColumn = found.changedByColumn(names);
    return new Result(
        found.rows.a(),
        found.rows.b(),
        found.only.a(),
        found.only.b(),
        found.difference(key, names, outcome.example()),
        List.copyOf(byColumn.keySet()),
        findings(),
        new Changes(key, found.changed, byColumn, found.repeated));
  }

  /**
   * Pairs the columns, and matches the rows if that succeeds.
   *
   * @param key empty if rows are matched by all their values
   * @param ifUnlike ends the description where the columns differ
   */
  private Result run(List<String> key, String ifUnlike, Matching matching) {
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
      Result all = unlike(key, ColumnNames.of(ofA), ColumnNames.of(ofB), ifUnlike);
      boolean nothing = all.rowsOfA() + all.rowsOfB() == 0 && (ofA.isEmpty() || ofB.isEmpty());
      return nothing ? same(0, all.changes()) : all;
    }
    Projection alignedB =
        Projection.keeping(ofB, inB.stream().mapToInt(i -> i).toArray()).after(fromB);
    List<ColumnMatch> matches =
        IntStream.range(0, ofA.size())
            .mapToObj(
                i ->
                    new ColumnMatch(
                        ofA.get(i).type(),
                        a.keyTypes().spellingOf(ofA.get(i)),
                        ofB.get(inB.get(i)).type(),
                        b.keyTypes().spellingOf(ofB.get(inB.get(i)))))
            .toList();
    Result result =
        matching.of(
            sideOf(a, fromA, matches),
            sideOf(b, alignedB, matches.stream().map(ColumnMatch::reversed).toList()),
            fromA,
            alignedB);
    Optional<FormatReader.UnlikeMeaning> meaning = unlikeMeaning();
    Optional<String> difference;
    if (result.difference().isPresent()) {
      UnlikeColumns.inType(blamed(result, ColumnNames.of(ofA), matches)).ifPresent(hints::add);
      String also = meaning.map(found -> "; also, " + found.description()).orElse("");
      difference = result.difference().map(rows -> rows + also);
    } else {
      difference =
          meaning
              .map(found -> "the stored values are the same, but " + found.description())
              .or(() -> misplaced("A", a, fromA))
              .or(() -> misplaced("B", b, fromB));
    }
    meaning
        .filter(FormatReader.UnlikeMeaning::isOfZone)
        .ifPresent(found -> hints.add(UnlikeColumns.inZone()));
    return new Result(
        result.rowsOfA(),
        result.rowsOfB(),
        result.onlyInA(),
        result.onlyInB(),
        difference,
        result.columns(),
        Stream.concat(findings().stream(), hints.stream()).toList(),
        result.changes());
  }

  private Optional<FormatReader.UnlikeMeaning> unlikeMeaning() {
    return a.scans().size() == 1 && b.scans().size() == 1
        ? a.scans()
            .get(0)
            .metadata()
            .flatMap(files -> files.meaningsUnlike(b.scans().get(0).reader()))
        : Optional.empty();
  }

  /** The columns that differ, and those of the key if some rows have no match. */
  private static Map<String, ColumnMatch> blamed(
      Result result, List<String> names, List<ColumnMatch> matches) {
    List<String> key = result.onlyInA() + result.onlyInB() > 0 ? result.changes().key() : List.of();
    Map<String, ColumnMatch> blamed = new LinkedHashMap<>();
    Stream.concat(key.stream(), result.columns().stream())
        .forEach(name -> blamed.put(name, matches.get(names.indexOf(name))));
    return blamed;
  }

  private RowMatcher.Side sideOf(Relation table, Projection columns, List<ColumnMatch> matches) {
    boolean haveOneFormat =
        Stream.of(a, b).allMatch(side -> side.scans().size() == 1)
            && a.scans().get(0).format().equals(b.scans().get(0).format());
    boolean hasCommas = table.scans().stream().anyMatch(scan -> scan.types().hasDecimalCommas());
    List<Column> read = new ArrayList<>(columns.columns());
    for (int i = 0; hasCommas && i < read.size(); i++) {
      if (matches.get(i).spelling() != null && ValueText.isNumber(matches.get(i).type())) {
        read.set(
            i, new Column(read.get(i).name(), matches.get(i).type(), TextFormat.DECIMAL_COMMA));
      }
    }
    return new RowMatcher.Side(
        table.plan(), new Fingerprints(columns.as(read), matches, haveOneFormat));
  }

  /** A derived key that was not compared as a column has to fit the rows. */
  private Optional<String> misplaced(String side, Relation table, Projection compared) {
    TableScan scan = table.onlyScan();
    return scan == null
        ? Optional.empty()
        : ColumnNames.without(
                ColumnNames.of(table.columns().all()), ColumnNames.of(compared.columns()))
            .stream()
            .flatMap(key -> DerivedFolders.misplaced(scan, key, findings).stream())
            .findFirst()
            .map(fault -> "the rows are the same, but " + side + " " + fault);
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

  /** Where the columns differ, no row has a match. */
  private Result unlike(List<String> key, List<String> ofA, List<String> ofB, String ending) {
    List<String> onlyInA = unpaired(ofA, ofB);
    List<String> onlyInB = unpaired(ofB, ofA);
    List<String> either = Stream.concat(onlyInA.stream(), onlyInB.stream()).toList();
    String difference =
        (onlyInA.isEmpty() ? "" : "only A has " + columnsCalled(onlyInA) + ", ")
            + (onlyInA.isEmpty() || onlyInB.isEmpty() ? "" : "and ")
            + (onlyInB.isEmpty() ? "" : "only B has " + columnsCalled(onlyInB) + ", ")
            + "so no rows were compared"
            + ending;
    boolean includeKey = ColumnNames.without(key, either).size() < key.size();
    long rowsOfA = a.partitioned().count();
    long rowsOfB = b.partitioned().count();
    return new Result(
        rowsOfA,
        rowsOfB,
        rowsOfA,
        rowsOfB,
        Optional.of(difference),
        List.of(),
        onlyInA.size() < ofA.size()
            ? List.of(UnlikeColumns.onOneSide(either, includeKey))
            : List.of(),
        new Changes(key, 0, Map.of(), 0));
  }

  private static List<String> unpaired(List<String> names, List<String> others) {
    int[] positions = ColumnNames.align(names, others);
    return IntStream.range(0, names.size())
        .filter(i -> positions[i] < 0)
        .mapToObj(names::get)
        .toList();
  }

  private static String columnsCalled(List<String> names) {
    return (names.size() == 1 ? "the column " : "the columns ") + ColumnNames.list(names);
  }

  private Result same(long rows, Changes changes) {
    return new Result(rows, rows, 0, 0, Optional.empty(), List.of(), findings(), changes);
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
  private Result compare(RowMatcher rows, List<String> names, boolean ordered) {
    RowMatcher.Outcome asked = rows.match(ordered);
    if (asked.isSame()) {
      return same(asked.rows().a(), Changes.NONE);
    }
    RowMatcher.Outcome anyOrder = ordered ? rows.match(false) : asked;
    String difference =
        ordered
            ? (anyOrder.isSame() ? "the rows are the same, but in another order: " : "")
                + asked.unmatched().describePlace()
            : asked.unmatched().describeCounts();
    Unmatched.Example first = asked.unmatched().ofA();
    Unmatched.Example second = asked.unmatched().ofB();
    Set<Integer> columns = new TreeSet<>();
    if (first != null && second != null && !anyOrder.isSame()) {
      columns.addAll(RowCells.differing(first.line().text(), second.line().text()));
    }
    if (!columns.isEmpty()) {
      difference +=
          (ordered
                  ? "; they differ in "
                  : "; the nearest in B is " + Unmatched.shown(second) + ", which differs in ")
              + ColumnNames.list(columns.stream().map(names::get).toList());
    }
    List<String> others = anyOrder.columns().stream().filter(columns::add).map(names::get).toList();
    return new Result(
        asked.rows().a(),
        asked.rows().b(),
        anyOrder.unmatched().rows().a(),
        anyOrder.unmatched().rows().b(),
        Optional.of(
            difference
                + (others.isEmpty() ? "" : "; other rows differ in " + ColumnNames.list(others))),
        columns.stream().map(names::get).toList(),
        findings(),
        Changes.NONE);
  }
}
