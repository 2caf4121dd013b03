package dev.divvy.table.internal.spi;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A folder or a table that is written to. It may be empty, or not exist yet. */
public interface Dataset extends AutoCloseable {
  /**
   * A table that declares its columns apart from its files. Its layout is empty until it exists.
   */
  interface Declared extends Dataset {
    /** Whether a new table can still take another definition once files have been written. */
    default boolean mayDefineAgain() {
      return true;
    }

    /** The definition of a new table. It refuses a column or a key that the table cannot have. */
    TableDefinition define(TableDefinition.Blueprint blueprint);
  }

  /** Starts a change, and refuses at once what could not be committed at the end. */
  Transaction begin(Transaction.Mode mode, Destination.Kind kind);

  /**
   * Its files, as the transaction that has begun sees them.
   *
   * @param leftOut is told of each partition that is left out because a file is not the dataset's
   */
  TableSource source(Consumer<BadFileException> leftOut);

  /**
   * What new rows have to be like, once a transaction has begun. It is empty if there are no old
   * ones.
   */
  default Optional<DatasetLayout> layout() {
    return Optional.empty();
  }

  /** Its folder, if it goes by a name that is no path. */
  default Optional<String> folder() {
    return Optional.empty();
  }

  /** That {@link #folder}, as its catalog says to reach it. */
  default Optional<Location> location() {
    return Optional.empty();
  }

  /** What a compaction follows. */
  default WriteDefaults defaults() {
    return WriteDefaults.NONE;
  }

  /**
   * Those of some files that cannot be replaced for now, each with the reason.
   *
   * @throws BadInputException if none of the dataset's may ever be
   */
  default Map<DataFile, String> pinned(List<DataFile> files) {
    return Map.of();
  }

  /** Is equal for the files that may be joined, also from one transaction to the next. */
  default Object groupOf(DataFile data) {
    return List.of(requireNonNull(data.file().path().parent()), data.partition());
  }

  /**
   * The keys to divide a file's rows by, if the dataset has been partitioned anew since it was
   * written. Their columns stay in the files.
   */
  default List<String> newKeysOf(DataFile data) {
    return List.of();
  }

  /**
   * The expressions that divide its files, where their partitions do not go by the columns' names.
   */
  default List<String> hiddenKeys() {
    return List.of();
  }

  /** The columns that its {@link #source} has only so that rows keep their ids. */
  default List<String> hiddenColumns() {
    return List.of();
  }

  /** Its definition, if it is a table whose types a compaction can change. */
  default Optional<TableDefinition.Retypable> retypable() {
    return Optional.empty();
  }

  /** Refuses a dataset from which no row may be deleted. */
  default void requireDeletable() {}

  @Override
  default void close() {}
}
