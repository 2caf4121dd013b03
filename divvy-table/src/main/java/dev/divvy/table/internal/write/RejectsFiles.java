package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.plan.Job;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Output;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that a write fills with the bad records of its inputs. */
final class RejectsFiles implements AutoCloseable {
  private final Map<TableScan, Transaction> files = new LinkedHashMap<>();
  private final Suffix suffix;
  private final Relation rows;
  private final boolean isAppend;

  /** Has the records set aside that would fail the plan. Only a plan of one group can have any. */
  RejectsFiles(WritePlan plan) {
    WritePlan.Group group = plan.groups().get(0);
    this.suffix = group.destination().suffix();
    this.rows = group.rows();
    this.isAppend = plan.mode() == Transaction.Mode.APPEND;
    try {
      for (TableScan scan : rows.allScans()) {
        scan.rejects().ifPresent(rejects -> files.put(scan, begin(rejects.name(), plan)));
      }
      RowChecks.screened(rows)
          .flatMap(TableScan::rejects)
          .ifPresent(rejects -> rejects.setChecks(RowChecks.ofRecords(group, plan.spec())));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Transaction begin(String name, WritePlan plan) {
    if (name.isEmpty()
        || name.equals(InputFile.STANDARD)
        || Location.of(name)
            .real()
            .startsWith(Location.of(plan.groups().get(0).destination().name()).real())) {
      throw new BadInputException(
          Message.of(
              Option.REJECTS,
              " needs a file of its own, outside the output, and not '",
              name,
              "'"));
    }
    return Output.of(name, null, null)
        .open(plan.mode(), plan.spec(), rows.listings())
        .begin(plan.mode(), Destination.Kind.FILE);
  }

  /** Refuses a run that has set too many records aside. */
  void requireWithinLimit(Job job) {
    files.forEach(
        (scan, file) -> {
          Rejects rejects = scan.rejects().orElseThrow();
          long[] kept = InputReport.rowsOfEach(scan, job);
          if (isAppend) {
            rejects.requireWithinLimit(scan.files(), kept);
          } else {
            rejects.requireWithinLimit(Arrays.stream(kept).sum());
          }
        });
  }

  /**
   * Without bad records it makes no file, but an overwrite empties one that an earlier run left.
   */
  void commit() {
    files.forEach(
        (scan, file) -> {
          Rejects rejects = scan.rejects().orElseThrow();
          if (!rejects.isEmpty() || file.replacesData()) {
            Placement place = new Placement("", PartitionValues.NONE, rejects.name());
            NewFile records =
                NewFile.write(file.outputs(), file.locationOf(place, 0), rejects::writeTo);
            file.add(
                new Transaction.Change(
                    List.of(),
                    Map.of(place, List.of(records)),
                    PartitionSpec.NONE,
                    suffix,
                    false,
                    false));
            file.commitAll(rejects.name());
          }
        });
  }

  @Override
  public void close() {
    files.keySet().forEach(scan -> scan.rejects().orElseThrow().setChecks(List.of()));
    files.values().forEach(Transaction::close);
  }
}
