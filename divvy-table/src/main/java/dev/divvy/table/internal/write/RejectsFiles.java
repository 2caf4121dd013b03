package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that a write fills with the bad records of its inputs. */
final class RejectsFiles implements AutoCloseable {
  private final Map<Rejects, Transaction> files = new LinkedHashMap<>();
  private final Suffix suffix;

  RejectsFiles(Relation rows, WriteSpec options, Destination data) {
    this.suffix = data.suffix();
    try {
      for (TableScan scan : rows.allScans()) {
        scan.rejects()
            .ifPresent(rejects -> files.put(rejects, begin(rejects.name(), rows, options, data)));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static Transaction begin(
      String name, Relation rows, WriteSpec options, Destination data) {
    if (name.isEmpty()
        || name.equals(InputFile.STANDARD)
        || Location.of(name).real().startsWith(Location.of(data.name()).real())) {
      throw new BadInputException(
          "ReadOptions.rejects needs a file of its own, outside the output, and not '"
              + name
              + "'");
    }
    return TableFormat.at(name)
        .begin(
            new Destination(name, Destination.Kind.FILE, data.suffix()), options, rows.listings());
  }

  /** Without bad records it makes no file, but it empties one that an earlier run left. */
  void commit() {
    files.forEach(
        (rejects, file) -> {
          if (!rejects.isEmpty() || file.replacesData()) {
            Placement place = new Placement("", PartitionValues.NONE, rejects.name());
            file.commit(
                new Transaction.Change(
                    List.of(),
                    Map.of(
                        place,
                        List.of(
                            NewFile.write(
                                file.outputs(), file.locationOf(place, 0), rejects::writeTo))),
                    PartitionSpec.NONE,
                    suffix));
          }
        });
  }

  @Override
  public void close() {
    files.values().forEach(Transaction::close);
  }
}
