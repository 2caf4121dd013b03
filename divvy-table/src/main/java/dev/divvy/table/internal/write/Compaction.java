package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.plan.Runner;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.NoMatchException;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.write.CompactionPlanner.FileGroup;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the files of datasets where they lie. The groups that a {@link CompactionPlanner}
 * chooses are written in batches, each as one job. Groups that another writer has changed meanwhile
 * are planned again. If a table's types change, its groups succeed or fail together.
 */
public final class Compaction {
  private static final int MAX_ROUNDS = 5;

  /**
   * The new files of a batch need room beside the old ones, so it has at most this much for each
   * core.
   */
  private static final long BATCH_BYTES_PER_CORE = 512 << 20;

  private static final int BATCH_FILES = 10_000;

  private final Divvy divvy;
  private final Runner local;
  private final CompactionSpec spec;
  private final CompactionReport report = new CompactionReport();

  private Compaction(Divvy divvy, Runner local, CompactionSpec spec) {
    this.divvy = divvy;
    this.local = local;
    this.spec = spec;
  }

  public static WriteReport run(Divvy divvy, List<String> names, CompactionSpec spec) {
    Map<String, TableFormat> formats = new LinkedHashMap<>();
    names.forEach(name -> formats.put(name, TableFormat.of(name, spec.reading())));
    formats.forEach(
        (name, format) -> format.requireWritable(name, Transaction.Mode.REPLACE, spec.writing()));
    try (Divvy driver = Internals.runner(divvy).runsHere() ? null : Divvy.local()) {
      Compaction compaction =
          new Compaction(divvy, Internals.runner(driver == null ? divvy : driver), spec);
      formats.forEach(compaction::compact);
      WriteReport written = compaction.report.written;
      written.findings.addAll(compaction.report.findings);
      Internals.runner(divvy).reportAsOne(written.jobs);
      return written;
    }
  }

  private void compact(String name, TableFormat format) {
    Round last = null;
    for (int count = 0; count < MAX_ROUNDS && (last == null || !last.isDone()); count++) {
      try (Dataset dataset = format.dataset(name, spec.reading(), spec.writing());
          Transaction transaction =
              dataset.begin(Transaction.Mode.REPLACE, Destination.Kind.FOLDER)) {
        boolean isFirst = last == null;
        TableSource source =
            dataset.source(
                stray ->
                    report.failures.addAll(isFirst ? List.of(Failure.of(stray, name)) : List.of()));
        report.add(source);
        Round round =
            new Round(
                dataset,
                transaction,
                new CompactionPlanner(divvy, local, spec, name, dataset, source, report));
        try {
          round.run(last);
          last = round;
        } catch (ConflictException e) {
          if (count == MAX_ROUNDS - 1) {
            throw e;
          }
          round.retract();
        }
      } catch (NoMatchException e) {
        return; // No partition is due yet.
      }
    }
    for (String file : requireNonNull(last).lost.values()) {
      report.failures.add(
          new Failure(
              "conflict",
              file,
              "other writers kept changing the partition of "
                  + file
                  + ", so it was left as it is; run again when they are less busy"));
    }
  }

  /** One transaction. */
  private final class Round {
    private final Dataset dataset;
    private final Transaction transaction;
    private final CompactionPlanner planner;

    /** Null unless the table's types change. */
    private final NewTypes.@Nullable Target target;

    /** The first file of each group that has been written. */
    private final List<String> firstFiles = new ArrayList<>();

    /** The first file of each group that has met a conflict. */
    final Map<Object, String> lost = new LinkedHashMap<>();

    /** The names of new files that need another round. */
    final Set<String> unfinished = new HashSet<>();

    Round(Dataset dataset, Transaction transaction, CompactionPlanner planner) {
      this.dataset = dataset;
      this.transaction = transaction;
      this.planner = planner;
      this.target = planner.target().orElse(null);
      if (target != null) {
        transaction.define(target.table());
      }
    }

    /** Takes all its groups out of the report, since none was committed. */
    void retract() {
      firstFiles.forEach(report.written::retract);
    }

    /** New types need every group, so the fault of one ends the run. */
    private void throwIfRetyping(RuntimeException fault) {
      if (target != null) {
        throw fault;
      }
    }

    boolean isDone() {
      return lost.isEmpty() && unfinished.isEmpty();
    }

    /** Takes the round before, or null for the first. */
    void run(@Nullable Round before) {
      List<FileGroup> batch = new ArrayList<>();
      long bytes = 0;
      int files = 0;
      for (FileGroup group : planner.choose(before == null ? Set.of() : before.unfinished)) {
        if (before != null
            && target == null
            && !before.lost.containsKey(dataset.groupOf(group.files().get(0)))
            && group.names().stream().noneMatch(before.unfinished::contains)) {
          continue;
        }
        bytes += group.bytes();
        files += group.files().size();
        if (bytes > BATCH_BYTES_PER_CORE * Internals.runner(divvy).parallelism()
            || files > BATCH_FILES) {
          write(plan(batch));
          batch.clear();
          bytes = group.bytes();
          files = group.files().size();
        }
        batch.add(group);
      }
      write(plan(batch));
      settle(transaction.commit());
      report.findings.addAll(0, transaction.findings());
    }

    private List<WritePlan.Group> plan(List<FileGroup> groups) {
      List<WritePlan.Group> planned = new ArrayList<>();
      for (FileGroup group : groups) {
        try {
          planned.addAll(planner.plan(group));
        } catch (BadInputException | UncheckedIOException e) {
          throwIfRetyping(e);
          planned.addAll(plan(recover(group, e)));
        }
      }
      return planned;
    }

    /**
     * A fault of one folder says nothing against the others, so a batch that fails is halved until
     * the folder is alone.
     */
    private void write(List<WritePlan.Group> groups) {
      if (groups.isEmpty()) {
        return;
      }
      WriteSpec asked = spec.writing();
      WriteSpec writing =
          asked.preferring(dataset.defaults().onlyOptions(), List.of(), asked.zone());
      if (target != null) {
        writing =
            writing.following(
                target.precedent(), groups.get(0).destination().suffix().compression());
      }
      List<WriteReport.Outcome> done;
      try {
        done =
            WriteExecutor.run(
                new WritePlan(Transaction.Mode.REPLACE, writing, groups),
                transaction,
                report.written);
      } catch (BadInputException | UncheckedIOException e) {
        throwIfRetyping(e);
        CompactionReport.requireFaultOfFolder(e);
        transaction.rollBack();
        if (groups.size() == 1) {
          write(plan(recover(new FileGroup(groups.get(0).removed(), false), e)));
        } else {
          write(groups.subList(0, groups.size() / 2));
          write(groups.subList(groups.size() / 2, groups.size()));
        }
        return;
      }
      for (int i = 0; i < groups.size(); i++) {
        firstFiles.add(groups.get(i).removed().get(0).file().name());
        unfinished.addAll(planner.unfinished(groups.get(i), done.get(i)));
      }
      settle(transaction.flush());
    }

    /**
     * Returns the files of each schema, if that is what keeps them from being joined. Any other
     * fault is reported.
     */
    private List<FileGroup> recover(FileGroup group, RuntimeException fault) {
      boolean hasDrifted =
          spec.distinct() == null // Rows that are compacted apart would not be compared.
              && fault instanceof BadFileException bad
              && bad.kind() == BadFileException.Kind.SCHEMA_MISMATCH;
      List<FileGroup> sets;
      try {
        sets = hasDrifted ? planner.bySchema(group) : List.of();
      } catch (BadInputException | UncheckedIOException e) {
        report.fail(group.files(), e);
        return List.of();
      }
      if (sets.size() < 2) {
        report.fail(group.files(), fault);
        return List.of();
      }
      report.findings.add(
          new Finding(
              Finding.Kind.SCHEMA_DRIFT,
              String.valueOf(fault.getMessage()).split("[;\n]", 2)[0]
                  + "; the files of each schema were compacted apart"));
      return sets;
    }

    private void settle(List<Transaction.Skipped> skipped) {
      for (Transaction.Skipped change : skipped) {
        DataFile first = change.files().get(0);
        report.written.retract(first.file().name()).forEach(file -> unfinished.remove(file.path()));
        if (change.cause() == null) {
          lost.putIfAbsent(dataset.groupOf(first), first.file().name());
        } else {
          throwIfRetyping(change.cause());
          report.fail(change.files(), change.cause());
        }
      }
    }
  }
}
