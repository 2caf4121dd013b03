package dev.divvy.iceberg.internal;

import dev.divvy.table.internal.snapshot.SnapshotFormat;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.History;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteSpec;
import java.util.ServiceLoader;

/** Takes a table's folder, one of its metadata files, or its name in a catalog. */
public final class IcebergFormat extends SnapshotFormat {
  /** For {@link ServiceLoader}. */
  public IcebergFormat() {
    super("an Iceberg table", "metadata");
  }

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public boolean claims(String path) {
    return MetadataFiles.isTable(path);
  }

  @Override
  public boolean hasCatalogs() {
    return true;
  }

  @Override
  protected TableSource open(String name, ReadSpec options) {
    try (LoadedTable table = LoadedTable.load(name, options)) {
      return table.reading(() -> new IcebergSnapshot(table).source(options, false));
    }
  }

  @Override
  public History history(String name, ReadSpec reading, CommitSpec commits, boolean dryRun) {
    LoadedTable table = LoadedTable.load(name, reading);
    try {
      requireCommittable(
          table,
          reading,
          WriteSpec.inPlace(null, reading.zone(), FormatOptions.NONE, dryRun, commits));
      return new IcebergHistory(table, reading.isInCatalog(name));
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
  }

  @Override
  public Dataset dataset(String name, ReadSpec reading, WriteSpec writing) {
    LoadedTable table =
        writing.inPlace()
            ? LoadedTable.load(name, reading)
            : LoadedTable.find(name, reading).orElse(null);
    if (table == null) {
      if (!reading.isInCatalog(name)) {
        requireSafeCommits(name, writing);
      }
      return new IcebergOutput(name, null, reading, writing);
    }
    try {
      requireCommittable(table, reading, writing);
      return table.reading(
          () ->
              writing.inPlace()
                  ? new IcebergDataset(table, new IcebergSnapshot(table), reading, writing)
                  : new IcebergOutput(name, table, reading, writing));
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
  }

  private void requireCommittable(LoadedTable table, ReadSpec reading, WriteSpec writing) {
    requireUnshared(table.name, table.root());
    if (!reading.isInCatalog(table.name)) {
      table.requireOwnedByPath();
      requireSafeCommits(table.name, writing);
    }
  }
}
