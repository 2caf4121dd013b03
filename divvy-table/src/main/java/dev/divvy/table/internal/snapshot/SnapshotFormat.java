package dev.divvy.table.internal.snapshot;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ManagedTables;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** A format whose tables have a log that lists their files. */
public abstract class SnapshotFormat implements TableFormat {
  private final String kind;
  private final String logFolder;

  /**
   * Takes what one of its tables is called, such as "an Iceberg table", and its log's subfolder.
   */
  protected SnapshotFormat(String kind, String logFolder) {
    this.kind = kind;
    this.logFolder = logFolder;
  }

  /** The current snapshot of one table. */
  protected abstract TableSource open(String name, ReadSpec options);

  @Override
  public final TableSource open(List<String> names, ReadSpec options) {
    if (names.size() > 1) {
      throw new BadInputException(
          names.get(0) + " is " + kind + ", which is read by itself; name no other input");
    }
    return open(names.get(0), options);
  }

  @Override
  public void requireWritable(String name, Transaction.Mode mode, WriteSpec options) {
    if (mode != Transaction.Mode.REPLACE && Destination.kindOf(name) != Destination.Kind.FOLDER) {
      throw new BadInputException(
          name + " names a file, and " + kind + " is a folder; choose another name");
    } else if (options.names() != null || !options.shares().isEmpty()) {
      throw new BadInputException(
          Message.of(
              name + " is " + kind + ", which places and names its files by itself; leave out ",
              options.names() != null ? Option.NAME : Option.SPLIT));
    } else if (!options.dryRun()) {
      TableFiles.prepareFor(Location.of(name));
    }
  }

  /** Refuses a table whose folder belongs to another system too, such as Hudi. */
  protected final void requireUnshared(String name, Location root) {
    try {
      ManagedTables.refuseShared(root, name, logFolder);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + name, e);
    }
  }

  /** Refuses a path where a commit could undo another writer's, or be undone by it. */
  protected final void requireSafeCommits(String name, WriteSpec options) {
    Location table = Location.of(name);
    if (!TableFiles.canCommitAt(table)) {
      throw new BadInputException(
          name
              + " is "
              + kind
              + " in a store where Divvy cannot commit safely; use the engine that writes it");
    } else if (!table.io().isAtomic() && !options.commits().areConditional() && !options.dryRun()) {
      throw new BadInputException(
          Message.of(
              name,
              " is ",
              kind,
              " on S3, where Spark by default overwrites another writer's commit; give ",
              Option.CONDITIONAL_COMMITS,
              " if all that write to it during the run commit conditionally"));
    } else if (!options.dryRun()) {
      TableFiles.requireConditionalWrites(table);
    }
  }
}
