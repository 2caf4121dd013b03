package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.load.NewFiles;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.spi.AppendSpec;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.internal.spi.Output;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Append;
import dev.divvy.table.option.Overwrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Adds to a dataset what it has not loaded yet.
 *
 * <ol>
 *   <li>{@link NewFiles} lists the inputs, and tells which of them are new.
 *   <li>An {@link OutputWrite} does the table's operations on those alone.
 *   <li>If one of them may be left for a later run, the others are written again without it.
 *   <li>The rows are committed together with the record of their files. If another run was first,
 *       all of this starts again.
 * </ol>
 */
public final class AppendWrite {
  private static final int MAX_ROUNDS = 5;

  private final Lineage rows;
  private final Output output;
  private final String name;
  private final WriteSpec spec;
  private final AppendSpec append;

  /** Whether rows have been taken from a pipe or a program, which may not give them again. */
  private boolean hasDrained;

  private AppendWrite(Lineage rows, Output output, WriteSpec spec) {
    this.rows = rows;
    this.output = output;
    this.name = output.name();
    this.spec = spec;
    this.append = requireNonNull(spec.append());
  }

  /** As {@link OutputWrite#run}. */
  public static WriteReport run(Lineage rows, Output output, WriteSpec spec) {
    AppendWrite write = new AppendWrite(rows, output, spec);
    write.requireFeasible();
    for (int round = 1; ; round++) {
      try (Dataset dataset = output.open(Transaction.Mode.APPEND, spec, List.of());
          Transaction transaction =
              dataset.begin(Transaction.Mode.APPEND, Destination.Kind.FOLDER)) {
        return write.commit(dataset, (Transaction.Appending) transaction);
      } catch (ConflictException e) {
        if (round == MAX_ROUNDS || write.hasDrained) {
          throw e;
        }
      }
    }
  }

  private void requireFeasible() {
    if (Destination.kindOf(name) != Destination.Kind.FOLDER) {
      throw new BadInputException(
          Message.of(
              Option.APPEND, " adds files to a folder, and ", name, " is one file; name a folder"));
    } else if (spec.overwrite() != Overwrite.NEVER || !spec.shares().isEmpty()) {
      throw new BadInputException(
          Message.of(
              Option.APPEND,
              " cannot go with ",
              spec.shares().isEmpty() ? Option.OVERWRITE : Option.SPLIT,
              "; leave one out"));
    } else if (spec.names() != null && !spec.names().isNumbered()) {
      throw new BadInputException(
          Message.of(
              "each append needs names of its own; give ",
              Option.NAME,
              " a pattern that has ",
              Placement.NUMBER));
    } else if (listedInput().isEmpty()
        && append.files() == Append.NEW
        && append.batchId() == null
        && readsFiles()) {
      throw new BadInputException(
          Message.of(
              "the rows come from a table with a log or from several reads, so Divvy cannot tell which of them ",
              name,
              " has; name them with ",
              Option.BATCH_ID,
              ", or add them all with ",
              Option.APPEND_ALL));
    }
  }

  /** The input, if new files can be told from old ones. */
  private Optional<Lineage.Input> listedInput() {
    return rows.input().filter(input -> input.format() instanceof TableFormat.Listed);
  }

  private boolean readsFiles() {
    return rows.input().isPresent()
        || rows.beforePrograms().relation().scans().stream()
            .flatMap(scan -> scan.files().stream())
            .anyMatch(file -> !file.isStream());
  }

  private WriteReport commit(Dataset dataset, Transaction.Appending transaction) {
    OutputWrite write = new OutputWrite(dataset, transaction, output, spec);
    Lineage.Input input = listedInput().orElse(null);
    NewFiles files = new NewFiles(rows.divvy(), input, transaction.loaded(), append);

    WriteReport report;
    List<Loaded> entries = new ArrayList<>();
    if (files.hasSeenBatch()) {
      report = WriteReport.ofNothing("the batch '" + append.batchId() + "' was added before");
    } else {
      report = input == null ? stageAll(dataset, write) : stageNew(input, files, dataset, write);
      entries.addAll(files.entries());
      // A batch that lacks a file has to be run again, and only the record of files makes that
      // safe.
      if (append.batchId() != null && files.leftOut().isEmpty()) {
        entries.add(Loaded.batch(append.batchId()));
      } else if (append.batchId() != null && (hasDrained || append.files() == Append.ALL)) {
        files.leftOut().requireNone("this batch is added whole or not at all");
      }
    }
    transaction.remember(entries);
    write.commit(report);
    report.passedOver.addAll(files.passedOver());
    report.untouched.putAll(files.leftOut().waiting());
    report.failures.addAll(files.leftOut().failures());
    files.loadedAgain().ifPresent(report.findings::add);
    report.loadedBefore = files.loadedBefore();
    return report;
  }

  /** Writes the rows of a pipe or a program. */
  private WriteReport stageAll(Dataset dataset, OutputWrite write) {
    hasDrained = true;
    rows.beforePrograms()
        .relation()
        .listings()
        .forEach(listing -> output.refuseOverlap(dataset, listing));
    return write.stage(rows);
  }

  private WriteReport stageNew(
      Lineage.Input input, NewFiles files, Dataset dataset, OutputWrite write) {
    for (TableSource source = files.source(); source != null; source = files.source()) {
      output.refuseOverlap(dataset, source.listing());
      if (write.isFirst()) {
        // An odd file that happens to come first must not decide the columns for good.
        files.leftOut().requireMismatchesUpTo(source.files().size());
      }
      hasDrained =
          rows.runsPrograms() || source.files().stream().anyMatch(data -> data.file().isStream());
      try {
        return write.stage(rows.from(input.with(source)));
      } catch (BadFileException e) {
        if (hasDrained) {
          throw e;
        }
        files.leaveOut(e);
      }
    }
    return WriteReport.ofNothing(
        files.leftOut().isEmpty() ? "no file is new" : "no other file is new");
  }
}
