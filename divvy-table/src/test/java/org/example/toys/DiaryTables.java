package org.example.toys;

import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Replacement;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * A toy table format with a log in memory, whose commits only add files. A table is named {@code
 * *.diary}, and another writer is always first at one that is named {@code busy.diary}.
 */
public class DiaryTables implements TableFormat {
  private static final Map<String, List<DataFile>> LOGS = new ConcurrentHashMap<>();

  @Override
  public boolean claims(String name) {
    return name.endsWith(".diary");
  }

  @Override
  public TableSource open(List<String> names, ReadSpec options) {
    List<DataFile> files = List.copyOf(LOGS.getOrDefault(names.get(0), List.of()));
    return new TableSource(
        Suffix.of(".parquet").orElseThrow(),
        files,
        PartitionSpec.NONE,
        new Listing(List.of(), files.stream().map(DataFile::file).toList()),
        List.of());
  }

  @Override
  public Dataset dataset(String name, ReadSpec reading, WriteSpec writing) {
    Location folder = Location.of(name);
    return new SnapshotDataset(
        name, folder, writing.dryRun(), open(List.of(name), reading), WriteDefaults.NONE) {
      @Override
      protected Location folderFor(PartitionValues partition, String file) {
        return folder.resolve(partition.path());
      }

      @Override
      protected Optional<List<Finding>> tryCommit(List<Replacement> changes) {
        if (name.endsWith("busy.diary")) {
          return Optional.empty();
        }
        List<DataFile> log = LOGS.computeIfAbsent(name, first -> new ArrayList<>());
        for (Added file : changes.stream().flatMap(change -> change.added().stream()).toList()) {
          log.add(
              new DataFile(
                  Snapshots.fileOf(name, folder, file.location(), file.bytes()), file.partition()));
        }
        return Optional.of(
            List.of(new Finding(Finding.Kind.COMMITTED, name + " has " + log.size() + " files")));
      }

      @Override
      protected Predicate<DataFile> refresh() {
        return file -> true;
      }
    };
  }
}
