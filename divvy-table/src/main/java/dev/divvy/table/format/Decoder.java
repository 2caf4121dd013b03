package dev.divvy.table.format;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.plan.Task;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;

/** Reads the files of one input, which all have one format, as rows of one set of columns. */
public interface Decoder extends Serializable {
  /** Columns that are known to exist without reading every row. For most formats, all of them. */
  List<Column> knownColumns();

  /** All columns. Only a format that does not state them runs the survey. */
  default List<Column> columns(Survey survey) {
    return knownColumns();
  }

  /** Refuses if the names of the columns are bytes that could be passed on, but not decoded. */
  default void requireTextNames() {}

  /** The rows of one file. Failures name it. */
  Cursor<Block<Tuple>> read(int file, Task task);

  /** How the input is compressed. */
  Compression compression();
}
