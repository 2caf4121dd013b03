package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.plan.Origin;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.scan.WrongGuessException;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.Output;
import dev.divvy.table.internal.spi.Precedent;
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
 * Writes rows to a new output, in the place of an old one, or beside its files. {@link Compaction}
 * is its twin for files that stay where they are.
 */
public final class OutputWrite {
  private final Transaction transaction;
  private final String name;
  private final @Nullable FileFormat asked;
  private final WriteSpec spec;

  /** Null unless the output keeps files or a definition, which the new files have to fit. */
  private final @Nullable Following following;

  /** Null unless the output is a table. */
  private final Dataset.@Nullable Declared table;

  private Conventions first = Conventions.NONE;

  OutputWrite(Dataset dataset, Transaction transaction, Output output, WriteSpec spec) {
    this.transaction = transaction;
    this.name = output.name();
    this.asked = output.format();
    this.spec = spec;
    this.table = dataset instanceof Dataset.Declared declared ? declared : null;
    boolean follows =
        table != null
            || spec.append() != null
            || (spec.overwrite() == Overwrite.PARTITIONS
                && Destination.kindOf(name) == Destination.Kind.FOLDER);
    this.following =
        follows
            ? dataset.layout().map(old -> new Following(name, old, asked, spec)).orElse(null)
            : null;
  }

  /** Writes the format that was asked for, or else the one that the name or the input suggests. */
  public static WriteReport run(Lineage rows, Output output, WriteSpec spec) {
    // An output that stays in part says how the input is read, and a pipe can be opened only once.
    Lineage.Input input =
        output.staysInPart(spec.overwrite()) && !rows.runsPrograms()
            ? rows.input().orElse(null)
            : null;
    Lineage listed = input == null ? rows : rows.from(input.with(input.open()));
    Destination.Kind kind =
        input != null
            ? Destination.kindOf(output.name())
            : WritePlanner.destinationOf(toCheck(rows), output.name(), output.format(), spec)
                .kind();
    List<Listing> listings =
        input != null
            ? List.of(listed.input().orElseThrow().open().listing())
            : toCheck(rows).listings();
    Transaction.Mode mode = Transaction.Mode.of(spec);
    try (Dataset dataset = output.open(mode, spec, listings);
        Transaction transaction = dataset.begin(mode, kind)) {
      OutputWrite write = new OutputWrite(dataset, transaction, output, spec);
      WriteReport report = write.stage(listed);
      write.commit(report);
      return report;
    }
  }

  /**
   * The rows to hold against the output before it is opened. No program runs until that has
   * succeeded, and the partitions that programs get say nothing of the number of files.
   */
  private static Relation toCheck(Lineage rows) {
    return rows.runsPrograms()
        ? rows.beforePrograms().relation().withVerb(new Verb.Coalesce(Origin.of("write"), 1))
        : rows.relation();
  }

  /** Writes the files, and adds them to the transaction. If it fails, that has none of them. */
  WriteReport stage(Lineage all) {
    Lineage lineage = all.afterPrograms();
    if (following != null) {
      return following.write(lineage, this::writeConformed);
    }
    Relation rows = lineage.relation();
    Destination destination = WritePlanner.destinationOf(rows, name, asked, spec);
    first = FirstLoad.conventionsOf(lineage, destination.suffix(), spec);
    transaction.describe(first, false);
    boolean mayStartAgain =
        destination.kind() != Destination.Kind.STANDARD_OUTPUT && rows.properties().keepsRows();
    try {
      return mayStartAgain && destination.suffix().format().traits().storesTypes()
          ? byTrial(rows)
          : write(rows);
    } catch (TimeTooFineException e) {
      throw table == null ? e : new BadInputException(TableColumns.tooFine(e), e);
    }
  }

  private WriteReport writeConformed(Conformed conformed) {
    transaction.describe(conformed.conventions(), conformed.hasGrown());
    return execute(plan(conformed));
  }

  private WritePlan plan(Conformed conformed) {
    return new WritePlan(
        Transaction.Mode.of(spec), conformed.spec(), List.of(conformed.plan(name)));
  }

  /** Whether no old file stays, so that these rows decide what the output is like. */
  boolean isFirst() {
    return following == null;
  }

  void commit(WriteReport report) {
    transaction.commitAll(name);
    report.findings.addAll(transaction.findings());
  }

  /**
   * Types are guessed from the first rows, and times are taken to fit microseconds. A row that
   * shows otherwise starts the write again, which is rare and so cheaper than a pass to make sure.
   */
  private WriteReport byTrial(Relation rows) {
    try {
      Optional<Relation> guessed =
          table == null || table.mayDefineAgain() ? guess(rows) : Optional.empty();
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
      guessed
          .map(this::plan)
          .ifPresent(plan -> plan.groups().forEach(group -> group.writer(plan.spec())));
      return guessed;
    } catch (BadInputException e) {
      return Optional.empty();
    }
  }

  private WritePlan plan(Relation rows) {
    Destination destination = WritePlanner.destinationOf(rows, name, asked, spec);
    if (table != null) {
      return plan(NewTable.conform(rows, table, destination, first, spec));
    }
    boolean mayPart =
        !destination.isOneFile() && destination.suffix().format().traits().storesTypes();
    List<WritePlan.Group> groups = new ArrayList<>();
    for (Relation part : mayPart ? rows.storedApart() : List.of(rows)) {
      WriteKeys keys = WriteKeys.find(part, destination, spec);
      groups.add(WritePlanner.group(part, keys, destination, spec, null));
    }
    return new WritePlan(Transaction.Mode.of(spec), spec, groups);
  }

  private WriteReport write(Relation rows) {
    return execute(plan(rows));
  }

  private WriteReport execute(WritePlan plan) {
    WriteReport report = new WriteReport();
    Optional.ofNullable(plan.spec().precedent())
        .map(Precedent::table)
        .ifPresent(transaction::define);
    int groups;
    try {
      groups = WriteExecutor.run(plan, transaction, report).size();
    } catch (BadInputException e) {
      transaction.rollBack();
      throw e;
    }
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
