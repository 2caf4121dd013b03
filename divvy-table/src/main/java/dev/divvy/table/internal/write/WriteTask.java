package dev.divvy.table.internal.write;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.StagedFile;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Gap;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.vector.RowRef;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Writes a partition as one file, unless it has no rows.
 *
 * @param area null where nothing is staged: in a dry run, and on standard output
 * @param places where each partition's file will lie, if that is known
 */
record WriteTask(
    FormatWriter writer,
    @Nullable StagingArea area,
    List<@Nullable Location> places,
    boolean dryRun)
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
    long[] rows = {0};
    Cursor<Block<RowRef>> counted = blocks.peek(block -> rows[0] += block.rows());
    if (area == null) {
      // A dry run makes every byte, so that it fails wherever the run would.
      Sink sink =
          Sink.to(
              dryRun ? OutputStream.nullOutputStream() : new FileOutputStream(FileDescriptor.out),
              "standard output");
      writer.write(counted, sink, task);
      return new NewFile(null, rows[0], OptionalLong.of(sink.size()));
    }
    StagedFile file = area.newFile(places.get(partition));
    List<Gap> gaps;
    try (file) {
      gaps = writer.write(counted, file, task);
    }
    return new NewFile(
        file.id(), rows[0], OptionalLong.of(file.size()), gaps, file.unwritten(), null);
  }
}
