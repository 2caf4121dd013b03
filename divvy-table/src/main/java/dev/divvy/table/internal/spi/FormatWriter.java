package dev.divvy.table.internal.spi;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;

/** Writes rows of one set of columns in one format. Threads share it. */
public interface FormatWriter extends Serializable {
  /** Writes one whole file. The blocks may have been read from any format. */
  void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task);

  /** The rows of a file that {@link #write} has written, to be counted. */
  Cursor<Block<RowRef>> readBack(InputFile file, Task task);

  /** Whether its files lack the header that files of this format usually have. */
  default boolean omitsHeader() {
    return false;
  }

  /**
   * A writer that copies what is in its format already, and brings other rows into it before they
   * are sized.
   */
  interface Copying extends FormatWriter {
    /**
     * Brings blocks into this format, so that their sizes are those that will be written, or a
     * guide to them. A block that is in it already passes untouched and unread.
     */
    Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task);

    /** Brings one batch into this format, on the calling thread. */
    RowBatch encode(RowBatch batch, Task task);

    /**
     * The bytes that each file has besides its rows, such as a header. It is empty if the size of a
     * file cannot be told from its blocks, as under compression.
     */
    default OptionalLong exactOverhead() {
      return OptionalLong.empty();
    }

    /** What the inputs said of themselves that the output does not. */
    default List<Finding> findings() {
      return List.of();
    }
  }

  /** A writer whose files can be listed in a table's metadata. */
  interface Statistics extends FormatWriter {
    /** As {@link #write}. It reads nothing of the new file. */
    FileStats writeWithStatistics(Cursor<Block<RowRef>> blocks, Sink sink, Task task);
  }
}
