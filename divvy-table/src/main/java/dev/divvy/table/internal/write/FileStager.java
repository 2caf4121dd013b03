package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.StagedFile;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.vector.RowRef;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes the partitions of any number of folders as staged files, which have no name yet. */
final class FileStager {
  /** The files of one folder: their plan, and what has been written by it. */
  static final class Output {
    final FilePlanner.Folder folder;
    final FilePlan plan;
    List<NewFile> files = List.of();

    /** The numbers that its files were begun with. */
    private final BitSet numbers = new BitSet();

    Output(FilePlanner.Folder folder, FilePlan plan) {
      this.folder = folder;
      this.plan = plan;
    }
  }

  /** One file, with the place that it will have if that is known. */
  private record Target(FormatWriter writer, @Nullable Location place) implements Serializable {}

  /**
   * Writes a partition as one file, unless it has no rows.
   *
   * @param area null in a dry run, and on standard output
   */
  private record WriteTask(
      List<Target> targets, @Nullable StagingArea area, boolean dryRun, boolean needsStatistics)
      implements Action<RowRef, Optional<NewFile>> {
    @Override
    public Optional<NewFile> run(int partition, Cursor<Block<RowRef>> blocks, Task task) {
      Cursor<Block<RowRef>> filled = blocks.filter(block -> block.rows() > 0);
      Block<RowRef> first = filled.next();
      return first == null
          ? Optional.empty()
          : Optional.of(write(partition, filled.after(List.of(first)), task));
    }

    NewFile write(int partition, Cursor<Block<RowRef>> blocks, Task task) {
      Target target = targets.get(partition);
      long[] rows = {0};
      Cursor<Block<RowRef>> counted = blocks.peek(block -> rows[0] += block.rows());
      if (area == null) {
        // A dry run makes every byte, so that it fails wherever the run would.
        Sink sink =
            Sink.to(
                dryRun ? OutputStream.nullOutputStream() : new FileOutputStream(FileDescriptor.out),
                "standard output");
        target.writer().write(counted, sink, task);
        return new NewFile(null, rows[0], OptionalLong.of(sink.size()), null);
      }
      StagedFile file = area.newFile(target.place());
      FileStats stats = null;
      try (file) {
        if (needsStatistics) {
          stats =
              ((FormatWriter.Statistics) target.writer()).writeWithStatistics(counted, file, task);
          requireEqual(rows[0], stats.rows());
        } else {
          target.writer().write(counted, file, task);
        }
      }
      if (file.unwritten() != 0) {
        throw new IllegalStateException(
            "a file lacks " + Amounts.count(file.unwritten(), "byte") + ", so nothing was changed");
      }
      return new NewFile(file.id(), rows[0], OptionalLong.of(file.size()), stats);
    }
  }

  /** A staged file, to be read again. */
  private record Staged(FormatWriter writer, InputFile file, long rows) implements Serializable {}

  private final Job job;
  private final Transaction transaction;
  private final boolean dryRun;
  private final @Nullable StagingArea area;

  /** The numbers in use at each place. Several groups may share one. */
  private final Map<Placement, BitSet> taken = new HashMap<>();

  FileStager(Job job, Transaction transaction, boolean dryRun) {
    this.job = job;
    this.transaction = transaction;
    this.dryRun = dryRun;
    this.area = transaction.outputs();
  }

  /**
   * Writes the files of all folders in one stage, and again those of any folder whose sizes have
   * missed.
   */
  void write(List<Output> outputs) {
    if (outputs.size() > 1) {
      job.markResultsUneven();
    }
    for (List<Output> pending = outputs; !pending.isEmpty(); ) {
      List<Plan<RowRef>> plans = pending.stream().map(output -> output.plan.files()).toList();
      Iterator<Optional<NewFile>> results =
          job.run("write", Plan.concat(plans), taskFor(targetsOf(pending, plans))).iterator();
      StepQueue steps = new StepQueue();
      List<Output> again = new ArrayList<>();
      for (int i = 0; i < plans.size(); i++) {
        Output output = pending.get(i);
        output.files =
            Iterators.take(results, job.partitions(plans.get(i))).stream()
                .flatMap(Optional::stream)
                .toList();
        output.plan.reviseAfter(output.files, steps, () -> again.add(output));
      }
      steps.run();
      pending = area == null && !dryRun ? List.of() : again;
      pending.forEach(this::discard);
    }
  }

  private WriteTask taskFor(List<Target> targets) {
    return new WriteTask(targets, area, dryRun, transaction.needsStatistics());
  }

  private List<Target> targetsOf(List<Output> outputs, List<Plan<RowRef>> plans) {
    List<Target> targets = new ArrayList<>();
    for (int i = 0; i < plans.size(); i++) {
      Output output = outputs.get(i);
      Placement place = output.folder.place();
      int files = job.partitions(plans.get(i));
      WritePlanner.requireRoom(output.folder.group().destination(), files);
      if (files > 1 && !place.name().contains(Placement.NUMBER)) {
        throw place.clash(1);
      }
      BitSet used = taken.computeIfAbsent(place, first -> new BitSet());
      for (int file = 0, number = 0; file < files; file++) {
        number = used.nextClearBit(number);
        used.set(number);
        output.numbers.set(number);
        Location path = transaction.locationOf(place, number, output.folder.group().removed());
        targets.add(new Target(output.folder.writer(), path));
      }
    }
    return targets;
  }

  void discard(Output output) {
    for (NewFile file : output.files) {
      if (area != null) {
        area.discard(requireNonNull(file.stagedId()));
      }
    }
    output.files = List.of();
    taken.getOrDefault(output.folder.place(), new BitSet()).andNot(output.numbers);
    output.numbers.clear();
  }

  /** Writes a file with a header or a schema, and no rows. */
  NewFile writeEmpty(FormatWriter writer, Placement place, List<DataFile> removed) {
    WriteTask writing =
        taskFor(List.of(new Target(writer, transaction.locationOf(place, 0, removed))));
    return job.<RowRef, NewFile>probe(
            Plan.empty("no rows", 1), (partition, blocks, task) -> writing.write(0, blocks, task))
        .get(0);
  }

  /** The files as an input, unless nothing is staged or they cannot be read yet. */
  List<InputFile> asInput(List<NewFile> files) {
    return area == null
        ? List.of()
        : files.stream()
            .flatMap(file -> requireNonNull(area).asInput(requireNonNull(file.stagedId())).stream())
            .toList();
  }

  /**
   * Reads the files back from the disk, and makes sure that each has the rows that it was given. An
   * object store has checked each part of an upload against its checksum, so those are not fetched.
   */
  void readBack(List<Output> outputs) {
    List<Staged> files = new ArrayList<>();
    for (Output output : outputs) {
      for (NewFile file : output.files) {
        if (area != null && !area.isInObjectStore(requireNonNull(file.stagedId()))) {
          files.add(new Staged(output.folder.writer(), asInput(List.of(file)).get(0), file.rows()));
        }
      }
    }
    if (!files.isEmpty()) {
      Plan<RowRef> rows =
          new Plan.Source<>(
              "staged files",
              files.size(),
              (index, task) -> files.get(index).writer().readBack(files.get(index).file(), task));
      Iterator<Long> counts = job.run("check", rows, Action.count()).iterator();
      files.forEach(file -> requireEqual(file.rows(), counts.next()));
    }
  }

  static void requireEqual(long read, long written) {
    if (read != written) {
      throw new IllegalStateException(
          Amounts.count(read, "row")
              + " went in but "
              + Amounts.number(written)
              + " came out, so nothing was changed");
    }
  }
}
