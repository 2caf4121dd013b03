package dev.divvy.table.internal.spi;

import java.util.List;
import java.util.Optional;

/**
 * What a table with a log declares, or would declare after a write. It is a value: the table
 * changes only when a {@link Transaction} that has been given it commits.
 */
public interface TableDefinition {
  /**
   * What a new table is made from.
   *
   * @param columns all that the rows have, in their order
   * @param order that of the rows, if all its keys are plain fields; or else none
   */
  record Blueprint(
      List<TableField> columns,
      PartitionSpec keys,
      List<SortColumn> order,
      WriteDefaults defaults) {}

  /**
   * A field that is new, or has another type than before.
   *
   * @param parent the names that lead to what holds it, which are none for a column
   */
  record Change(List<String> parent, TableField field) {}

  /** That of a table whose columns can take other types, if all its files are rewritten. */
  interface Retypable extends TableDefinition {
    /** All that it declares, with its keys and the columns that have no type yet. */
    List<TableField> columns();

    /** Why a column has to keep its type, as a clause; or nothing if it need not. */
    Optional<String> obstacleToRetyping(String column);

    /** The definition for files that all have some new types. */
    TableDefinition retyped(List<Change> changes);
  }

  /** The columns that its files store. */
  TableSchema stored();

  /** Its keys, the outermost first. */
  PartitionSpec partitioning();

  /**
   * Whether the keys are no columns, as in Iceberg: days are then in UTC, and text may be empty.
   */
  boolean hasHiddenKeys();

  /** How it wants its files. What Divvy has remembered fills in what it does not state. */
  WriteDefaults defaults(WriteDefaults remembered);

  /** The paths of the fields whose default value a writer would have to compute. */
  List<List<String>> defaulted();

  /** Whether an int may become a long, a float a double, and a decimal a longer one. */
  boolean widens();

  /** The definition after some changes. It refuses a field that the table cannot hold. */
  TableDefinition with(List<Change> changes);
}
