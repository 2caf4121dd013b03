package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.FormattedText;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the user has said of an input's types, beside what its format says. */
public final class DeclaredTypes implements Serializable {
  private final List<Column> declared;
  private final FileFormat format;
  private final List<Column> stored;
  private final PartitionColumns keys;
  private final boolean hasDecimalCommas;
  private final boolean changesStoredTypes;
  private final @Nullable ZoneId zone;

  /** Takes the columns that the reader knows. */
  DeclaredTypes(ReadSpec options, FileFormat format, List<Column> stored, PartitionColumns keys) {
    this.declared = Objects.requireNonNullElse(options.schema(), List.of());
    this.format = format;
    this.stored = stored;
    this.keys = keys;
    this.hasDecimalCommas = options.decimalComma() && format.traits().isDelimited();
    this.zone = options.statedZone();
    this.changesStoredTypes = format.traits().storesTypes() && !applyTo(stored).equals(stored);
  }

  /** Whether the input is CSV whose numbers have decimal commas. */
  public boolean hasDecimalCommas() {
    return hasDecimalCommas;
  }

  List<String> names() {
    return ColumnNames.of(declared);
  }

  public boolean isDeclared(String column) {
    return ColumnNames.indexOf(names(), column) >= 0;
  }

  /** Whether a time was declared without its unit. */
  public boolean hasTimesInMicros() {
    return declared.stream()
        .anyMatch(
            column ->
                ValueText.isTime(column.type())
                    && column.type() != Type.DATE
                    && !column.hasNanos());
  }

  /** Gives columns the types that the user's schema has for them. */
  List<Column> applyTo(List<Column> found) {
    List<Column> typed = new ArrayList<>(found);
    for (Column wanted : declared) {
      int index = ColumnNames.indexOf(ColumnNames.of(found), wanted.name());
      if (index >= 0) {
        typed.set(index, typed(found.get(index), wanted));
      }
    }
    // That includes the keys, which are spelled like the other numbers when they go back into the
    // records.
    typed.replaceAll(
        column ->
            hasDecimalCommas && ValueText.isNumber(column.type())
                ? new Column(column.name(), column.type(), TextFormat.DECIMAL_COMMA)
                : column);
    return typed;
  }

  private Column typed(Column found, Column wanted) {
    boolean isStored = ColumnNames.of(stored).contains(found.name());
    if (isStored && format.traits().storesTypes() && found.type().equals(wanted.type())) {
      return found;
    } else if (isStored
        && format.traits().storesTypes()
        && !(wanted.isFormatted()
            && (found.type() == Type.STRING || ValueText.isNumber(found.type())))) {
      throw new BadInputException(
          Message.of(
              "the format ",
              format,
              " has types of its own, and Divvy changes none; give ",
              Option.SCHEMA,
              " only for the keys of its folders, or to read times from its text or numbers"));
    }
    TextFormat given = wanted.format();
    if (wanted.type() == Type.TIMESTAMP
        && zone != null
        && (given == null || given.zone() == null)) {
      given = new TextFormat(given == null ? "" : given.pattern(), zone, wanted.hasNanos());
    }
    return new Column(found.name(), wanted.type(), given);
  }

  /**
   * How the files spell a column that has no type there and was given none; or else null. What
   * Divvy has inferred from the text does not count as a type.
   */
  @Nullable Storage spellingOf(Column column) {
    FileFormat.Traits traits = format.traits();
    if (isDeclared(column.name())) {
      return null;
    } else if (keys.names().contains(column.name())
        && !ColumnNames.of(stored).contains(column.name())) {
      return column.type() == Type.STRING && (!traits.storesTypes() || !keys.isTyped(column.name()))
          ? Storage.TEXT
          : null;
    } else if (traits.isDelimited()) {
      return ColumnNames.of(stored).contains(column.name()) ? Storage.TEXT : null;
    }
    return traits.namesColumnsInRows() ? Storage.JSON : null;
  }

  /** Whether a format that has types is read with others. */
  public boolean changesStoredTypes() {
    return changesStoredTypes;
  }

  /** Reads the times that a format with types has stored as text or as numbers. */
  ColumnBatch convert(RowBatch rows, List<Column> own) {
    ColumnBatch batch = rows.decode(Projection.all(stored));
    for (int i = 0; i < own.size(); i++) {
      if (own.get(i).isFormatted()) {
        Field text = batch.fields().get(i).spelled(Storage.TEXT);
        batch = batch.with(i, text, Cast.to(text, batch, i));
      }
    }
    return FormattedText.read(own, batch);
  }

  /** The checks that text has the types that were declared for it. */
  List<RowCheck> checksOf(List<Column> own) {
    int[] typed =
        IntStream.range(0, own.size())
            .filter(i -> own.get(i).type() != Type.STRING && isDeclared(own.get(i).name()))
            .toArray();
    return typed.length == 0 || format.traits().storesTypes()
        ? List.of()
        : List.of(new ValuesFit(Projection.keeping(own, typed)));
  }
}
