package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes partitions as staged files, which have no name yet. */
final class FileStager {
  private final Job job;
  private final FormatWriter writer;
  private final Transaction transaction;
  private final boolean dryRun;

  /** Null where nothing is staged: in a dry run, and on standard output. */
  private final @Nullable StagingArea area;

  FileStager(Job job, FormatWriter writer, Transaction transaction, boolean dryRun) {
    this.job = job;
    this.writer = writer;
    this.transaction = transaction;
    this.dryRun = dryRun;
    this.area = transaction.outputs();
  }

  /**
   * Writes the files of all folders in one stage, and again those of any folder that asks for it.
   *
   * @param check is shown each number of files before they are written
   * @return the files of each partition that has rows
   */
  Map<Placement, List<NewFile>> write(
      Map<Placement, FileLayout> layouts, ObjIntConsumer<Placement> check) {
    if (layouts.size() > 1) {
      job.markResultsUneven();
    }
    Map<Placement, List<NewFile>> written = new LinkedHashMap<>();
    for (Map<Placement, FileLayout> pending = new LinkedHashMap<>(layouts); !pending.isEmpty(); ) {
      List<Plan<RowRef>> plans = pending.values().stream().map(FileLayout::files).toList();
      Iterator<Plan<RowRef>> planned = plans.iterator();
      List<@Nullable Location> places = new ArrayList<>();
      for (Placement place : pending.keySet()) {
        int files = job.partitions(planned.next());
        check.accept(place, files);
        IntStream.range(0, files)
            .forEach(index -> places.add(transaction.locationOf(place, index)));
      }
      Iterator<Optional<NewFile>> results =
          job.run("write", Plan.concat(plans), new WriteTask(writer, area, places, dryRun))
              .iterator();
      Iterator<Plan<RowRef>> ran = plans.iterator();
      Lockstep steps = new Lockstep();
      Set<Placement> again = new HashSet<>();
      pending.forEach(
          (place, layout) -> {
            List<NewFile> files =
                Iterators.take(results, job.partitions(ran.next())).stream()
                    .flatMap(Optional::stream)
                    .toList();
            written.put(place, files);
            layout.reviseAfter(files, steps, () -> again.add(place));
          });
      steps.run();
      pending.keySet().retainAll(area == null && !dryRun ? Set.of() : again);
      pending.keySet().forEach(place -> discard(requireNonNull(written.get(place))));
    }
    written.values().removeIf(List::isEmpty);
    fillGaps(written.values().stream().flatMap(List::stream).toList());
    return written;
  }

  private void fillGaps(List<NewFile> parts) {
    if (area != null) {
      long missing =
          parts.stream().mapToLong(NewFile::unwritten).sum() - writer.fillGaps(parts, area, job);
      if (missing != 0) {
        throw new IllegalStateException(
            "the files lack " + Amounts.count(missing, "byte") + ", so nothing was changed");
      }
    }
  }

  void discard(List<NewFile> parts) {
    for (NewFile part : parts) {
      if (area != null) {
        area.discard(requireNonNull(part.stagedId()));
      }
    }
  }

  /** Writes a file with a header or a schema, and no rows. */
  NewFile writeEmpty(Placement place) {
    Plan<RowRef> nothing = Plan.empty("no rows", 1);
    WriteTask writing =
        new WriteTask(
            writer, area, Collections.singletonList(transaction.locationOf(place, 0)), dryRun);
    return job.probe(nothing, (partition, blocks, task) -> writing.write(0, blocks, task)).get(0);
  }

  /** The files as an input, unless nothing is staged or they cannot be read yet. */
  List<InputFile> asInput(List<NewFile> parts) {
    return area == null
        ? List.of()
        : parts.stream()
            .flatMap(part -> requireNonNull(area).asInput(requireNonNull(part.stagedId())).stream())
            .toList();
  }

  /** Reads parts back from the disk, and makes sure that each has the rows that it was given. */
  void readBack(List<NewFile> parts) {
    if (area == null) {
      return;
    }
    List<InputFile> files = asInput(parts);
    FormatWriter reading = writer;
    Plan<RowRef> staged =
        new Plan.Source<>(
            "staged files",
            files.size(),
            (index, task) -> reading.readBack(files.get(index), task));
    List<Long> rows = job.run("check", staged, Action.count());
    for (int i = 0; i < parts.size(); i++) {
      requireEqual(parts.get(i).rows(), rows.get(i));
    }
  }

  /** Puts each file with its statistics in its own place. */
  void addStatistics(Map<Placement, List<NewFile>> added) {
    List<InputFile> files = asInput(added.values().stream().flatMap(List::stream).toList());
    if (files.isEmpty()) {
      return;
    }
    FormatWriter reading = writer;
    Plan<RowRef> nothing = Plan.empty("staged files", files.size());
    Iterator<FileStats> found =
        job.<RowRef, FileStats>run(
                "find statistics",
                nothing,
                (index, none, task) -> reading.statisticsOf(files.get(index)))
            .iterator();
    added.replaceAll(
        (place, parts) -> parts.stream().map(part -> part.with(found.next())).toList());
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

  /** Takes the name that each file has got. */
  static List<FileSummary> summarize(List<NewFile> files, List<String> names) {
    return IntStream.range(0, files.size())
        .mapToObj(i -> new FileSummary(names.get(i), files.get(i).rows(), files.get(i).bytes()))
        .toList();
  }
}
