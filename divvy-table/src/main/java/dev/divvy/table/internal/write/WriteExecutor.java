package dev.divvy.table.internal.write;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.table.internal.compute.ReadAs;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
    final Partitioner partitioner;
    final List<FileStager.Output> outputs = new ArrayList<>();

    /** Whether the files that it would replace have turned out to be good enough. */
    boolean stays;

    GroupRun(WritePlan.Group group, FormatWriter writer, Partitioner partitioner) {
      this.group = group;
      this.writer = writer;
      this.partitioner = partitioner;
    }

    List<NewFile> files() {
      return outputs.stream().flatMap(output -> output.files.stream()).toList();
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

  /** Returns a report for each group. The first has the findings of all. */
  static List<WriteReport> run(WritePlan plan, Transaction transaction) {
    try (RejectsFiles rejects = new RejectsFiles(plan);
        Job job = plan.groups().get(0).rows().runner().startJob(plan.jobName())) {
      WriteExecutor executor = new WriteExecutor(plan, transaction, job);
      executor.planFiles();
      InputChecks.run(plan, job); // Measuring has read most inputs, so few are written in vain.
      executor.writeFiles();
      rejects.requireWithinLimit(job);
      List<WriteReport> reports = executor.addToTransaction(executor.check());
      rejects.commit(); // Before the rows, so that a failure between the two loses no record.
      return reports;
    }
  }

  private void planFiles() {
    FilePlanner planner = new FilePlanner(job);
    List<FilePlanner.Folder> folders = new ArrayList<>();
    List<Consumer<FilePlan>> receivers = new ArrayList<>();
    for (WritePlan.Group group : plan.groups()) {
      GroupRun run = start(group);
      Step<RowRef, RowRef> conversion =
          !run.partitioner.converts() && run.writer instanceof FormatWriter.Copying copying
              ? Step.pure(
                  Origin.of("write").part("encode"),
                  (partition, blocks, task) -> copying.encode(blocks, task))
              : null;
      (run.stays ? Map.<Placement, Plan<RowRef>>of() : placesOf(run, planner))
          .forEach(
              (place, rows) -> {
                folders.add(new FilePlanner.Folder(group, run.writer, rows, conversion));
                receivers.add(
                    files ->
                        run.outputs.add(new FileStager.Output(group, run.writer, place, files)));
              });
    }
    Iterator<FilePlan> planned = planner.plan(folders).iterator();
    receivers.forEach(receiver -> receiver.accept(planned.next()));
    // The report counts the rows of the files that stay, too.
    List<Plan<RowRef>> unread =
        runs.stream()
            .filter(run -> run.stays && run.group.order() == null)
            .map(run -> run.group.rows().base())
            .toList();
    if (!unread.isEmpty()) {
      job.run("count", Plan.concat(unread), Action.count());
    }
  }

  private GroupRun start(WritePlan.Group group) {
    Partitioning keys = group.partitioning();
    FormatWriter writer = writerOf(group, keys::fileColumns, !keys.isFlat(), group.order());
    GroupRun run = new GroupRun(group, writer, new Partitioner(group, spec, writer, job));
    runs.add(run);
    keys.key().keys().forEach(key -> ReadAs.of(key).ifPresent(job::note));
    run.partitioner.sample();
    run.stays =
        group.replaced() != null && group.replaced().hasGoodSizes() && run.partitioner.isInOrder();
    return run;
  }

  private FormatWriter writerOf(
      WritePlan.Group group,
      Supplier<List<Column>> columns,
      boolean separatesKeys,
      @Nullable Ordering ordering) {
    Relation rows = group.rows();
    List<FormatReader> inputs = rows.scans().stream().map(TableScan::reader).toList();
    Suffix suffix = group.destination().suffix();
    if (!suffix.format().traits().isDelimited() && !inputs.isEmpty()) {
      rows.scans().get(0).requireTextNames();
    }
    List<SortColumn> order =
        ordering == null || ordering.terms().isEmpty() ? null : ordering.declared();
    return suffix
        .format()
        .writer(
            new FileFormat.WriteRequest(
                columns,
                suffix.compression(),
                inputs,
                rows.properties().keepsColumns(),
                separatesKeys,
                order,
                spec));
  }

  /** The rows of each share of each folder. */
  private Map<Placement, Plan<RowRef>> placesOf(GroupRun run, FilePlanner planner) {
    Map<PartitionValues, Plan<RowRef>> folders = run.partitioner.folders();
    Iterator<Map<String, Plan<RowRef>>> split =
        planner.split(List.copyOf(folders.values()), spec.shares()).iterator();
    Map<Placement, Plan<RowRef>> places = new LinkedHashMap<>();
    for (PartitionValues key : folders.keySet()) {
      split
          .next()
          .forEach(
              (share, rows) -> {
                Placement place = run.group.partitioning().place(share, key);
                if (places.put(place, rows) != null) {
                  throw place.clash(0);
                }
              });
    }
    return places;
  }

  private void writeFiles() {
    dropWhatGainsNothing();
    stager.write(outputs());
    dropWhatGainsNothing(); // Only the real files show the sizes of compressed rows.
    if (transaction.replacesData()) {
      stager.readBack(outputs());
    }
    for (GroupRun run : runs) {
      WritePlan.Replaced replaced = run.group.replaced();
      if (!run.stays
          && run.files().isEmpty()
          && !(replaced != null && replaced.othersStay())
          && !transaction.keepsSchema(run.group.partitioning().toSpec())) {
        addEmptyFile(run);
      }
    }
    if (transaction.needsStatistics()) {
      stager.addStatistics(outputs());
    }
  }

  private List<FileStager.Output> outputs() {
    return runs.stream().flatMap(run -> run.outputs.stream()).toList();
  }

  private void dropWhatGainsNothing() {
    for (GroupRun run : runs) {
      WritePlan.Replaced replaced = run.group.replaced();
      if (replaced != null
          && run.partitioner.isInOrder()
          && !run.outputs.stream().allMatch(output -> replaced.isImprovedBy(output.plan))) {
        run.outputs.forEach(stager::discard);
        run.outputs.clear();
        run.stays = true;
      }
    }
  }

  /** A dataset without rows keeps a file for its header or its schema. */
  private void addEmptyFile(GroupRun run) {
    Partitioning keys = run.group.partitioning();
    FormatWriter writer =
        keys.isFlat()
            ? run.writer
            : writerOf(run.group, run.group.rows().columns()::all, false, null);
    FilePlan none = run.outputs.isEmpty() ? FilePlan.Fixed.NONE : run.outputs.remove(0).plan;
    FileStager.Output output =
        new FileStager.Output(
            run.group, writer, keys.placeOfEmptyFile(run.group.partition()), none);
    output.files = List.of(stager.writeEmpty(run.group, writer, output.place));
    run.outputs.add(0, output);
  }

  /**
   * Refuses what reading has shown, and makes sure that no row went missing. Returns each group's
   * input.
   */
  private List<InputReport> check() {
    InputChecks.run(plan, job);
    runs.forEach(this::noteFindings);
    InputReport all =
        InputReport.conclude(
            runs.stream().flatMap(run -> run.group.rows().scans().stream()).toList(),
            job,
            formatOf(runs.get(0)),
            !spec.dryRun());
    if (plan.groups().stream()
        .anyMatch(
            group ->
                group.rows().verb() != null
                    || group.rows().order() != null
                    || group.partitioning().regroups())) {
      job.markInputFixed();
    }
    Iterator<FileSummary> files = all.files().iterator();
    List<InputReport> inputs = new ArrayList<>();
    for (GroupRun run : runs) {
      Relation rows = run.group.rows();
      InputReport input =
          all.of(
              Iterators.take(
                  files, rows.scans().stream().mapToInt(scan -> scan.files().size()).sum()),
              inputs.isEmpty());
      // A transaction checks the files that it removes by itself, at the last moment.
      if (run.group.replaced() == null) {
        rows.scans().forEach(TableScan::requireUnchanged);
      }
      if (rows.properties().keepsRows() && !run.stays) {
        FileStager.requireEqual(input.rows(), rowsOf(run));
      }
      inputs.add(input);
    }
    return inputs;
  }

  private void noteFindings(GroupRun run) {
    Relation rows = run.group.rows();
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

  private List<WriteReport> addToTransaction(List<InputReport> inputs) {
    List<Pruning> lookups =
        runs.stream()
            .map(
                run ->
                    Pruning.measure(
                        run.partitioner.probes(), run.group, stager.asInput(run.files()), job))
            .toList();
    List<List<FileSummary>> written = runs.stream().map(this::add).toList();
    OptionalLong replacedRows = transaction.prepare(runs.get(0).writer, job);
    long shuffled =
        runs.stream().anyMatch(run -> run.partitioner.movesRows()) ? 0 : job.shuffledRows();
    List<WriteReport> reports = new ArrayList<>();
    for (GroupRun run : runs) {
      int i = reports.size();
      InputReport input = inputs.get(i);
      reports.add(
          new WriteReport(
              run.stays ? WriteReport.UNCHANGED : choiceOf(run, input),
              input.with(input.findings(), lookups.get(i).before()),
              formatOf(run),
              run.stays ? input.files() : written.get(i),
              run.partitioner.movesRows() ? rowsOf(run) : i == 0 ? shuffled : 0,
              replacedRows,
              lookups.get(i).afterIn(written.get(i)),
              i == 0 ? plan.toString() : ""));
    }
    return reports;
  }

  private List<FileSummary> add(GroupRun run) {
    if (run.stays) {
      return List.of();
    }
    Map<Placement, List<NewFile>> added = new LinkedHashMap<>();
    run.outputs.stream()
        .filter(output -> !output.files.isEmpty())
        .forEach(output -> added.put(output.place, output.files));
    WritePlan.Group group = run.group;
    boolean hasDefaultOrder = group.replaced() != null && group.replaced().hasDefaultOrder();
    Iterator<String> names =
        transaction
            .add(
                new Transaction.Change(
                    group.removed(),
                    added,
                    group.partitioning().toSpec(),
                    group.destination().suffix(),
                    hasDefaultOrder))
            .iterator();
    return run.files().stream()
        .map(file -> new FileSummary(names.next(), file.rows(), file.bytes()))
        .toList();
  }

  private static WriteReport.Choice choiceOf(GroupRun run, InputReport input) {
    return WriteReport.Choice.of(
        run.group,
        run.partitioner.movesRows(),
        run.outputs.stream()
            .map(output -> output.plan)
            .filter(files -> !files.equals(FilePlan.Fixed.NONE))
            .toList(),
        input.rows());
  }

  private static String formatOf(GroupRun run) {
    return run.group.destination().suffix().format().toString();
  }

  private static long rowsOf(GroupRun run) {
    return run.files().stream().mapToLong(NewFile::rows).sum();
  }
}
