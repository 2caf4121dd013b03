package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.report.Finding;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run's hold on a table. Closing it discards whatever was not committed. */
public interface Transaction extends AutoCloseable {
  /**
   * What one commit does.
   *
   * @param removed the files that were read, if the new ones take their place
   * @param added by their place, in the order of the rows
   */
  record Change(
      List<DataFile> removed,
      Map<Placement, List<NewFile>> added,
      PartitionSpec partitioning,
      Suffix suffix) {
    /** All new ones, in their order. */
    public List<NewFile> files() {
      return added.values().stream().flatMap(List::stream).toList();
    }
  }

  /** Where new files are started. It is null in a dry run, and for standard output. */
  @Nullable StagingArea outputs();

  /** Whether a commit deletes rows, so that the new files have to be read back first. */
  boolean replacesData();

  /**
   * Those of some files that cannot be replaced for now, each with the reason.
   *
   * @throws BadInputException if none of the table's may ever be
   */
  default Map<DataFile, String> pinned(List<DataFile> files) {
    return Map.of();
  }

  /**
   * Refuses a change that does not fit the files that stay, and says whether any may.
   *
   * @param writer of the new files
   */
  default boolean prepare(Change change, FormatWriter writer) {
    return false;
  }

  /**
   * Shows a change to readers all at once, and returns the names of its new files in their order.
   * In a dry run it only does the latter.
   */
  List<String> commit(Change change);

  /** A file that a commit has just put in the place of another, by the name that it returned. */
  default DataFile added(String name, DataFile replaced) {
    Location path =
        replaced.file().path().resolveSibling(name.substring(name.lastIndexOf('/') + 1));
    return new DataFile(InputFile.at(path, name), replaced.partition());
  }

  /** What the user should know of the commits so far. */
  default List<Finding> findings() {
    return List.of();
  }

  @Override
  void close();
}
