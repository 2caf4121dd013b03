package dev.divvy.delta.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.SnapshotFormat;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import java.util.ServiceLoader;

/** Takes a folder that has a {@code _delta_log}. */
public final class DeltaFormat extends SnapshotFormat {
  /** For {@link ServiceLoader}. */
  public DeltaFormat() {
    super("a Delta Lake table", DeltaLog.FOLDER);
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
  public Dataset dataset(String name, ReadSpec reading, WriteSpec writing) {
    DeltaLog log = DeltaLog.read(name);
    log.protocol().requireRewritable(name);
    requireUnshared(name, log.root);
    return new DeltaDataset(log, reading, writing);
  }
}
