package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.error.BadInputException;
import dev.divvy.plan.Task;
import dev.divvy.storage.InputFile;
import dev.divvy.storage.Names;
import dev.divvy.storage.OldOutput;
import dev.divvy.storage.Sink;
import dev.divvy.storage.StagedFile;
import dev.divvy.storage.Staging;
import dev.divvy.table.format.Encoder;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.option.Overwrite;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An output while it is being written: it takes parts, and at the end shows them all at once. */
final class Output implements AutoCloseable {
  private final Destination destination;
  private final Overwrite overwrite;

  /** Null where nothing is staged: in a dry run, and on standard output. */
  private final @Nullable Staging staging;

  private final boolean dryRun;
  private List<InputFile> oldFiles = List.of();

  private Output(
      Destination destination, Overwrite overwrite, @Nullable Staging staging, boolean dryRun) {
    this.destination = destination;
    this.overwrite = overwrite;
    this.staging = staging;
    this.dryRun = dryRun;
  }

  /** Takes the lock, and refuses at once what could not be committed at the end. */
  static Output open(Destination destination, TableWriter options) {
    if (destination.kind() == Destination.Kind.STANDARD_OUTPUT) {
      return new Output(destination, options.overwrite, null, options.dryRun);
    }
    for (Dataset dataset : options.table.datasets) {
      OldOutput.refuseOverlap(destination.name(), dataset.listing());
    }
    Output output =
        new Output(
            destination,
            options.overwrite,
            options.dryRun ? null : Staging.open(destination.name()),
            options.dryRun);
    try {
      output.examineOld();
      return output;
    } catch (RuntimeException e) {
      output.close();
      throw e;
    }
  }

  private Path path() {
    return staging != null ? staging.target() : Names.path(destination.name());
  }

  private void examineOld() {
    String name = destination.name();
    if (!Files.exists(path())) {
      return;
    } else if (overwrite == Overwrite.NEVER) {
      throw new BadInputException(
          name + " already exists; replace it with --overwrite, or choose another output");
    } else if (destination.isOneFile()
        ? !Files.isRegularFile(path())
        : !Files.isDirectory(path())) {
      throw new BadInputException(
          name
              + (destination.isOneFile()
                  ? " is not a plain file, and this run writes one"
                  : " is not a folder, and this run writes one")
              + "; remove it yourself, or choose another output");
    } else if (!destination.isOneFile()) {
      oldFiles = OldOutput.dataset(path(), name, file -> Suffix.of(file).isPresent());
    }
  }

  /** Writes a partition as one part. Any thread may. */
  Part write(Cursor<Block<Tuple>> blocks, Encoder encoder, Task task) {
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

  /** Stages a small file that is not data. */
  Part write(Consumer<Sink> content) {
    if (staging == null) {
      return new Part(null, 0, OptionalLong.empty());
    }
    try (StagedFile file = staging.newFile()) {
      content.accept(file);
      return new Part(file.id(), 0, OptionalLong.of(file.size()));
    }
  }

  void discard(Part part) {
    if (staging != null) {
      staging.discard(requireNonNull(part.stagedId()));
    }
  }

  /** Puts parts in place, each under its path below the output. One file has the empty path. */
  void commit(Map<String, Part> parts) {
    if (staging == null) {
      return;
    }
    Map<String, String> ids = new LinkedHashMap<>();
    parts.forEach((path, part) -> ids.put(path, requireNonNull(part.stagedId())));
    boolean exists = Files.exists(path());
    if (exists && overwrite == Overwrite.NEVER) {
      examineOld(); // Another program made it during the run.
    }
    if (destination.isOneFile()) {
      staging.commitFile(requireNonNull(ids.get("")));
      return;
    }
    ids.put("_SUCCESS", requireNonNull(write(sink -> {}).stagedId()));
    if (exists) {
      staging.commitSwap(path(), oldFiles, ids);
    } else {
      staging.commitFolder(ids);
    }
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
