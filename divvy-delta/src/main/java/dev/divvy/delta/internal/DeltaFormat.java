package dev.divvy.delta.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.SnapshotFormat;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.History;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.ServiceLoader;

/** Takes a folder that has a {@code _delta_log}. */
public final class DeltaFormat extends SnapshotFormat {
  /** For {@link ServiceLoader}. */
  public DeltaFormat() {
    super("a Delta Lake table", DeltaLog.FOLDER);
  }

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public boolean claims(String path) {
    return !path.isEmpty() && Location.of(path).resolve(DeltaLog.FOLDER).isFolder();
  }

  @Override
  protected TableSource open(String name, ReadSpec options) {
    DeltaLog log = DeltaLog.read(name);
    log.protocol().requireReadable(name);
    return DeltaSource.of(log, options, false);
  }

  @Override
  public void requireWritable(String name, Transaction.Mode mode, WriteSpec options) {
    super.requireWritable(name, mode, options);
    requireSafeCommits(name, options);
  }

  @Override
  public History history(String name, ReadSpec reading, CommitSpec commits, boolean dryRun) {
    DeltaLog log = DeltaLog.read(name);
    requireUnshared(name, log.root);
    return new DeltaHistory(log);
  }

  @Override
  public Dataset dataset(String name, ReadSpec reading, WriteSpec writing) {
    if (!writing.inPlace() && !hasCommits(name)) {
      return new DeltaOutput(DeltaLog.unborn(name), writing);
    }
    boolean removesRows = writing.overwrite() != Overwrite.NEVER;
    DeltaLog log = DeltaLog.read(name, writing.inPlace() || removesRows);
    log.protocol().requireRewritable(name);
    requireUnshared(name, log.root);
    if (writing.inPlace()) {
      return new DeltaDataset(log, reading, writing);
    }
    try {
      WriteRules.require(name, log.metadata(), removesRows);
      DeltaDefinition.of(log, Map.of(), writing)
          .stored(); // It refuses a schema that no file can have.
    } catch (Struct.MalformedException e) {
      throw log.damaged(e);
    }
    return new DeltaOutput(log, writing);
  }

  private static boolean hasCommits(String name) {
    Location log = Location.of(name).resolve(DeltaLog.FOLDER);
    try {
      return log.isFolder()
          && log.io().list(log).stream()
              .anyMatch(file -> Character.isDigit(file.location().name().charAt(0)));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the log of " + name, e);
    }
  }
}
