package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.table.internal.choose.Dropped;
import dev.divvy.table.internal.compute.ReadAs;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.LookupEstimator;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link WritePlan} as one job, whatever its mode is and however many groups it has:
 *
 * <ol>
 *   <li>A {@link Partitioner} finds each group's folders, and puts their rows in order.
 *   <li>The {@link FilePlanner} divides the rows of all folders among files.
 *   <li>The {@link FileStager} writes them.
 *   <li>The rows are counted, and files that replace data are read back.
 *   <li>Each group's files are added to the {@link Transaction}, which the caller commits.
 * </ol>
 *
 * After a failure, the caller rolls the transaction back or closes it.
 */
final class WriteExecutor {
  /** One group on its way through the steps. */
  private static final class GroupRun {
    final WritePlan.Group group;
    final FormatWriter writer;
    final Map<String, Partitioner> partitioners;
    final List<FileStager.Output> outputs = new ArrayList<>();

    /** Whether the files that it would replace have turned out to be good enough. */
    boolean stays;

    List<Dropped> dropped = List.of();

    /** The files that it has written, by their places. */
    final Map<Placement, List<NewFile>> added = new LinkedHashMap<>();

    GroupRun(WritePlan.Group group, WriteSpec spec, Job job) {
      this.group = group;
      this.writer = group.writer(spec);
      this.partitioners = Partitioner.ofShares(group, spec, writer, job);
    }

    boolean movesRows() {
      return partitioners.values().stream().anyMatch(Partitioner::movesRows);
    }

    long droppedRows() {
      return dropped.stream().mapToLong(Dropped::rows).sum();
    }

    List<NewFile> files() {
      return added.values().stream().flatMap(List::stream).toList();
    }

    long rows() {
      return files().stream().mapToLong(NewFile::rows).sum();
    }

    /** Drops its new files if those that they would replace are no worse, as far as is known. */
    void dropIfNoGain(FileStager stager) {
      List<FilePlan> planned = outputs.stream().map(output -> output.plan).toList();
      boolean isInOrder = partitioners.values().stream().allMatch(Partitioner::isInOrder);
      if (group.replaced() != null
          && droppedRows() == 0
          && group.replaced().stay(isInOrder, planned)) {
        outputs.forEach(stager::discard);
        outputs.clear();
        stays = true;
      }
    }

    Choice choice() {
      Partitioning keys = group.partitioning();
      WritePlan.Replaced replaced = group.replaced();
      List<Choice> folders = outputs.stream().map(output -> output.plan.choice()).toList();
      if (stays) {
        return Choice.UNCHANGED;
      } else if (replaced != null && rows() == 0) {
        return new Choice(Strategy.MERGE, "files with no rows were dropped");
      } else if (keys.regroups()) {
        return new Choice(
            Strategy.SHUFFLE,
            "rows were sorted into "
                + Amounts.count(folders.size(), keys.namesFiles() ? "group" : "folder")
                + " by "
                + ColumnNames.list(keys.names())
                + (group.order() == null ? "" : ", and inside each " + group.rows().order()));
      } else if (movesRows()) {
        boolean packsKeys =
            folders.stream().anyMatch(files -> files.strategy() == Strategy.SHUFFLE);
        return new Choice(
            Strategy.SHUFFLE,
            "rows were "
                + group.rows().order()
                + (packsKeys ? " inside each file; " + folders.get(0).reason() : ""));
      }
      Choice sized = Choice.of(folders);
      if (sized.strategy() == Strategy.KEEP && replaced != null && droppedRows() > 0) {
        return new Choice(Strategy.KEEP, "only the duplicates go");
      }
      return sized.strategy() == Strategy.KEEP && replaced != null && replaced.gain() != null
          ? new Choice(Strategy.KEEP, replaced.gain())
          : sized;
    }
  }

  private final WritePlan plan;
  private final WriteSpec spec;
  private final Transaction transaction;
  private final Job job;
  private final FileStager stager;
  private final List<GroupRun> runs = new ArrayList<>();

  private WriteExecutor(WritePlan plan, Transaction transaction, Job job) {
    this.plan = plan;
    this.spec = plan.spec();
    this.transaction = transaction;
    this.job = job;
    this.stager = new FileStager(job, transaction, spec.dryRun());
  }

  /** Adds to a report, unless it fails. Returns what has become of each group. */
  static List<WriteReport.Outcome> run(
      WritePlan plan, Transaction transaction, WriteReport report) {
    try (RejectsFiles rejects = new RejectsFiles(plan);
        Job job = plan.groups().get(0).rows().runner().startJob(plan.jobName())) {
      WriteExecutor executor = new WriteExecutor(plan, transaction, job);
      executor.planFiles();
      plan.groups().forEach(group -> group.rows().noteSurveys(job));
      InputChecks.run(plan, job); // Measuring has read most inputs, so few are written in vain.
      executor.writeFiles();
      rejects.requireWithinLimit(job);
      InputReport input = executor.conclude();
      List<WriteReport.Outcome> outcomes = executor.addToTransaction(input);
      report.replacedRows = transaction.prepare(executor.runs.get(0).writer, job);
      transaction.displaced().ifPresent(old -> report.replacedRows = executor.count(old));
      rejects.commit(); // Before the rows, so that a failure between the two loses no record.
      report.add(plan, input, outcomes, job.report());
      return outcomes;
    }
  }

  /** The rows that an overwrite takes out of a table. Files that are damaged may go as well. */
  private OptionalLong count(TableSource old) {
    Relation like = plan.groups().get(0).rows();
    try (Job counting = like.runner().startJob("count the old rows").withoutAdvice()) {
      Plan<RowRef> rows =
          Relation.scan(like.divvy(), old, ReadSpec.plain(null), Long.MAX_VALUE).base();
      return OptionalLong.of(
          counting.run("count", rows, Action.count()).stream().mapToLong(Long::longValue).sum());
    } catch (BadInputException | UncheckedIOException e) {
      return OptionalLong.empty();
    }
  }

  private void planFiles() {
    FilePlanner planner = new FilePlanner(job);
    List<FilePlanner.Folder> folders = new ArrayList<>();
    List<GroupRun> owners = new ArrayList<>();
    List<Plan<RowRef>> unread = new ArrayList<>();
    plan.groups().forEach(group -> runs.add(new GroupRun(group, spec, job)));
    if (spec.inPlace()) {
      // Files may stay only if they lose no row, and rows are chosen when their plan is settled.
      plan.groups().forEach(group -> job.partitions(group.rows().base()));
      findDropped();
    }
    for (GroupRun run : runs) {
      WritePlan.Group group = run.group;
      group.partitioning().key().keys().forEach(key -> ReadAs.of(key).ifPresent(job::note));
      run.partitioners.values().forEach(Partitioner::sample);
      run.dropIfNoGain(stager);
      if (!run.stays) {
        run.partitioners.forEach(
            (share, partitioner) -> folders.addAll(foldersOf(run, share, partitioner, planner)));
        owners.addAll(Collections.nCopies(folders.size() - owners.size(), run));
      } else if (group.order() == null) {
        unread.add(group.rows().base());
      }
    }
    List<FilePlan> planned = planner.plan(folders);
    for (int i = 0; i < planned.size(); i++) {
      owners.get(i).outputs.add(new FileStager.Output(folders.get(i), planned.get(i)));
    }
    // The report counts the rows of the files that stay, too.
    if (!unread.isEmpty()) {
      job.run("count", Plan.concat(unread), Action.count());
    }
  }

  /** Where there are several groups, each has a scan of its own. */
  private void findDropped() {
    List<Dropped> all = job.notes(Dropped.class);
    Map<@Nullable TableScan, List<Dropped>> byScan = new HashMap<>();
    all.forEach(note -> byScan.computeIfAbsent(note.scan(), first -> new ArrayList<>()).add(note));
    for (GroupRun run : runs) {
      run.dropped =
          runs.size() == 1 ? all : byScan.getOrDefault(run.group.rows().onlyScan(), List.of());
    }
  }

  /**
   * The rows of each share of each folder. Takes the share that their keys have decided, if any.
   */
  private Collection<FilePlanner.Folder> foldersOf(
      GroupRun run, String ofKeys, Partitioner partitioner, FilePlanner planner) {
    Step<RowRef, RowRef> conversion =
        !partitioner.converts() && run.writer instanceof FormatWriter.Copying copying
            ? Step.pure(
                Origin.of("write").part("encode"),
                (partition, blocks, task) -> copying.encode(blocks, task))
            : null;
    Map<PartitionValues, Plan<RowRef>> folders = partitioner.folders();
    Iterator<Map<String, Plan<RowRef>>> split =
        planner.split(List.copyOf(folders.values()), spec.split()).iterator();
    Map<Placement, FilePlanner.Folder> places = new LinkedHashMap<>();
    for (PartitionValues key : folders.keySet()) {
      for (Map.Entry<String, Plan<RowRef>> share : split.next().entrySet()) {
        Placement place = run.group.partitioning().place(ofKeys + share.getKey(), key);
        if (places.containsKey(place)) {
          throw place.clash(0);
        }
        places.put(
            place,
            new FilePlanner.Folder(run.group, run.writer, place, share.getValue(), conversion));
      }
    }
    return places.values();
  }

  private void writeFiles() {
    runs.forEach(run -> run.dropIfNoGain(stager));
    stager.write(outputs());
    // Only the real files show the sizes of compressed rows.
    runs.forEach(run -> run.dropIfNoGain(stager));
    if (transaction.replacesData()) {
      stager.readBack(outputs());
    }

    for (GroupRun run : runs) {
      run.outputs.stream()
          .filter(output -> !output.files.isEmpty())
          .forEach(output -> run.added.put(output.folder.place(), output.files));
      if (!run.stays && run.added.isEmpty()) {
        keepSchema(run);
      }
    }
  }

  private List<FileStager.Output> outputs() {
    return runs.stream().flatMap(run -> run.outputs.stream()).toList();
  }

  /**
   * A dataset without rows gets a file for its header or its schema, unless it keeps that anyway.
   */
  private void keepSchema(GroupRun run) {
    WritePlan.Group group = run.group;
    Partitioning keys = group.partitioning();
    if (!(group.replaced() != null && group.replaced().othersStay())
        && !transaction.keepsSchema(keys.toSpec())) {
      Placement place = keys.placeOfEmptyFile(group.partition());
      FormatWriter writer = keys.isFlat() ? run.writer : group.writerWithKeys(spec);
      run.added.put(place, List.of(stager.writeEmpty(writer, place, group.removed())));
    }
  }

  /** Refuses what reading has shown, and judges the input. */
  private InputReport conclude() {
    InputChecks.run(plan, job);
    runs.forEach(this::noteFindings);
    InputReport input =
        InputReport.conclude(
            runs.stream().flatMap(run -> run.group.rows().inputs().stream()).toList(),
            job,
            plan.groups().get(0).destination().suffix().format().toString(),
            !spec.dryRun());
    if (plan.groups().stream().anyMatch(WritePlan.Group::dividesAnew)) {
      job.markInputFixed();
    }
    return input;
  }

  private void noteFindings(GroupRun run) {
    Relation rows = run.group.rows();
    if (rows.feed().isPresent()) {
      job.markResultsUneven();
    }
    if (!run.stays && run.writer instanceof FormatWriter.Copying copying) {
      copying.findings().forEach(job::note);
    }
    for (TableScan scan : rows.allScans()) {
      if (!rows.scans().contains(scan)) {
        scan.rejects().flatMap(rejects -> rejects.finding(!spec.dryRun())).ifPresent(job::note);
      }
    }
    if (rows.verb() instanceof Verb.Coalesce coalesce
        && run.group.partitioning().isFlat()
        && rows.order() == null
        && spec.shares().isEmpty()) {
      Advisor.ofCoalesced(
              coalesce.origin(),
              run.files().stream().mapToLong(NewFile::rows).toArray(),
              coalesce.partitions())
          .ifPresent(job::note);
    }
  }

  /** Makes sure that no row of a group went missing, and adds its files. */
  private List<WriteReport.Outcome> addToTransaction(InputReport input) {
    Iterator<FileSummary> files = input.files().iterator();
    findDropped();
    long digests = job.notes(Dropped.class).stream().mapToLong(Dropped::shuffled).sum();
    long shuffled = runs.stream().anyMatch(GroupRun::movesRows) ? 0 : job.shuffledRows() - digests;
    List<WriteReport.Outcome> outcomes = new ArrayList<>();
    for (GroupRun run : runs) {
      Relation rows = run.group.rows();
      List<FileSummary> read =
          Iterators.take(files, rows.inputs().stream().mapToInt(scan -> scan.files().size()).sum());
      // A transaction checks the files that it removes by itself, at the last moment.
      if (run.group.replaced() == null) {
        rows.scans().forEach(TableScan::requireUnchanged);
      }
      if (rows.properties().keepsRows() && !run.stays) {
        FileStager.requireEqual(
            rows.feed().isPresent()
                ? printedRows(run)
                : read.stream().mapToLong(FileSummary::rows).sum() - run.droppedRows(),
            run.rows());
      }
      outcomes.add(
          outcomeOf(run, read, run.movesRows() ? run.rows() : outcomes.isEmpty() ? shuffled : 0));
    }
    return outcomes;
  }

  /** The rows that programs have printed, without those that were dropped afterwards. */
  private long printedRows(GroupRun run) {
    TableScan printed = run.group.rows().scans().get(0);
    return Arrays.stream(InputReport.rowsOfEach(printed, job)).sum()
        - run.dropped.stream()
            .filter(note -> printed.equals(note.scan()))
            .mapToLong(Dropped::rows)
            .sum();
  }

  /** Only files with statistics can be skipped, so other formats and dry runs have no look-ups. */
  private WriteReport.Outcome outcomeOf(GroupRun run, List<FileSummary> read, long shuffled) {
    FileFormat format = run.group.destination().suffix().format();
    List<LookupEstimator> probes = run.partitioners.values().iterator().next().probes();
    List<InputFile> staged =
        probes.isEmpty() || !(format instanceof FileFormat.Statistics)
            ? List.of()
            : stager.asInput(run.files());
    List<FileSummary> written = run.stays ? read : add(run);
    if (staged.isEmpty()) {
      return new WriteReport.Outcome(
          run.choice(), read, written, shuffled, run.dropped, List.of(), List.of());
    }
    TableScan input =
        run.group.rows().properties().followsFiles() && run.group.rows().feed().isEmpty()
            ? run.group.rows().onlyScan()
            : null;
    List<String> names = written.stream().map(FileSummary::path).toList();
    return new WriteReport.Outcome(
        run.choice(),
        read,
        written,
        shuffled,
        run.dropped,
        input == null
            ? List.of()
            : LookupEstimator.lookUp(probes, input.format(), input.files(), job),
        LookupEstimator.lookUp(probes, format, staged, job).stream()
            .map(lookup -> lookup.named(names))
            .toList());
  }

  private List<FileSummary> add(GroupRun run) {
    WritePlan.Group group = run.group;
    Transaction.Change change =
        new Transaction.Change(
            group.removed(),
            run.added,
            group.partitioning().toSpec(),
            group.destination().suffix(),
            group.hasDefaultOrder(spec),
            run.droppedRows() > 0);
    Iterator<String> names = transaction.add(change).iterator();
    return change.files().stream()
        .map(file -> new FileSummary(names.next(), file.rows(), file.bytes()))
        .toList();
  }
}
