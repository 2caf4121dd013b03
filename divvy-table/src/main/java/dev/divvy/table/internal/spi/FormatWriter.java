package dev.divvy.table.internal.spi;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Writes rows of one set of columns in one format. Threads share it. */
public interface FormatWriter extends Serializable {
  /**
   * Brings blocks into this format, so that their sizes are those that will be written, or a guide
   * to them. A block that is in it already passes untouched and unread.
   */
  default Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    return blocks;
  }

  default Step<RowRef, RowRef> asStep(Origin origin) {
    return Step.pure(origin.part("encode"), (partition, blocks, task) -> encode(blocks, task));
  }

  /** Brings one batch into this format, on the calling thread. */
  default RowBatch encode(RowBatch batch, Task task) {
    return batch;
  }

  /** The rows of a file that {@link #write} has written, to be counted. */
  Cursor<Block<RowRef>> readBack(InputFile file, Task task);

  /** Of a file that {@link #write} has written. */
  default FileStats statisticsOf(InputFile file) {
    throw new UnsupportedOperationException("this format has no statistics");
  }

  /** How the columns that a file of this format states differ from those written, if they do. */
  default Optional<String> otherColumnsOf(InputFile file) {
    return Optional.empty();
  }

  /** Whether its files lack the header that files of this format usually have. */
  default boolean omitsHeader() {
    return false;
  }

  /** What the user should know of this output, whatever its rows are. */
  default List<Finding> findings() {
    return List.of();
  }

  /** Writes one whole file. */
  void write(Cursor<Block<RowRef>> encoded, Sink sink, Task task);

  /**
   * The bytes that each file has besides its rows, such as a header. It is empty if the size of a
   * file cannot be told from its blocks, as under compression.
   */
  default OptionalLong exactOverhead() {
    return OptionalLong.empty();
  }
}
