package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.ReadAs;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.NotReplaceable;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline that every write goes through: partition, order, size, write, check and commit. A
 * new output and a compaction differ only in the rows that they give it, and in their {@link
 * Transaction}.
 */
final class Rewrite {
  /** What a write reports if it leaves the files as they are. */
  static final WriteReport.Choice UNCHANGED =
      new WriteReport.Choice(Strategy.KEEP, "no file needs rewriting");

  /** A compressed file of this size is mostly decompressed by the time that its turn comes. */
  private static final long MAX_READ_AHEAD = 512 << 10;

  /**
   * The files whose place the new ones take.
   *
   * @param othersStay whether the table keeps its header or schema without them
   * @param isGain whether files of some layout would be better than these
   * @param areFine whether they need rewriting only if their rows are not in the order that is
   *     wanted
   */
  record Replaced(
      List<DataFile> files, boolean othersStay, Predicate<FileLayout> isGain, boolean areFine) {
    static final Replaced NOTHING = new Replaced(List.of(), false, layout -> true, false);

    /** Where rows go that are not given another. */
    PartitionValues partition() {
      return files.isEmpty() ? PartitionValues.NONE : files.get(0).partition();
    }
  }

  private final Relation rows;
  private final WriteSpec spec;
  private final Destination destination;
  private final Transaction transaction;
  private final Origin origin = Origin.of("write");

  private final Set<String> inNanos;

  /** Takes the names of the columns whose times need nanoseconds. */
  Rewrite(
      Relation rows,
      WriteSpec spec,
      Destination destination,
      Transaction transaction,
      Set<String> inNanos) {
    this.inNanos = inNanos;
    this.rows = rows;
    this.spec = spec;
    this.destination = destination;
    this.transaction = transaction;
  }

  static @Nullable Ordering orderingOf(Relation rows, OutputKeys keys, WriteSpec spec) {
    return rows.order() == null
            || (rows.columns().among(List.of()).isEmpty() && rows.columns().all().isEmpty())
        ? null
        : OrderedWrite.resolve(rows.order(), rows, keys, spec.zone());
  }

  /** Only files that stay in their table are read as that declares its columns. */
  static Destination destinationOf(
      Relation rows, String name, @Nullable FileFormat asked, WriteSpec spec) {
    TableScan input = rows.scans().isEmpty() ? null : rows.scans().get(0);
    return Destination.of(
        name,
        asked,
        spec,
        input == null
            ? null
            : new Suffix(
                spec.inPlace() ? input.format() : FileFormats.named(input.format().toString()),
                input.suffix().data(),
                input.reader().compression()));
  }

  WriteReport run(Replaced replaced) {
    try (RejectsFiles rejects = new RejectsFiles(rows, spec, destination)) {
      OutputKeys keys = new OutputKeys(rows, spec, destination);
      Ordering ordering = orderingOf(rows, keys, spec);
      requireFeasible();
      rejects.screenFor(keys, ordering, spec.emptyAsNull());
      FormatWriter writer = writerOf(keys::fileColumns, !keys.isFlat(), ordering);
      try (Job job = rows.runner().startJob(spec.inPlace() ? "rebalance in place" : "write")) {
        keys.key.keys().forEach(key -> ReadAs.of(key).ifPresent(job::note));
        PartitionedWrite write =
            new PartitionedWrite(rows, spec, keys, verbFor(keys), writer, origin, job);
        OrderedWrite ordered = ordering == null ? null : new OrderedWrite(write, ordering);
        if (replaced.areFine() && (ordered == null || ordered.isInOrder())) {
          if (ordered == null) {
            job.run("count", rows.base(), Action.count());
          }
          return unchanged(job, keys);
        }
        Predicate<FileLayout> isGain =
            ordered == null || (spec.inPlace() && ordered.isInOrder())
                ? replaced.isGain()
                : layout -> true;
        Map<Placement, FileLayout> layouts = layOut(write, ordered, replaced.partition());
        FileStager stager = new FileStager(job, writer, transaction, spec.dryRun());
        if (!layouts.values().stream().allMatch(isGain)) {
          return unchanged(job, keys);
        }
        Map<Placement, List<NewFile>> added = stager.write(layouts, this::requireRoom);
        if (!layouts.values().stream().allMatch(isGain)) {
          added.values().forEach(stager::discard);
          return unchanged(job, keys);
        }

        rejects.requireWithinLimit(job);
        Transaction.Change change =
            new Transaction.Change(
                replaced.files(), added, keys.partitioning(), destination.suffix());
        boolean othersStay = transaction.prepare(change, writer) || replaced.othersStay();
        if (added.isEmpty() && !othersStay) {
          // A table keeps a file for its header or its schema.
          FormatWriter whole = keys.isFlat() ? writer : writerOf(rows.columns()::all, false, null);
          Placement place = keys.placeOfEmptyFile(replaced.partition());
          added.put(
              place,
              List.of(new FileStager(job, whole, transaction, spec.dryRun()).writeEmpty(place)));
        } else if (transaction.replacesData()) {
          stager.readBack(change.files());
        }
        if (transaction.needsStatistics()) {
          stager.addStatistics(added);
        }
        writer.findings().forEach(job::note);
        InputReport input = review(job, keys, change.files());
        check(input, change.files());
        Pruning pruning =
            Pruning.measure(
                ordered, rows, destination.suffix().format(), stager.asInput(change.files()), job);
        OptionalLong replacedRows = transaction.countReplaced(job);
        rejects.commit(); // First, so that a failure between the two loses no record.
        List<FileSummary> written =
            FileStager.summarize(change.files(), transaction.commit(change));
        List<Finding> findings = new ArrayList<>(input.findings());
        findings.addAll(spec.inPlace() ? List.of() : transaction.findings());
        return new WriteReport(
            choiceOf(keys, ordered, layouts.values()),
            input.with(findings, pruning.before()),
            format(),
            written,
            keys.regroups() || (ordered != null && ordered.movesRows())
                ? rowsOf(change.files())
                : job.shuffledRows(),
            replacedRows,
            pruning.afterIn(written));
      }
    }
  }

  private void requireFeasible() {
    if (spec.inPlace() && rows.scans().get(0).types().changesStoredTypes()) {
      throw new BadInputException(
          "InPlace.rebalance changes no column's type; write a copy with Table.write");
    } else if (!spec.shares().isEmpty()
        && rows.verb() instanceof Verb.Repartition by
        && !by.by().picks().isEmpty()) {
      throw new BadInputException(
          "TableWriter.split divides rows and not keys, so the rows of one key would be on several sides; leave out either the split or the key");
    } else if (destination.suffix().format().traits().storesTypes()
        && rows.scans().stream().anyMatch(scan -> scan.format().traits().namesColumnsInRows())) {
      ColumnNames.requireDistinctInAnyCase(rows.columns().all());
    }
  }

  private List<Column> withUnits(List<Column> columns) {
    return columns.stream()
        .map(column -> inNanos.contains(column.name()) ? column.inNanos() : column)
        .toList();
  }

  private FormatWriter writerOf(
      Supplier<List<Column>> columns, boolean separatesKeys, @Nullable Ordering ordering) {
    List<FormatReader> inputs = rows.scans().stream().map(TableScan::reader).toList();
    Suffix suffix = destination.suffix();
    if (!suffix.format().traits().isDelimited() && !inputs.isEmpty()) {
      inputs.get(0).requireTextNames();
    }
    List<SortColumn> order =
        ordering == null || ordering.terms().isEmpty() ? null : ordering.declared();
    return suffix
        .format()
        .writer(
            new FileFormat.WriteRequest(
                () -> withUnits(columns.get()),
                suffix.compression(),
                inputs,
                rows.isAsRead(),
                separatesKeys,
                order,
                spec));
  }

  /** The table's last verb as it applies inside each folder, or one that suits the output. */
  private @Nullable Verb verbFor(OutputKeys keys) {
    boolean isRearranged = keys.regroups() || rows.order() != null;
    boolean isOneEach = spec.names() != null && !spec.names().isNumbered();
    Verb verb =
        rows.verb() != null
            ? keys.inside(rows.verb())
            : destination.isOneFile() || isOneEach
                ? new Verb.Coalesce(origin, 1)
                : isRearranged ? Verb.Rebalance.byDefault(origin) : null;
    return verb != null && rows.order() != null ? verb.keepingOrder() : verb;
  }

  /**
   * Finds the rows of each partition and share, in the order of their names, and divides them among
   * files.
   */
  private Map<Placement, FileLayout> layOut(
      PartitionedWrite write, @Nullable OrderedWrite ordered, PartitionValues otherwise) {
    StagingArea outputs = transaction.outputs();
    boolean canFillGaps =
        rows.runner().runsHere() && (outputs == null || outputs.folder().isLocal());
    Map<PartitionValues, Plan<RowRef>> partitions =
        ordered != null ? ordered.partitions() : write.partitions(canFillGaps);
    // Two keys may spell one path, so this is a list. Their clash is refused below.
    List<PartitionValues> inOrder =
        partitions.keySet().stream()
            .map(
                key ->
                    Map.entry(
                        write.keys().namesFiles()
                            ? write.keys().place("", key).path(0)
                            : spec.inPlace() ? JsonValues.toJson(key.values()) : key.path(),
                        key))
            .sorted(Map.Entry.comparingByKey(Names.NATURAL))
            .map(Map.Entry::getValue)
            .toList();

    LayoutPlanner planner =
        new LayoutPlanner(write.verb(), needsNoMeasuring(), write.writer(), origin, write.job());
    Map<Placement, Plan<RowRef>> places = new LinkedHashMap<>();
    Iterator<Map<String, Plan<RowRef>>> split =
        planner
            .split(
                inOrder.stream().map(key -> requireNonNull(partitions.get(key))).toList(),
                spec.shares())
            .iterator();
    for (PartitionValues key : inOrder) {
      split
          .next()
          .forEach(
              (share, plan) -> {
                Placement place =
                    write.keys().place(share, write.keys().isFlat() ? otherwise : key);
                if (places.put(place, plan) != null) {
                  throw place.clash(0);
                }
              });
    }
    Iterator<FileLayout> planned = planner.layOut(List.copyOf(places.values())).iterator();
    Map<Placement, FileLayout> layouts = new LinkedHashMap<>();
    places.keySet().forEach(place -> layouts.put(place, planned.next()));
    return layouts;
  }

  /**
   * One file needs no sizes. But only measuring runs the user's functions, or decompresses large
   * files, on every core.
   */
  private boolean needsNoMeasuring() {
    return !spec.inPlace()
        && rows.isAsRead()
        && rows.runner().runsHere()
        && destination.kind() != Destination.Kind.STANDARD_OUTPUT
        && rows.scans().get(0).files().stream()
            .allMatch(file -> file.size() <= MAX_READ_AHEAD || !Suffix.isCompressed(file));
  }

  private void requireRoom(Placement place, int files) {
    requireRoom(destination, files);
    if (files > 1 && !place.name().contains(Placement.NUMBER)) {
      throw place.clash(1);
    }
  }

  static void requireRoom(Destination destination, int files) {
    if (files > 1 && destination.isOneFile()) {
      throw new BadInputException(
          destination.name()
              + " is one file, but "
              + Amounts.number(files)
              + " are wanted; name a folder as the output, or ask for one");
    }
  }

  /** Gives the job what the user should know of this write, and refuses what reading has shown. */
  private InputReport review(Job job, OutputKeys keys, List<NewFile> written) {
    rows.allScans().forEach(scan -> scan.reader().requireJoinable(job));
    if (spec.inPlace()) {
      refuseWhatWouldBeLost(job);
    }
    rows.allScans().stream()
        .filter(scan -> !rows.scans().contains(scan))
        .flatMap(scan -> scan.rejects().stream())
        .forEach(rejects -> rejects.finding(!spec.dryRun()).ifPresent(job::note));
    if (rows.verb() instanceof Verb.Coalesce coalesce
        && keys.isFlat()
        && rows.order() == null
        && spec.shares().isEmpty()) {
      Advisor.ofCoalesced(
              coalesce.origin(),
              written.stream().mapToLong(NewFile::rows).toArray(),
              coalesce.partitions())
          .ifPresent(job::note);
    }
    InputReport input = InputReport.conclude(rows.scans(), job, format(), !spec.dryRun());
    if (rows.verb() != null || rows.order() != null || keys.regroups()) {
      job.markInputFixed();
    }
    return input;
  }

  private static void refuseWhatWouldBeLost(Job job) {
    for (NotReplaceable file : job.notes(NotReplaceable.class)) {
      throw new BadFileException(
          BadFileException.Kind.BAD_RECORD,
          file.file(),
          file.file()
              + " "
              + file.reason()
              + ", so InPlace.rebalance would change its form; write a copy with Table.write");
    }

    for (Finding finding : job.notes(Finding.class)) {
      if (finding.kind() == Finding.Kind.SKIPPED_LINES) {
        throw new BadInputException(
            finding.message()
                + "; in place that would be lost, so remove it or write a copy with Table.write");
      }
    }
  }

  /** Makes sure that no row went missing, and that the input is still what was read. */
  private void check(InputReport input, List<NewFile> written) {
    // A transaction checks the files that it removes by itself, at the last moment.
    if (!spec.inPlace()) {
      rows.scans().forEach(TableScan::requireUnchanged);
    }
    if (rows.keepsRows()) {
      FileStager.requireEqual(input.rows(), rowsOf(written));
    }
  }

  private WriteReport unchanged(Job job, OutputKeys keys) {
    InputReport input = review(job, keys, List.of());
    return new WriteReport(
        UNCHANGED, input, format(), input.files(), 0, OptionalLong.of(0), List.of());
  }

  private WriteReport.Choice choiceOf(
      OutputKeys keys, @Nullable OrderedWrite ordered, Collection<FileLayout> layouts) {
    String folders = Amounts.count(layouts.size(), keys.namesFiles() ? "group" : "folder");
    if (keys.regroups()) {
      return new WriteReport.Choice(
          Strategy.SHUFFLE,
          "rows were sorted into "
              + folders
              + " by "
              + ColumnNames.list(keys.names())
              + (ordered == null ? "" : ", and inside each " + rows.order()));
    } else if (ordered != null && ordered.movesRows()) {
      return new WriteReport.Choice(
          Strategy.SHUFFLE,
          "rows were "
              + rows.order()
              + (layouts.stream().anyMatch(layout -> layout.strategy() == Strategy.SHUFFLE)
                  ? " inside each file; " + layouts.iterator().next().reason()
                  : ""));
    }
    return layouts.isEmpty()
        ? UNCHANGED
        : WriteReport.Choice.of(
            layouts.stream()
                .map(layout -> new WriteReport.Choice(layout.strategy(), layout.reason()))
                .toList());
  }

  private String format() {
    return destination.suffix().format().toString();
  }

  private static long rowsOf(List<NewFile> files) {
    return files.stream().mapToLong(NewFile::rows).sum();
  }
}
