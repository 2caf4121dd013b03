package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.WrongGuessException;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.TimeTooFineException;
import dev.divvy.table.option.Overwrite;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a new output, or in the place of an old one. {@link Compaction} is its twin for
 * files that stay where they are.
 */
public final class OutputWrite {
  private final Destination destination;
  private final Transaction.Mode mode;
  private final ReadSpec reading;
  private final WriteSpec spec;

  private OutputWrite(Destination destination, ReadSpec reading, WriteSpec spec) {
    this.destination = destination;
    this.mode =
        spec.overwrite() == Overwrite.NEVER ? Transaction.Mode.CREATE : Transaction.Mode.OVERWRITE;
    this.reading = reading;
    this.spec = spec;
  }

  /**
   * Writes the format that was asked for, or else the one that the name or the input suggests.
   *
   * @param reading how the files that the output has are read
   */
  public static WriteReport run(
      Relation rows, String name, @Nullable FileFormat asked, ReadSpec reading, WriteSpec spec) {
    Destination destination = WritePlanner.destinationOf(rows, name, asked, spec);
    if (name.equals(InputFile.STANDARD) && !rows.runner().runsHere()) {
      throw new BadInputException("executors cannot write to standard output; name a file");
    }
    WritePlanner.requireRoom(destination, rows.verb() == null ? 1 : rows.verb().count().orElse(1));
    OutputWrite write = new OutputWrite(destination, reading, spec);
    boolean mayStartAgain =
        destination.kind() != Destination.Kind.STANDARD_OUTPUT && rows.properties().keepsRows();
    return mayStartAgain && destination.suffix().format().traits().storesTypes()
        ? write.byTrial(rows)
        : write.write(rows);
  }

  /**
   * Types are guessed from the first rows, and times are taken to fit microseconds. A row that
   * shows otherwise starts the write again, which is rare and so cheaper than a pass to make sure.
   */
  private WriteReport byTrial(Relation rows) {
    try {
      Optional<Relation> guessed = guess(rows);
      if (guessed.isPresent()) {
        return write(guessed.get());
      }
    } catch (WrongGuessException e) {
      // What was staged is gone, and the columns are now found from all rows.
    }
    TableScan scan = rows.scans().get(0);
    if (scan.types().hasTimesInMicros()) {
      scan.rows().allowRereading();
    }
    Set<String> inNanos = new HashSet<>();
    for (Relation typed = rows; ; ) {
      try {
        return write(typed);
      } catch (TimeTooFineException e) {
        if (!scan.types().isDeclared(e.column()) || !inNanos.add(e.column())) {
          throw e;
        }
        typed = typed.withNanos(e.column());
      }
    }
  }

  /** Is empty if the write names a column that the first rows lack, since that may yet come. */
  private Optional<Relation> guess(Relation rows) {
    try {
      Optional<Relation> guessed =
          rows.withGuessedTypes().filter(typed -> !typed.columns().all().isEmpty());
      guessed.ifPresent(typed -> plan(typed).groups().forEach(group -> group.writer(spec)));
      return guessed;
    } catch (BadInputException e) {
      return Optional.empty();
    }
  }

  private WritePlan plan(Relation rows) {
    boolean mayPart =
        !destination.isOneFile() && destination.suffix().format().traits().storesTypes();
    List<WritePlan.Group> groups = new ArrayList<>();
    for (Relation part : mayPart ? rows.storedApart() : List.of(rows)) {
      WriteKeys keys = WriteKeys.find(part, destination, spec);
      groups.add(WritePlanner.group(part, keys, destination, spec, null));
    }
    return new WritePlan(mode, spec, groups);
  }

  private WriteReport write(Relation rows) {
    try (Dataset dataset =
            TableFormat.toWrite(destination.name(), mode, reading, spec, rows.listings());
        Transaction transaction = dataset.begin(mode, destination.kind())) {
      WriteReport report = new WriteReport();
      int groups = WriteExecutor.run(plan(rows), transaction, report).size();
      transaction.commitAll(destination.name());
      report.findings.addAll(transaction.findings());
      if (groups > 1) {
        report.findings.add(
            0,
            new Finding(
                Finding.Kind.KEPT_APART,
                "the files shred a VARIANT in "
                    + groups
                    + " ways, and those of each were written by themselves"));
      }
      return report;
    }
  }
}
