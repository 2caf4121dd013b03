package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a table comes about: the inputs that are read, and the operations that follow. An append does
 * the same operations on only the files that are new.
 */
public final class Lineage {
  /**
   * What is read.
   *
   * @param source some of the files of these names, or null for all
   * @param claimant holds the format once it is known, since finding it asks the storage
   */
  public record Input(
      List<String> names,
      ReadSpec options,
      long splitSize,
      @Nullable TableSource source,
      AtomicReference<@Nullable TableFormat> claimant) {
    public Input(List<String> names, ReadSpec options, long splitSize) {
      this(names, options, splitSize, null, new AtomicReference<>());
    }

    public TableFormat format() {
      TableFormat known = claimant.get();
      if (known == null) {
        known = TableFormat.of(names.isEmpty() ? "" : names.get(0), options);
        claimant.set(known);
      }
      return known;
    }

    /** Lists the files, unless they have been chosen. */
    public TableSource open() {
      return source != null ? source : format().open(names, options);
    }

    public Input with(TableSource files) {
      return new Input(names, options, splitSize, files, claimant);
    }

    public Input with(ReadSpec others) {
      return new Input(names, others, splitSize, source, claimant);
    }
  }

  /**
   * The point at which programs take the rows. The operations after it can be done again on what
   * those have printed, so that none runs twice.
   */
  private static final class Programs {
    private final Lineage fed;

    /** Runs the programs on some other rows, and adds the later operations. */
    private final UnaryOperator<Lineage> piping;

    private final Supplier<Lineage> running;
    private @Nullable Lineage printed;

    Programs(Lineage fed, UnaryOperator<Lineage> piping, Supplier<Lineage> running) {
      this.fed = fed;
      this.piping = piping;
      this.running = running;
    }

    synchronized Lineage printed() {
      if (printed == null) {
        printed = running.get();
      }
      return printed;
    }

    Programs then(UnaryOperator<Lineage> next) {
      return new Programs(fed, rows -> next.apply(piping.apply(rows)), () -> next.apply(printed()));
    }

    Lineage asLineage() {
      Lineage all = new Lineage(fed.divvy, null, same -> same, () -> printed().relation(), true);
      all.programs = this;
      return all;
    }
  }

  private final Divvy divvy;
  private final @Nullable Input input;
  private final UnaryOperator<Relation> steps;
  private final Supplier<Relation> making;
  private final boolean callsFunctions;
  private @Nullable Relation made;

  /** The last pipe among the operations, if there is one. */
  private @Nullable Programs programs;

  /** Whether nothing has been done to the input but to choose among its columns. */
  private boolean onlyChooses;

  /** Why the files could not be opened as one table, which a choice of columns may yet settle. */
  private @Nullable BadFileException conflict;

  private Lineage(
      Divvy divvy,
      @Nullable Input input,
      UnaryOperator<Relation> steps,
      Supplier<Relation> making,
      boolean callsFunctions) {
    this.callsFunctions = callsFunctions;
    this.divvy = divvy;
    this.input = input;
    this.steps = steps;
    this.making = making;
  }

  /** Lists and opens nothing until the {@link #relation} is asked for. */
  public static Lineage read(Divvy divvy, Input input) {
    Lineage start = read(divvy, input, rows -> rows, false);
    start.onlyChooses = true;
    return start;
  }

  private static Lineage read(
      Divvy divvy, Input input, UnaryOperator<Relation> steps, boolean callsFunctions) {
    return new Lineage(
        divvy,
        input,
        steps,
        () -> steps.apply(Relation.scan(divvy, input.open(), input.options(), input.splitSize())),
        callsFunctions);
  }

  /** Rows that cannot be traced to one input. */
  public static Lineage of(Relation rows) {
    return new Lineage(rows.divvy(), null, same -> same, () -> rows, true).opened();
  }

  /** Opens the input now, so that each later operation is checked when it is named. */
  public Lineage opened() {
    relation();
    return this;
  }

  /** As {@link #opened}, but leaves a conflict among the files to the next operation. */
  public synchronized Lineage openedOrInConflict() {
    try {
      relation();
    } catch (BadFileException e) {
      if (e.kind() != BadFileException.Kind.SCHEMA_MISMATCH) {
        throw e;
      }
      if (input != null) {
        input.open(); // It throws again for a stray file, which no choice of columns would settle.
      }
      conflict = e;
    }
    return this;
  }

  private synchronized boolean isOpen() {
    return made != null;
  }

  public synchronized Relation relation() {
    if (conflict != null) {
      throw conflict;
    } else if (made == null) {
      made = making.get();
    }
    return made;
  }

  public Divvy divvy() {
    return divvy;
  }

  /** The time zone that the rows are read with. */
  public ZoneId zone() {
    return programs != null
        ? programs.fed.zone()
        : input != null ? input.options().zone() : relation().zone();
  }

  /** With one more operation, which may be done several times. */
  public Lineage then(UnaryOperator<Relation> step) {
    return then(step, false);
  }

  /** With one that shows the rows to a user's function. */
  public Lineage thenCalling(UnaryOperator<Relation> step) {
    return then(step, true);
  }

  /**
   * With programs that take the rows, and whose output is read in their place. They run when the
   * {@link #relation} is first asked for.
   */
  public Lineage thenPiping(Function<Relation, Lineage> programs) {
    return piped(fed -> programs.apply(fed.relation()));
  }

  private Lineage piped(UnaryOperator<Lineage> piping) {
    return new Programs(this, piping, () -> piping.apply(this)).asLineage();
  }

  public boolean runsPrograms() {
    return programs != null;
  }

  /** The operations before any pipe. Looking at those runs no program. */
  public Lineage beforePrograms() {
    return programs == null ? this : programs.fed.beforePrograms();
  }

  /** The same rows, whose input is what the last programs have printed. It may run them. */
  public Lineage afterPrograms() {
    return programs == null ? this : programs.printed();
  }

  /** Whether some code sees the rows, and so relies on their being read just as it has said. */
  public boolean callsFunctions() {
    return callsFunctions;
  }

  private Lineage then(UnaryOperator<Relation> step, boolean isCalling) {
    if (programs != null) {
      return programs.then(printed -> printed.then(step, isCalling)).asLineage();
    }
    Lineage next =
        new Lineage(
            divvy,
            input,
            rows -> step.apply(steps.apply(rows)),
            () -> step.apply(relation()),
            callsFunctions || isCalling);
    return isOpen() || conflict != null ? next.opened() : next;
  }

  /**
   * With an operation that leaves columns out. If it comes before all others, the input is read
   * without them, so its files need not agree on them.
   */
  public Lineage choosing(UnaryOperator<ColumnChoice> change, UnaryOperator<Relation> step) {
    if (input == null || !onlyChooses) {
      return then(step);
    }
    Input narrower = input.with(input.options().withChoice(change.apply(input.options().choice())));
    UnaryOperator<Relation> all = rows -> step.apply(steps.apply(rows));
    Lineage next =
        isOpen()
            ? new Lineage(divvy, narrower, all, () -> chosen(narrower, step), false).opened()
            : read(divvy, narrower, all, false);
    next.onlyChooses = true;
    return conflict != null ? next.openedOrInConflict() : next;
  }

  /** Files that are open have no conflict, but for CSV, whose headers are compared only later. */
  private Relation chosen(Input narrower, UnaryOperator<Relation> step) {
    TableScan scan = relation().scans().get(0);
    return step.apply(
        scan.format().traits().isDelimited() && scan.files().size() > 1 && !hasPipe()
            ? steps.apply(
                Relation.scan(divvy, scan.source(), narrower.options(), narrower.splitSize()))
            : relation());
  }

  /** It is empty if there is none, or a pipe has been opened and so cannot be read anew. */
  public Optional<Input> input() {
    return programs != null
        ? programs.fed.input()
        : Optional.ofNullable(input).filter(files -> !(isOpen() && hasPipe()));
  }

  private boolean hasPipe() {
    return relation().scans().stream()
        .flatMap(scan -> scan.files().stream())
        .anyMatch(InputFile::isStream);
  }

  /** The same operations on some of the input's files, which may lack a column that is dropped. */
  public Lineage from(Input other) {
    if (programs != null) {
      return programs.fed.from(other).piped(programs.piping);
    }
    return read(
        divvy,
        other.with(other.options().withChoice(other.options().choice().forSomeFiles())),
        steps,
        callsFunctions);
  }

  /**
   * The rows, with the times that have their declared type already in the unit of their files. Text
   * that is declared a timestamp may have been written in nanoseconds, and must still equal them.
   */
  public Relation inStoredUnits() {
    TableScan scan = relation().onlyScan();
    if (input == null
        || scan == null
        || !scan.format().traits().storesTypes()
        || !scan.types().hasTimesInMicros()) {
      return relation();
    }
    List<Column> stored;
    try {
      stored =
          Relation.scan(divvy, scan.source(), input.options().withSchema(null), input.splitSize())
              .columns()
              .all();
    } catch (BadFileException e) {
      return relation(); // Only the declared types make the files one table.
    }
    List<Column> casts =
        requireNonNull(input.options().schema()).stream()
            .filter(
                column ->
                    !(ValueText.isTime(column.type())
                        && stored.contains(new Column(column.name(), column.type()))))
            .toList();
    return steps.apply(
        Relation.scan(divvy, scan.source(), input.options().withSchema(casts), input.splitSize()));
  }
}
