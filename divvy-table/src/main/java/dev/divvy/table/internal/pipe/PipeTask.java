package dev.divvy.table.internal.pipe;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.PendingFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.RowRef;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes a partition to the program, and gives the file with what that has printed.
 *
 * @param ofPipe ends the names of the files, which tell them from those of an earlier pipe
 * @param skipsEmpty whether a partition without rows starts no program, and so gives no file
 */
record PipeTask(
    List<String> command,
    Map<String, String> environment,
    FormatWriter writer,
    WorkFolder folder,
    String ofPipe,
    boolean skipsEmpty)
    implements Action<RowRef, Optional<InputFile>> {
  /** What messages call a file, before its number. */
  static final String FILE_NAME = "the output of partition ";

  @Override
  public Optional<InputFile> run(int partition, Cursor<Block<RowRef>> blocks, Task task) {
    Cursor<Block<RowRef>> filled = blocks.filter(block -> block.rows() > 0);
    Block<RowRef> first = filled.next();
    if (first == null && skipsEmpty) {
      return Optional.empty();
    }
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    builder.environment().put("DIVVY_PARTITION", Integer.toString(partition));
    Location file = folder.newFile(partition);
    try (PendingFile output = file.io().create(file);
        ChildProcess program = new ChildProcess(builder, partition, output, task)) {
      feed(first == null ? filled : filled.after(List.of(first)), program, task);
      program.finish();
    } catch (IOException e) {
      throw WorkFolder.cannotWrite(e);
    }
    return Optional.of(InputFile.at(file, FILE_NAME + partition + ofPipe));
  }

  private void feed(Cursor<Block<RowRef>> rows, ChildProcess program, Task task) {
    Cursor<Block<RowRef>> wanted = () -> program.isReading() ? rows.next() : null;
    try (Cursor<Block<RowRef>> encoded =
        writer instanceof FormatWriter.Copying copying ? copying.encode(wanted, task) : wanted) {
      writer.write(encoded, program, task);
    }
    // The rest is still checked and counted, so the outcome does not depend on when it stopped.
    rows.drain(unread -> {});
  }
}
