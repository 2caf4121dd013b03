package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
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

  /** Where one of a placement's files will lie, if that is known before all are written. */
  default @Nullable Location locationOf(Placement place, int index) {
    return null;
  }

  /** Whether each new file has to come with its {@link FileStats}. */
  default boolean needsStatistics() {
    return false;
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
   * How many rows the change that was {@link #prepare prepared} deletes for good. It is empty if
   * some old file cannot be read.
   */
  default OptionalLong countReplaced(Job job) {
    return OptionalLong.of(0);
  }

  /**
   * Shows a change to readers all at once, or leaves that to {@link TableRewrite#publish}, and
   * returns the names of its new files in their order. In a dry run it only does the latter.
   */
  List<String> commit(Change change);

  /** What the user should know of the commits so far. */
  default List<Finding> findings() {
    return List.of();
  }

  @Override
  void close();
}
