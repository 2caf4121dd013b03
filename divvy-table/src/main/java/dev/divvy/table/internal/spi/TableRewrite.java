package dev.divvy.table.internal.spi;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.report.Finding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One attempt to replace some of a table's files. Closing it discards whatever readers cannot see.
 */
public interface TableRewrite extends AutoCloseable {
  /** The table's files, without each partition that has a file which is not the table's. */
  TableSource source(Consumer<BadFileException> leftOut);

  default TableLayout layout() {
    return TableLayout.NONE;
  }

  /**
   * Those of some files that cannot be replaced for now, each with the reason.
   *
   * @throws BadInputException if none of the table's may ever be
   */
  default Map<DataFile, String> pinned(List<DataFile> files) {
    return Map.of();
  }

  /** Is equal for the files that may be joined, also from one attempt to the next. */
  default Object groupOf(DataFile data) {
    return List.of(requireNonNull(data.file().path().parent()), data.partition());
  }

  /**
   * The keys to divide a file's rows by, if the table has been partitioned anew since it was
   * written. Their columns stay in the files.
   */
  default List<String> newKeysOf(DataFile data) {
    return List.of();
  }

  /**
   * Takes the files that will stand in the place of some of one group. It ends with this attempt.
   *
   * @param hasTableOrder whether their rows will be in the order of the {@link #layout}
   */
  Transaction replace(List<DataFile> files, boolean hasTableOrder);

  /** A file that a commit has put in the place of another, unless it has yet to be published. */
  default Optional<DataFile> added(String name, DataFile replaced) {
    return Optional.empty();
  }

  /**
   * Shows readers the commits that they cannot see yet.
   *
   * @return the files that stay after all, since another writer has changed their group meanwhile
   */
  default List<DataFile> publish() {
    return List.of();
  }

  /** What the user should know of the commits so far. */
  default List<Finding> findings() {
    return List.of();
  }

  @Override
  void close();
}
