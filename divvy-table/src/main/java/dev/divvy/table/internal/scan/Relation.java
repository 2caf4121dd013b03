package dev.divvy.table.internal.scan;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.FileSource;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Step;
import dev.divvy.table.internal.sort.ExternalSort;
import dev.divvy.table.internal.sort.Order;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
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
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows as a plan, with all that is known of where they come from.
 *
 * @param base the rows before the last order and verb
 * @param order comes before the verb
 * @param scans every scan that the rows come from as rows of a table
 */
public record Relation(
    Divvy divvy,
    Plan<RowRef> base,
    @Nullable Order order,
    @Nullable Verb verb,
    Columns columns,
    List<TableScan> scans,
    Lineage lineage) {
  /** What has become of the scans' rows in {@code base}. */
  public enum Lineage {
    /** They are one scan's rows as they were read. */
    AS_READ,
    /** They are one scan's rows, each once, perhaps in another order and with other columns. */
    SAME_ROWS,
    /** Nothing is known, since a function has run or tables were joined. */
    UNKNOWN;

    private Lineage moved() {
      return this == AS_READ ? SAME_ROWS : this;
    }
  }

  public boolean isAsRead() {
    return lineage == Lineage.AS_READ;
  }

  /** Whether there are as many rows as were read. */
  public boolean keepsRows() {
    return lineage != Lineage.UNKNOWN;
  }

  /** Reads only as much as it takes to know the columns. */
  public static Relation scan(Divvy divvy, TableSource source, ReadSpec options, long splitSize) {
    TableScan scan = new TableScan(Internals.runner(divvy), source, options);
    return new Relation(
        divvy,
        scan.plan(Origin.of("read"), splitSize),
        null,
        null,
        scan.allColumns(),
        List.of(scan),
        options.sourceColumn() == null ? Lineage.AS_READ : Lineage.SAME_ROWS);
  }

  /** The same rows with other columns. */
  public Relation project(Origin origin, Projection projection) {
    return projection.keepsAll(columns.all().size())
        ? this
        : new Relation(
            divvy,
            projected(origin, projection),
            null,
            null,
            Columns.of(projection.columns()),
            scans,
            lineage.moved());
  }

  public Plan<RowRef> projected(Origin origin, Projection projection) {
    return plan()
        .then(Step.pure(origin, (partition, blocks, task) -> projection.apply(blocks, task)));
  }

  public Runner runner() {
    return Internals.runner(divvy);
  }

  public Plan<RowRef> plan() {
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
  public Ordering resolve(Order wanted, ZoneId zone) {
    return wanted.resolve(columns::among, new KeyTypes(scans, zone)::ascending, zone);
  }

  public KeyTypes keyTypes() {
    return new KeyTypes(scans, zone());
  }

  /**
   * The same rows, whose values no longer need the formats of their columns. Rows that are to be
   * mixed with others need that, since those are not written in these formats.
   */
  public Relation unformatted() {
    Projection all = Projection.all(columns.all());
    if (all.columns().stream().noneMatch(Column::isFormatted)) {
      return this;
    }
    return new Relation(
        divvy,
        plan()
            .then(
                Step.unseen(
                    (partition, blocks, task) ->
                        all.<Block<RowRef>>map(blocks, task, batch -> batch))),
        null,
        null,
        Columns.of(all.columns().stream().map(Column::unformatted).toList()),
        scans,
        lineage.moved());
  }

  /** The verb stays last, so that its files are in the order. */
  public Relation orderedBy(Order next) {
    Relation unordered =
        order == null
            ? this
            : new Relation(divvy, plan(), null, null, columns, scans, lineage.moved());
    return new Relation(divvy, unordered.base, next, verb, columns, scans, unordered.lineage);
  }

  /** The rows, for the operations and actions of the core. */
  public Partitioned<RowRef> rows() {
    return Internals.from(divvy, plan());
  }

  public Relation then(Verb next) {
    return verb == null
        ? new Relation(divvy, base, order, next, columns, scans, lineage)
        : new Relation(divvy, plan(), null, next, columns, scans, lineage.moved());
  }

  /**
   * The same rows with the columns that the first of them suggest, where that saves a pass. A job
   * on them may throw {@link WrongGuessException}.
   */
  public Optional<Relation> withGuessedTypes() {
    return (isAsRead() ? scans.get(0).guessTypes() : Optional.<TypeGuess>empty())
        .map(
            guess ->
                new Relation(
                    divvy,
                    base.then(
                        Step.pure(
                            Origin.of("read").part("convert"),
                            (partition, blocks, task) -> task.mapAhead(blocks, guess::convert))),
                    order,
                    verb,
                    Columns.of(guess.columns()),
                    scans,
                    lineage));
  }

  /**
   * The same rows in the parts that no file can mix, if they are one table all the same. Otherwise
   * just these.
   */
  public List<Relation> storedApart() {
    TableScan scan = isAsRead() && order == null ? scans.get(0) : null;
    FormatReader.Apart apart =
        scan == null
            ? null
            : scan.reader().filesToKeepApart().filter(FormatReader.Apart::isOneTable).orElse(null);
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
    return found;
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
    Deque<Plan<?>> open = new ArrayDeque<>(List.of(base));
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
