package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A file whose fields are declared in Parquet's terms, however it stores their values. */
abstract class DeclaredFile implements Serializable {
  final InputFile input;
  final ParquetSchema schema;

  DeclaredFile(InputFile input, ParquetSchema schema) {
    this.input = input;
    this.schema = schema;
  }

  abstract long rows();

  /** Whether some entry of a leaf has at least this definition level. */
  abstract boolean reaches(int leaf, int def);

  /**
   * Reads the categories of some fields.
   *
   * @param categoricals whether each is ordered
   */
  abstract Map<List<String>, Categories> categories(
      LogicalField root, Map<List<String>, Boolean> categoricals);
}
