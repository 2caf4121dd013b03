package org.example.toys;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A toy table format. A folder named {@code *.ledger} has a list that says which of its CSV files
 * count.
 */
public class LedgerTables implements TableFormat {
  @Override
  public boolean claims(String name) {
    return name.endsWith(".ledger");
  }

  /** Each line has a file's name and, in a partitioned table, its partition. */
  private static List<String> entries(String table) {
    try {
      return Location.of(table + "/list").exists()
          ? Files.readAllLines(Path.of(table, "list"))
          : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public TableSource open(List<String> names, ReadSpec options) {
    String table = names.get(0);
    List<DataFile> files =
        entries(table).stream()
            .map(line -> line.split(" ", -1))
            .map(
                entry ->
                    new DataFile(
                        InputFile.at(Location.of(table).resolve(entry[0]), entry[0]),
                        PartitionValues.parse(List.of(entry[1]))))
            .toList();
    return new TableSource(
        Suffix.of(".csv").orElseThrow(),
        files,
        PartitionSpec.NONE,
        new Listing(List.of(), files.stream().map(DataFile::file).toList()),
        List.of());
  }

  @Override
  public Dataset dataset(String table, ReadSpec reading, WriteSpec writing) {
    return new Dataset() {
      @Override
      public TableSource source(Consumer<BadFileException> leftOut) {
        return open(List.of(table), reading);
      }

      @Override
      public Transaction begin(Transaction.Mode mode, Destination.Kind kind) {
        return transaction(table, mode);
      }
    };
  }

  private static Transaction transaction(String table, Transaction.Mode mode) {
    List<String> listed = new ArrayList<>(entries(table));
    new File(table).mkdirs();
    return new Transaction() {
      @Override
      public StagingArea outputs() {
        return new StagingArea(Location.of(table), table);
      }

      @Override
      public boolean replacesData() {
        return mode == Mode.REPLACE;
      }

      @Override
      public List<String> add(Change change) {
        change
            .removed()
            .forEach(old -> listed.removeIf(line -> line.startsWith(old.file().name())));
        List<String> names = new ArrayList<>();
        change
            .added()
            .forEach(
                (partition, files) ->
                    files.forEach(
                        file -> {
                          names.add(file.stagedId());
                          listed.add(file.stagedId() + " " + partition.folder());
                        }));
        return names;
      }

      @Override
      public void rollBack() {
        listed.clear();
        listed.addAll(entries(table));
      }

      @Override
      public List<Skipped> commit() {
        try {
          Files.write(Path.of(table, "list"), listed);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        return List.of();
      }

      @Override
      public void close() {}
    };
  }
}
