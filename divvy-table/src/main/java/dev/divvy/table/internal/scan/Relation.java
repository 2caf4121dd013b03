package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.FileSource;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.sort.ExternalSort;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as a plan, with all that is known of where they come from.
 *
 * @param rows those that the selection, the order and the verb apply to, one after another
 * @param stored the columns of {@code rows}
 * @param selection chooses some of those columns, once they are known; or null for all
 * @param scans every scan that the rows come from as rows of a table
 */
public record Relation(
    Divvy divvy,
    Plan<RowRef> rows,
    Columns stored,
    @Nullable Selection selection,
    @Nullable OrderSpec order,
    @Nullable Verb verb,
    List<TableScan> scans,
    Properties properties) {

  /**
   * What is known of the rows before the last order and verb. Both of the others imply the first.
   *
   * @param keepsRows whether they are the rows of one scan, each once, but for those that a job
   *     notes as dropped; so no function has run
   * @param followsFiles whether they are still in the order and the partitions of that scan
   * @param keepsColumns whether they have just the columns of its files and folders
   */
  public record Properties(boolean keepsRows, boolean followsFiles, boolean keepsColumns) {
    public static final Properties UNKNOWN = new Properties(false, false, false);

    private Properties moved() {
      return new Properties(keepsRows, false, false);
    }
  }

  /** A choice among columns that may take a pass to find. */
  public record Selection(Origin origin, Function<List<Column>, Projection> of) {}

  /** Rows with no selection, order or verb yet. */
  public static Relation of(
      Divvy divvy,
      Plan<RowRef> rows,
      Columns columns,
      List<TableScan> scans,
      Properties properties) {
    return new Relation(divvy, rows, columns, null, null, null, scans, properties);
  }

  /** Reads only as much as it takes to know the columns. */
  public static Relation scan(Divvy divvy, TableSource source, ReadSpec options, long splitSize) {
    return of(
        divvy,
        TableScan.open(Internals.runner(divvy), Internals.runner(divvy), source, options),
        splitSize);
  }

  public static Relation of(Divvy divvy, TableScan scan, long splitSize) {
    return of(
        divvy,
        scan.plan(Origin.of("read"), splitSize),
        scan.allColumns(),
        List.of(scan),
        new Properties(true, true, scan.options().sourceColumn() == null));
  }

  public Columns columns() {
    Selection chosen = selection;
    return chosen == null
        ? stored
        : new Columns(List.of(), () -> chosen.of().apply(stored.all()).columns());
  }

  /** The rows before the last order and verb. */
  public Plan<RowRef> base() {
    Projection chosen = selection == null ? null : selection.of().apply(stored.all());
    return chosen == null || chosen.keepsAll(stored.all().size())
        ? rows
        : projected(rows, requireNonNull(selection).origin(), chosen);
  }

  /**
   * The same rows with other columns. A wrong choice is refused now, unless that would take a pass.
   */
  public Relation select(Selection next) {
    Relation from = order == null && verb == null ? this : settled();
    Selection earlier = from.selection;
    Selection both =
        earlier == null
            ? next
            : new Selection(
                next.origin(),
                all -> {
                  Projection first = earlier.of().apply(all);
                  return next.of().apply(first.columns()).after(first);
                });
    if (from.stored.areFound()
        && next.of().apply(columns().all()).keepsAll(columns().all().size())) {
      return this;
    }
    return new Relation(
        divvy,
        from.rows,
        from.stored,
        both,
        null,
        null,
        scans,
        new Properties(properties.keepsRows(), from.properties.followsFiles(), false));
  }

  /** Of the names that are to be dropped, those that have to be among the columns. */
  public List<String> toDrop(List<String> names, List<Column> all) {
    if (scans.isEmpty() || !scans.get(0).options().choice().mayLackDropped()) {
      return names;
    }
    List<String> absent = ColumnNames.without(names, ColumnNames.of(all));
    List<Serializable> notes = scans.get(0).rows().surveyNotes();
    notes.removeIf(
        note -> note instanceof Finding old && old.kind() == Finding.Kind.NOTHING_TO_DROP);
    if (!absent.isEmpty()) {
      notes.add(AbsentColumns.notDropped(absent, all));
    }
    return ColumnNames.without(names, absent);
  }

  /** The same rows, to which the order and the verb have been applied. */
  private Relation settled() {
    return of(divvy, plan(), columns(), scans, properties.moved());
  }

  /** Takes a plan of some of its rows, which tells its job how many it has dropped. */
  public Relation withFewerRows(Plan<RowRef> kept) {
    return of(
        divvy,
        kept,
        columns(),
        scans,
        new Properties(properties.keepsRows(), false, properties.keepsColumns()));
  }

  public static Plan<RowRef> projected(Plan<RowRef> rows, Origin origin, Projection projection) {
    return rows.then(
        Step.pure(origin, (partition, blocks, task) -> projection.apply(blocks, task)));
  }

  /** The same rows, with the times of one column in nanoseconds. */
  public Relation withNanos(String name) {
    Columns finer =
        Columns.of(
            stored.all().stream()
                .map(column -> column.name().equals(name) ? column.inNanos() : column)
                .toList());
    return new Relation(divvy, rows, finer, selection, order, verb, scans, properties);
  }

  /** The keys of the folders that the rows still lie in. */
  public List<String> partitionedBy() {
    return properties.followsFiles() && scans.get(0).options().sourceColumn() == null
        ? scans.get(0).keys().names()
        : List.of();
  }

  public Runner runner() {
    return Internals.runner(divvy);
  }

  public Plan<RowRef> plan() {
    Plan<RowRef> base = base();
    if (order == null) {
      return verb == null ? base : verb.apply(base);
    }
    Origin origin = Origin.of("sort");
    Plan<RowRef> sorted = ExternalSort.sort(base, resolve(order, zone()), origin);
    return verb != null
        ? verb.keepingOrder().apply(sorted)
        : base.withCount(
            origin,
            true,
            count -> new Verb.Coalesce(origin, Math.max(1, count)).keepingOrder().apply(sorted));
  }

  /** The time zone that the rows were read with, in which derived keys are told by default. */
  public ZoneId zone() {
    return scans.isEmpty() ? ZoneOffset.UTC : scans.get(0).options().zone();
  }

  /** Finds the keys of an order among the columns. */
  public Ordering resolve(OrderSpec wanted, ZoneId zone) {
    return wanted.resolve(columns()::among, new KeyTypes(scans, zone)::ascending, zone);
  }

  public KeyTypes keyTypes() {
    return new KeyTypes(scans, zone());
  }

  /**
   * The same rows, whose values no longer need the formats of their columns. Rows that are to be
   * mixed with others need that, since those are not written in these formats.
   */
  public Relation unformatted() {
    Projection all = Projection.all(columns().all());
    if (all.columns().stream().noneMatch(Column::isFormatted)) {
      return this;
    }
    return of(
        divvy,
        plan()
            .then(
                Step.unseen(
                    (partition, blocks, task) ->
                        all.<Block<RowRef>>map(blocks, task, batch -> batch))),
        Columns.of(all.columns().stream().map(Column::unformatted).toList()),
        scans,
        properties.moved());
  }

  /** The verb stays last, so that its files are in the order. */
  public Relation orderedBy(OrderSpec next) {
    Relation from = order == null ? this : settled();
    return new Relation(
        divvy, from.rows, from.stored, from.selection, next, verb, scans, from.properties);
  }

  /** The rows, for the operations and actions of the core. */
  public Partitioned<RowRef> partitioned() {
    return Internals.from(divvy, plan());
  }

  /** With another verb in the place of its last. */
  public Relation withVerb(Verb other) {
    return new Relation(divvy, rows, stored, selection, order, other, scans, properties);
  }

  /** The same rows, whose last verb is a repartition that takes its count from their size. */
  public Relation repartitionedTo(Goal goal) {
    Verb.Repartition last = (Verb.Repartition) requireNonNull(verb);
    Plan<RowRef> before =
        new Relation(divvy, rows, stored, selection, order, null, scans, properties).plan();
    Plan<RowRef> moved =
        Verbs.measured(
            before,
            last.origin(),
            OptionalInt.empty(),
            true,
            (sizes, job) -> {
              long total = goal.unit() == Goal.Unit.ROWS ? sizes.totalRows() : sizes.totalBytes();
              Verb sized = last.into(Layout.checkCount(Math.max(0, total - 1) / goal.amount() + 1));
              return (order == null ? sized : sized.keepingOrder()).apply(sizes.held());
            });
    return of(divvy, moved, columns(), scans, properties.moved());
  }

  public Relation then(Verb next) {
    Relation from = verb == null ? this : settled();
    return new Relation(
        divvy, from.rows, from.stored, from.selection, from.order, next, scans, from.properties);
  }

  /**
   * The same rows with the columns that the first of them suggest, where that saves a pass. A job
   * on them may throw {@link WrongGuessException}.
   *
   * @throws BadInputException if the selection names a column that the first rows lack
   */
  public Optional<Relation> withGuessedTypes() {
    return (properties.followsFiles() ? scans.get(0).guessTypes() : Optional.<TypeGuess>empty())
        .map(all -> selection == null ? all : all.keeping(selection.of().apply(all.columns())))
        .map(
            guess ->
                new Relation(
                    divvy,
                    rows.then(
                        Step.pure(
                            Origin.of("read").part("convert"),
                            (partition, blocks, task) -> task.mapAhead(blocks, guess::convert))),
                    Columns.of(guess.columns()),
                    null,
                    order,
                    verb,
                    scans,
                    properties));
  }

  /**
   * The same rows in the parts that no file can mix, if they are one table all the same. Otherwise
   * just these.
   */
  public List<Relation> storedApart() {
    TableScan scan =
        properties.keepsColumns() && properties.followsFiles() && order == null && feed().isEmpty()
            ? scans.get(0)
            : null;
    FormatReader.Apart apart =
        scan == null
            ? null
            : scan.metadata()
                .map(FormatReader.Metadata::filesToKeepApart)
                .filter(FormatReader.Apart::isOneTable)
                .orElse(null);
    return scan == null || apart == null
        ? List.of(this)
        : apart.sets().stream()
            .map(
                files ->
                    scan(
                        divvy,
                        scan.source().where(Set.copyOf(files)::contains),
                        scan.options(),
                        Long.MAX_VALUE))
            .map(part -> verb == null ? part : part.then(verb))
            .toList();
  }

  /** Null unless there is exactly one. */
  public @Nullable TableScan onlyScan() {
    return scans.size() == 1 ? scans.get(0) : null;
  }

  /** With the scans whose rows came by way of Java objects, which only the plan knows. */
  public Set<TableScan> allScans() {
    Set<TableScan> found = new LinkedHashSet<>(scans);
    readers(TableScan.Reader.class).forEach(reader -> found.add(reader.scan()));
    List.copyOf(found).forEach(scan -> scan.feed().ifPresent(fed -> found.addAll(fed.allScans())));
    return found;
  }

  /** The scans of the user's own files. What programs have printed stands for what they read. */
  public List<TableScan> inputs() {
    return scans.stream()
        .flatMap(scan -> scan.feed().map(TableScan.Feed::inputs).orElse(List.of(scan)).stream())
        .toList();
  }

  /** What the programs were given that have printed the first rows, if any have. */
  public Optional<TableScan.Feed> feed() {
    return scans.stream().findFirst().flatMap(TableScan::feed);
  }

  /** The same rows. If programs have printed none, they lose the columns that were assumed. */
  public Relation withoutAssumedColumns() {
    return properties.keepsRows() && feed().filter(TableScan.Feed::printedNothing).isPresent()
        ? of(divvy, scans.get(0), Long.MAX_VALUE)
        : this;
  }

  /** Tells a job what earlier passes have noted of files that it may not read again. */
  public void noteSurveys(Job job) {
    allScans().forEach(scan -> scan.rows().surveyNotes().forEach(job::note));
  }

  /** All files that are read, those of a {@code textFile} too. */
  public List<Listing> listings() {
    Set<Listing> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Stream.concat(
            scans.stream().map(scan -> scan.source().listing()),
            readers(FileSource.class).stream().map(FileSource::listing))
        .filter(seen::add)
        .toList();
  }

  private <R> List<R> readers(Class<R> type) {
    List<R> found = new ArrayList<>();
    Set<Plan<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Plan<?>> open = new ArrayDeque<>(List.of(rows));
    while (!open.isEmpty()) {
      Plan<?> plan = open.remove();
      if (plan instanceof Plan.Source<?> source && type.isInstance(source.reader())) {
        found.add(type.cast(source.reader()));
      }
      plan.parents().stream().filter(seen::add).forEach(open::add);
    }
    return found;
  }
}
