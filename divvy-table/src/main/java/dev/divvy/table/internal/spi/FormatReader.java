package dev.divvy.table.internal.spi;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the files of one input, which all have one format, as rows of one set of columns. */
public interface FormatReader extends Serializable {
  /** Columns that are known to exist without reading every row. For most formats, all of them. */
  List<Column> knownColumns();

  /** Refuses if the names of the columns are bytes that could be passed on, but not decoded. */
  default void requireTextNames() {}

  /**
   * How the files declared a column that is about to leave them, if that says more than its type.
   */
  default @Nullable Declaration declarationOf(Column column) {
    return null;
  }

  /**
   * Sets of files that must not share an output file, since a column means something else in each.
   *
   * @param reason names one such column
   * @param isOneTable whether readers take the files of all sets for one table all the same
   */
  record Apart(List<List<InputFile>> sets, String reason, boolean isOneTable) {}

  default Optional<Apart> filesToKeepApart() {
    return Optional.empty();
  }

  /** Files whose rows have a column that the files themselves do not store. */
  default List<InputFile> filesThatGainAColumn() {
    return List.of();
  }

  /**
   * The ordered categories of a column or a field, with a character for each of their bytes; or
   * none.
   */
  default List<String> categoriesInOrder(List<String> path) {
    return List.of();
  }

  /** How equal values of this input, A, and another, B, are still not the same to their readers. */
  default Optional<String> meaningsUnlike(FormatReader other) {
    return Optional.empty();
  }

  /** The names that were taken from a header line, so that a wrong guess can be seen. */
  default List<String> header() {
    return List.of();
  }

  /**
   * What the files say of themselves.
   *
   * @param order the one that all row groups declare
   */
  record Contents(
      List<String> codecs,
      long rowGroups,
      Map<String, Long> bytesOfColumns,
      List<SortColumn> order,
      int filesWithoutStatistics) {}

  /**
   * Whether all files have the bloom filters that are asked for, and row groups of about that size.
   */
  default boolean hasLayout(RowGroupSpec wanted) {
    return true;
  }

  /** Is empty for a format without row groups. */
  default Optional<Contents> contents() {
    return Optional.empty();
  }

  /** Refuses files that the notes of a job have shown not to go together. */
  default void requireJoinable(Job job) {}

  /**
   * For rows that name their own columns: gives each the constants that it lacks.
   *
   * @param checks are shown the values of the rows that do have a column of their name
   */
  default RowBatch withDefaults(
      RowBatch rows,
      List<Projection.Pick> constants,
      Map<String, Consumer<@Nullable Object>> checks) {
    throw new UnsupportedOperationException("these rows do not name their columns");
  }

  /**
   * Divides some files into splits of about a size, so that several tasks can read each. It may run
   * a job, and leaves out the files that it cannot divide.
   */
  default Map<Integer, List<Split>> split(List<Integer> files, long bytes, Runner runner) {
    return Map.of();
  }

  /** The rows of a file, or of one of its splits. Failures name the file. */
  Cursor<Block<RowRef>> read(Split split, Task task);

  /** How the input is compressed. */
  Compression compression();
}
