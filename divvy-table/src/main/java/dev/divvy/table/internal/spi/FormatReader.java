package dev.divvy.table.internal.spi;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.Field;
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

/**
 * Reads the files of one input, which all have one format, as rows of one set of columns. Threads
 * share it.
 */
public interface FormatReader extends Serializable {
  /** Columns that are known to exist without reading every row. For most formats, all of them. */
  List<Column> knownColumns();

  /** How the input is compressed. */
  Compression compression();

  /** The rows of a file, or of one of its splits. Failures name the file. */
  Cursor<Block<RowRef>> read(Split split, Task task);

  /**
   * A reader that lets several tasks share one file, and can go on where an append has left off.
   */
  interface Splits {
    /**
     * Divides some files into splits of about a size. It may run a job, and leaves out the files
     * that it cannot divide.
     */
    Map<Integer, List<Split>> split(List<Integer> files, long bytes, Runner runner);
  }

  /** A reader that brings files with different columns, and the user's schema, into one table. */
  interface Joined {
    /** The declared columns and fields that no file has. */
    List<String> absent();

    /** The table's schema, in a form that only this format understands. */
    Serializable commonSchema();

    /** The files that lack a declared column, or store it in another type. */
    List<InputFile> filesUnlikeDeclared();

    /** The files that lack any of the table's columns, or store it in another type. */
    List<InputFile> filesUnlikeTable();
  }

  /** A reader of text whose columns are named by a header. */
  interface Text {
    /** The names that were taken from a header line, so that a wrong guess can be seen. */
    default List<String> header() {
      return List.of();
    }

    /** Whether the user or the rows below the header have shown that it is no row. */
    default boolean isHeaderCertain() {
      return false;
    }

    /** Refuses if the names of the columns are bytes that could be passed on, but not decoded. */
    default void requireTextNames() {}
  }

  /** The reader of a format whose rows name their own columns. */
  interface NamedRows {
    /**
     * Gives each row the constants that it lacks.
     *
     * @param checks are shown the values of the rows that do have a column of their name
     */
    RowBatch withDefaults(
        RowBatch rows,
        List<Projection.Pick> constants,
        Map<String, Consumer<@Nullable Object>> checks);
  }

  /** A reader of files that say more about their columns than the types. */
  interface Metadata {
    /**
     * How the files declared a column that is about to leave them, if that says more than its type.
     */
    @Nullable StoredColumn declarationOf(Column column);

    /** Returns null if all files can share an output file. */
    @Nullable Apart filesToKeepApart();

    /** Files whose rows have a column that the files themselves do not store. */
    List<InputFile> filesThatGainAColumn();

    /**
     * The ordered categories of a column or a field, with a character for each of their bytes; or
     * none.
     */
    List<String> categoriesInOrder(List<String> path);

    /**
     * How equal values of this input, A, and another, B, are still not the same to their readers.
     */
    Optional<UnlikeMeaning> meaningsUnlike(FormatReader other);
  }

  /**
   * A column that means one thing in A, and another in B.
   *
   * @param isOfZone whether the difference is the time zone in which readers show it
   */
  record UnlikeMeaning(String description, boolean isOfZone) {}

  /**
   * Sets of files that must not share an output file, since a column means something else in each.
   *
   * @param reason names one such column
   * @param isOneTable whether readers take the files of all sets for one table all the same
   */
  record Apart(List<List<InputFile>> sets, String reason, boolean isOneTable) {}

  /** A reader of files that describe their groups of rows. */
  interface Statistics {
    Contents contents();

    /** Whether all files are laid out as these options for writing ask. */
    boolean hasLayout(FormatOptions wanted);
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

  /** A reader of files whose very types new ones can get. */
  interface Model {
    /** As the files declare them, so that their format's writer can declare the same. */
    List<Field> fields();

    /** Whether a leaf of those fields is other than null in some row, or is declared so. */
    boolean hasValues(int leaf);
  }
}
