package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.layout.Amounts;
import dev.divvy.plan.Action;
import dev.divvy.plan.Job;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Task;
import dev.divvy.step.Iterators;
import dev.divvy.storage.InputFile;
import dev.divvy.storage.Sink;
import dev.divvy.storage.StagedFile;
import dev.divvy.storage.Staging;
import dev.divvy.table.format.Encoder;
import dev.divvy.table.format.Tuple;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes partitions as parts: staged files that have no name yet. */
final class PartWriter {
  private final Job job;
  private final Encoder encoder;

  /** Null where nothing is staged: in a dry run, and on standard output. */
  private final @Nullable Staging staging;

  private final boolean dryRun;

  PartWriter(Job job, Encoder encoder, @Nullable Staging staging, boolean dryRun) {
    this.job = job;
    this.encoder = encoder;
    this.staging = staging;
    this.dryRun = dryRun;
  }

  /**
   * Writes the files of all folders in one stage, and again those of any folder that asks for it.
   *
   * @param check is shown each number of files before they are written
   * @return for each folder, its parts that have rows
   */
  List<List<Part>> write(List<Arrangement> folders, IntConsumer check) {
    List<List<Part>> written = new ArrayList<>(Collections.nCopies(folders.size(), List.of()));
    List<Integer> pending = IntStream.range(0, folders.size()).boxed().toList();
    while (!pending.isEmpty()) {
      List<Plan<Tuple>> plans =
          pending.stream().map(folder -> folders.get(folder).files()).toList();
      plans.forEach(plan -> check.accept(job.partitions(plan)));
      Iterator<Optional<Part>> results =
          job.run("write", new Plan.Union<>(plans), this::writeIfAny).iterator();
      List<Integer> again = new ArrayList<>();
      for (int i = 0; i < plans.size(); i++) {
        int folder = pending.get(i);
        List<Part> parts =
            Iterators.take(results, job.partitions(plans.get(i))).stream()
                .flatMap(Optional::stream)
                .toList();
        if (folders.get(folder).accepts(parts) || staging == null) {
          written.set(folder, parts);
        } else {
          discard(parts);
          again.add(folder);
        }
      }
      pending = again;
    }
    return written;
  }

  void discard(List<Part> parts) {
    for (Part part : parts) {
      if (staging != null) {
        staging.discard(requireNonNull(part.stagedId()));
      }
    }
  }

  /** Writes a file with a header or a schema, and no rows. */
  Part writeEmpty() {
    Plan<Tuple> nothing = new Plan.Source<>("no rows", 1, (partition, task) -> Cursor.empty());
    return job.probe(nothing, (partition, blocks, task) -> write(blocks, task)).get(0);
  }

  private Optional<Part> writeIfAny(int partition, Cursor<Block<Tuple>> blocks, Task task) {
    Cursor<Block<Tuple>> filled = blocks.filter(block -> block.rows() > 0);
    Block<Tuple> first = filled.next();
    return first == null
        ? Optional.empty()
        : Optional.of(write(filled.after(List.of(first)), task));
  }

  private Part write(Cursor<Block<Tuple>> blocks, Task task) {
    long[] rows = {0};
    long[] payload = {0};
    Cursor<Block<Tuple>> counted =
        blocks.peek(
            block -> {
              rows[0] += block.rows();
              payload[0] += block.bytes();
            });
    if (dryRun) {
      counted.drain(block -> {});
      OptionalLong overhead = encoder.exactOverhead();
      return new Part(
          null,
          rows[0],
          overhead.isPresent() ? OptionalLong.of(overhead.getAsLong() + payload[0]) : overhead);
    } else if (staging == null) {
      Sink sink = Sink.to(new FileOutputStream(FileDescriptor.out), "standard output");
      encoder.write(counted, sink, task);
      return new Part(null, rows[0], OptionalLong.of(sink.size()));
    }
    try (StagedFile file = staging.newFile()) {
      encoder.write(counted, file, task);
      return new Part(file.id(), rows[0], OptionalLong.of(file.size()));
    }
  }

  /** Reads parts back from the disk, and makes sure that each has the rows that it was given. */
  void readBack(List<Part> parts) {
    if (staging == null) {
      return;
    }
    List<InputFile> files =
        parts.stream()
            .map(part -> requireNonNull(staging).asInput(requireNonNull(part.stagedId())))
            .toList();
    Plan<Tuple> staged =
        new Plan.Source<>(
            "staged files",
            files.size(),
            (index, task) -> encoder.readBack(files.get(index), task));
    List<Long> rows = job.run("check", staged, Action.count());
    for (int i = 0; i < parts.size(); i++) {
      requireEqual(parts.get(i).rows(), rows.get(i));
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
