package dev.divvy.table.internal.spi;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.option.Overwrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One run's change to a {@link Dataset}. Tasks write files to its {@link #outputs}, the executor
 * {@link #add adds} them, and {@link #commit} shows them to readers. Closing it discards whatever
 * was not committed. One thread uses it.
 */
public interface Transaction extends AutoCloseable {
  /** What becomes of the files that the dataset has. */
  enum Mode {
    /** There must be none. */
    CREATE,
    /** They give way to the new files, as far as {@link WriteSpec#overwrite} says. */
    OVERWRITE,
    /** They stay, and so does the record of what they were loaded from. See {@link Appending}. */
    APPEND,
    /**
     * Each change names some of them, and its new files hold the same rows unless it says
     * otherwise.
     */
    REPLACE;

    /** The one that some options ask for. */
    public static Mode of(WriteSpec spec) {
      if (spec.inPlace()) {
        return REPLACE;
      }
      return spec.append() != null
          ? APPEND
          : spec.overwrite() == Overwrite.NEVER ? CREATE : OVERWRITE;
    }
  }

  /**
   * The transaction of an append to a folder or a table. Its commit may throw {@link
   * ConflictException}.
   */
  interface Appending extends Transaction {
    /** What the dataset had loaded when the transaction began. */
    LoadRecord loaded();

    /** Takes what the commit adds to that, together with the rows. */
    void remember(List<Loaded> entries);
  }

  /**
   * The new files of one group of rows.
   *
   * @param removed the files to replace, which may be none
   * @param added by their place, which has their partition, in the order of the rows
   * @param hasDefaultOrder whether the rows are in the order of {@link Dataset#defaults}
   * @param dropsRows whether some rows that were read are not among the new ones
   */
  record Change(
      List<DataFile> removed,
      Map<Placement, List<NewFile>> added,
      PartitionSpec partitioning,
      Suffix suffix,
      boolean hasDefaultOrder,
      boolean dropsRows) {
    /** All new ones, in their order. */
    public List<NewFile> files() {
      return added.values().stream().flatMap(List::stream).toList();
    }
  }

  /**
   * A change that was not made, so that its old files stay.
   *
   * @param cause null if another writer was in the way, and a new attempt may succeed
   */
  record Skipped(List<DataFile> files, @Nullable RuntimeException cause) {}

  /** Where new files are started. It is null in a dry run, and for standard output. */
  @Nullable StagingArea outputs();

  /** Where a new file will lie, if that is known before all are written. */
  default @Nullable Location locationOf(Placement place, int index) {
    return null;
  }

  /** The same for a file of a change that removes some others, which may be none. */
  default @Nullable Location locationOf(Placement place, int index, List<DataFile> removed) {
    return locationOf(place, index);
  }

  /** Whether a commit deletes rows, so that the new files have to be read back first. */
  boolean replacesData();

  /** Whether each new file has to come with its {@link FileStats}. */
  default boolean needsStatistics() {
    return false;
  }

  /** Whether the dataset's columns stay known if a change brings no file. */
  default boolean keepsSchema(PartitionSpec partitioning) {
    return false;
  }

  /**
   * Takes a change, which readers do not see yet, and returns the names of its new files in order.
   */
  List<String> add(Change change);

  /**
   * Refuses changes that do not fit the files that stay. Returns how many rows they delete for
   * good, or nothing if some old file cannot be read.
   *
   * @param writer of the new files
   */
  default OptionalLong prepare(FormatWriter writer, Job job) {
    return OptionalLong.of(0);
  }

  /**
   * Takes what the dataset is to remember for later writes.
   *
   * @param hasGrown whether the new files have fields that the old ones lack
   */
  default void describe(Conventions conventions, boolean hasGrown) {}

  /**
   * Takes the definition that a table's new files are written for, before any is begun. A
   * compaction that gives one has to replace every file. Its commit is then all or nothing, and may
   * throw {@link ConflictException}.
   */
  default void define(TableDefinition table) {}

  /** The files that the changes so far take out of a table, if {@link #prepare} does not count. */
  default Optional<TableSource> displaced() {
    return Optional.empty();
  }

  /** Frees the room of the changes so far, by committing them if each may be seen by itself. */
  default List<Skipped> flush() {
    return List.of();
  }

  /** Forgets the changes since the last {@link #flush}, so that no commit shows them. */
  void rollBack();

  /** Shows readers all changes that they cannot see yet. In a dry run it changes nothing. */
  List<Skipped> commit();

  /** Commits to the dataset of some name, and throws if a change was skipped. */
  default void commitAll(String name) {
    for (Skipped change : commit()) {
      throw change.cause() != null
          ? change.cause()
          : new BadFileException(
              BadFileException.Kind.FILE_CHANGED,
              name,
              "other writers kept changing "
                  + name
                  + ", so the new files were not committed; run again");
    }
  }

  /** What the user should know of the commits so far. */
  default List<Finding> findings() {
    return List.of();
  }

  @Override
  void close();
}
