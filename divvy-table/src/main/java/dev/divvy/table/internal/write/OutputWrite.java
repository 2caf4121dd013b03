package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.WrongGuessException;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.TimeTooFineException;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends rows through a {@link Rewrite} to a new output, as {@link Compaction} does in place. */
public final class OutputWrite {
  private OutputWrite() {}

  /**
   * Writes rows to the output of some name, in the format that was asked for or else that it
   * suggests.
   */
  public static WriteReport run(
      Relation rows, String name, @Nullable FileFormat asked, WriteSpec spec) {
    Destination destination = Rewrite.destinationOf(rows, name, asked, spec);
    if (name.equals(InputFile.STANDARD) && !rows.runner().runsHere()) {
      throw new BadInputException("executors cannot write to standard output; name a file");
    }
    Rewrite.requireRoom(destination, rows.verb() == null ? 1 : rows.verb().count().orElse(1));
    if (destination.suffix().format().traits().storesTypes()
        && destination.kind() != Destination.Kind.STANDARD_OUTPUT) {
      Optional<Relation> guessed =
          rows.withGuessedTypes().filter(typed -> hasAllKeys(typed, spec, destination));
      try {
        if (guessed.isPresent()) {
          return write(guessed.get(), destination, spec, Set.of());
        }
      } catch (WrongGuessException e) {
        // What was staged is gone, and the columns are now found from all rows.
      }
      if (rows.keepsRows()) {
        return writeInAnyUnit(rows, destination, spec);
      }
    }
    return write(rows, destination, spec, Set.of());
  }

  /**
   * Times are stored in microseconds, as most readers need, unless a column turns out to have finer
   * ones.
   */
  private static WriteReport writeInAnyUnit(
      Relation rows, Destination destination, WriteSpec spec) {
    TableScan scan = rows.scans().get(0);
    if (scan.types().hasTimesInMicros()) {
      scan.rows().allowRereading();
    }
    Set<String> inNanos = new HashSet<>();
    while (true) {
      try {
        return write(rows, destination, spec, Set.copyOf(inNanos));
      } catch (TimeTooFineException e) {
        if (!scan.types().isDeclared(e.column()) || !inNanos.add(e.column())) {
          throw e;
        }
      }
    }
  }

  /** A column that the first rows lack may yet come. */
  private static boolean hasAllKeys(Relation guessed, WriteSpec spec, Destination destination) {
    try {
      List<Column> columns = guessed.columns().all();
      spec.rowGroups()
          .bloomFilters()
          .forEach(name -> KeyExpression.parse(name, columns, spec.zone()));
      Rewrite.orderingOf(guessed, new OutputKeys(guessed, spec, destination), spec);
      return !columns.isEmpty();
    } catch (BadInputException e) {
      return false;
    }
  }

  private static WriteReport write(
      Relation rows, Destination destination, WriteSpec spec, Set<String> inNanos) {
    try (Transaction transaction =
        TableFormat.at(destination.name()).begin(destination, spec, rows.listings())) {
      List<Relation> parts =
          destination.isOneFile() || !destination.suffix().format().traits().storesTypes()
              ? List.of(rows)
              : rows.storedApart();
      return parts.size() == 1
          ? new Rewrite(rows, spec, destination, transaction, inNanos).run(Rewrite.Replaced.NOTHING)
          : writeApart(parts, destination, spec, new JointTransaction(transaction));
    }
  }

  private static WriteReport writeApart(
      List<Relation> parts, Destination destination, WriteSpec spec, JointTransaction joint) {
    List<WriteReport> reports =
        parts.stream()
            .map(
                part ->
                    new Rewrite(part, spec, destination, joint, Set.of())
                        .run(Rewrite.Replaced.NOTHING))
            .toList();
    List<Finding> findings =
        new ArrayList<>(
            List.of(
                new Finding(
                    Finding.Kind.KEPT_APART,
                    "the files shred a VARIANT in "
                        + parts.size()
                        + " ways, and those of each were written by themselves")));
    reports.forEach(report -> findings.addAll(report.input().findings()));
    InputReport first = reports.get(0).input();
    OptionalLong replacedRows = joint.prepareAll(parts.get(0).runner());
    return new WriteReport(
        reports.get(0).choice(),
        InputReport.join(
            first.format(),
            reports.stream().map(WriteReport::input).toList(),
            first.passedOver(),
            findings),
        reports.get(0).format(),
        joint.commitAll(),
        reports.stream().mapToLong(WriteReport::shuffledRows).sum(),
        replacedRows,
        List.of());
  }
}
