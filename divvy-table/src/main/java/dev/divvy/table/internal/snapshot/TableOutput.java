package dev.divvy.table.internal.snapshot;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Append;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table whose rows a write adds to or replaces, or that it makes. */
public abstract class TableOutput implements Dataset.Declared {
  /** Which of the old rows go. */
  public enum Removal {
    NONE,
    /** Those of the partitions that get new ones. */
    PARTITIONS,
    ALL
  }

  /**
   * One commit.
   *
   * @param state the id of the {@link LoadState} that it names, or 0 if it leaves that as it is
   */
  public record Load(List<Added> files, Removal removal, boolean hasTableOrder, long state) {}

  /** As the user wrote it. */
  protected final String name;

  protected final WriteSpec writing;

  private @Nullable LoadState state;

  protected TableOutput(String name, WriteSpec writing) {
    this.name = name;
    this.writing = writing;
  }

  /** Its folder. That of a new table in a catalog is known once that has been {@link #adopt}ed. */
  protected abstract Location root();

  /** The folder of its log, if it is a new table that no catalog places. */
  protected abstract @Nullable Location newLog();

  /** Whether it had been made when it was opened. */
  protected abstract boolean exists();

  /** What it declares, with the keys that Divvy computes for it. It is asked only if it exists. */
  protected abstract TableDefinition definition(Map<String, String> derived);

  /** Takes one of its own definitions, which the next commit is to make the current one. */
  protected abstract void adopt(TableDefinition definition);

  /** The folder for a new file of some name. It refuses a partition that the table cannot have. */
  protected abstract Location folderFor(PartitionValues partition, String file);

  /** Files whose owner and permissions the new ones get. */
  protected abstract List<InputFile> models();

  /** The id of the last {@link LoadState} that was committed, or 0. */
  protected abstract long lastState();

  /** The state that still holds after any rollback, unless its file is gone. */
  protected abstract Optional<LoadState> stateInEffect(LoadState last);

  /** Its version or sequence number, as {@link LoadState#after} has it. */
  protected abstract long position();

  /** The files that a commit would take out. */
  protected abstract TableSource displacedBy(Load load);

  /** As {@link SnapshotDataset#tryCommit}. */
  protected abstract Optional<List<Finding>> tryCommit(Load load) throws IOException;

  /** Learns the newest snapshot, and says whether the table is still defined as it was. */
  protected abstract boolean refresh();

  final Removal removal() {
    return switch (writing.overwrite()) {
      case NEVER -> Removal.NONE;
      case PARTITIONS -> Removal.PARTITIONS;
      case SAME_KEYS, ALL -> Removal.ALL;
    };
  }

  /** The state as it was when the table was opened. */
  final LoadState stateAtStart() {
    if (state == null) {
      state = currentState();
    }
    return state;
  }

  /** It refuses a table whose state is lost, unless the write starts a new record anyway. */
  final LoadState currentState() {
    boolean startsAnew =
        removal() == Removal.ALL
            || (writing.append() != null && writing.append().files() == Append.ALL);
    Optional<LoadState> found =
        lastState() == 0
            ? Optional.of(LoadState.NONE)
            : LoadState.read(root(), lastState()).flatMap(this::stateInEffect);
    if (found.isEmpty() && !startsAnew) {
      throw new BadInputException(
          Message.of(
              "files of "
                  + root().resolve(LoadState.FOLDER)
                  + " are missing, so nobody can tell what ",
              name + " has loaded; restore them from a copy, or start a new record with ",
              Option.APPEND_ALL,
              " and only the files that are new"));
    }
    return found.orElse(LoadState.NONE);
  }

  @Override
  public final Optional<DatasetLayout> layout() {
    return !exists()
        ? Optional.empty()
        : Optional.of(
            DatasetLayout.of(
                definition(stateAtStart().derived()),
                stateAtStart().conventions(),
                writing.partitionBy()));
  }

  @Override
  public final TableSource source(Consumer<BadFileException> leftOut) {
    return displacedBy(new Load(List.of(), Removal.ALL, false, 0));
  }

  @Override
  public final Transaction begin(Transaction.Mode mode, Destination.Kind kind) {
    if (mode == Transaction.Mode.CREATE && exists()) {
      throw new BadInputException(
          Message.of(
              name + " is a table already; add rows with ",
              Option.APPEND,
              ", or replace them with ",
              Option.OVERWRITE));
    }
    return new TableLoad(this);
  }
}
