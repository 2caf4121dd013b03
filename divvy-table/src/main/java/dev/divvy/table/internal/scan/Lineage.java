package dev.divvy.table.internal.scan;

import dev.divvy.Divvy;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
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
   */
  public record Input(
      List<String> names, ReadSpec options, long splitSize, @Nullable TableSource source) {
    public TableFormat format() {
      return TableFormat.of(names.isEmpty() ? "" : names.get(0), options);
    }

    /** Lists the files, unless they have been chosen. */
    public TableSource open() {
      return source != null ? source : format().open(names, options);
    }

    public Input with(TableSource files) {
      return new Input(names, options, splitSize, files);
    }

    public Input with(ReadSpec others) {
      return new Input(names, others, splitSize, source);
    }
  }

  private final Divvy divvy;
  private final @Nullable Input input;
  private final UnaryOperator<Relation> steps;
  private final Supplier<Relation> making;
  private @Nullable Relation made;

  private Lineage(
      Divvy divvy,
      @Nullable Input input,
      UnaryOperator<Relation> steps,
      Supplier<Relation> making) {
    this.divvy = divvy;
    this.input = input;
    this.steps = steps;
    this.making = making;
  }

  /** Lists and opens nothing until the {@link #relation} is asked for. */
  public static Lineage read(Divvy divvy, Input input) {
    return read(divvy, input, rows -> rows);
  }

  private static Lineage read(Divvy divvy, Input input, UnaryOperator<Relation> steps) {
    return new Lineage(
        divvy,
        input,
        steps,
        () -> steps.apply(Relation.scan(divvy, input.open(), input.options(), input.splitSize())));
  }

  /** Rows that cannot be traced to one input. */
  public static Lineage of(Relation rows) {
    return new Lineage(rows.divvy(), null, same -> same, () -> rows).opened();
  }

  /** Opens the input now, so that each later operation is checked when it is named. */
  public Lineage opened() {
    relation();
    return this;
  }

  private synchronized boolean isOpen() {
    return made != null;
  }

  public synchronized Relation relation() {
    if (made == null) {
      made = making.get();
    }
    return made;
  }

  public Divvy divvy() {
    return divvy;
  }

  /** The time zone that the rows are read with. */
  public ZoneId zone() {
    return input != null ? input.options().zone() : relation().zone();
  }

  /** With one more operation, which may be done several times. */
  public Lineage then(UnaryOperator<Relation> step) {
    Lineage next =
        new Lineage(
            divvy, input, rows -> step.apply(steps.apply(rows)), () -> step.apply(relation()));
    return isOpen() ? next.opened() : next;
  }

  /** It is empty if there is none, or a pipe has been opened and so cannot be read anew. */
  public Optional<Input> input() {
    return Optional.ofNullable(input).filter(files -> !(isOpen() && hasPipe()));
  }

  private boolean hasPipe() {
    return relation().scans().stream()
        .flatMap(scan -> scan.files().stream())
        .anyMatch(InputFile::isStream);
  }

  /** The same operations on another input. */
  public Lineage from(Input other) {
    return read(divvy, other, steps);
  }
}
