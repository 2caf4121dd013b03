package dev.divvy.table.format;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.plan.Task;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.util.List;

/** Reads the files of one input, which all have one format, as rows of one set of columns. */
public interface Decoder {
  /** The columns that the files hold. A format that states none has to read every row for them. */
  List<Column> columns();

  /** Columns that are known to exist without reading every row. */
  default List<Column> knownColumns() {
    return columns();
  }

  /** The rows of one file. Failures name it. */
  Cursor<Block<Tuple>> read(int file, Task task);

  /** How the input is compressed. */
  Compression compression();
}
