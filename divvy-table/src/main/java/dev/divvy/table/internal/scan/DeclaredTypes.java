package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.schema.TargetFields;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the user has said of an input's types, beside what its format says. */
public final class DeclaredTypes implements Serializable {
  private final ReadSpec options;
  private final List<Column> declared;
  private final FileFormat format;
  private final List<Column> stored;
  private final PartitionColumns keys;
  private final List<String> outside;
  private final boolean hasDecimalCommas;

  /** What is still to be done to the rows of a format that has types; or null. */
  private final @Nullable TargetSchema casts;

  /** Takes the columns that the reader knows. */
  DeclaredTypes(
      FileFormat.ReadRequest request,
      FileFormat format,
      List<Column> stored,
      PartitionColumns keys) {
    this.options = request.options().withCommonSchema(null); // Tasks have no use for it.
    this.declared = Objects.requireNonNullElse(options.schema(), List.of());
    this.format = format;
    this.stored = stored;
    this.keys = keys;
    this.outside = declared.isEmpty() ? List.of() : request.addedByScan();
    this.hasDecimalCommas = options.decimalComma() && format.traits().isDelimited();
    this.casts =
        format.traits().storesTypes() && !complete(stored).equals(stored) ? targetOf(stored) : null;
  }

  /** Whether the input is CSV whose numbers have decimal commas. */
  public boolean hasDecimalCommas() {
    return hasDecimalCommas;
  }

  boolean isEmpty() {
    return declared.isEmpty();
  }

  /** Whether a whole column is declared. */
  public boolean isDeclared(String column) {
    return ColumnNames.indexOf(declared.stream().map(TargetSchema::nameOf).toList(), column) >= 0;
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

  TargetSchema targetOf(List<Column> found) {
    return TargetSchema.of(options, outside, List.of(found), !format.traits().isDelimited());
  }

  /** Gives all of the files' columns their declared types, and adds those that they lack. */
  List<Column> complete(List<Column> found) {
    List<Column> all = new ArrayList<>(targetOf(found).applyTo(found));
    for (int i = 0; format.traits().storesTypes() && !isEmpty() && i < all.size(); i++) {
      boolean isKept = i < found.size() && bare(all.get(i)).equals(bare(found.get(i)));
      all.set(i, isKept ? found.get(i) : all.get(i).unformatted());
    }
    return withDecimalCommas(all);
  }

  private static Column bare(Column column) {
    return new Column(column.name(), column.withMembers(DeclaredTypes::bare).type());
  }

  /**
   * Of the columns that are known before a pass, those that need none, with their declared types.
   */
  List<Column> known(List<Column> some) {
    List<TargetSchema.Entry> entries = targetOf(some).entries();
    TargetSchema paths =
        new TargetSchema(entries.stream().filter(entry -> entry.path().size() > 1).toList());
    return withDecimalCommas(
        new TargetSchema(entries.stream().filter(TargetSchema.Entry::isFound).toList())
            .applyTo(some).stream().filter(column -> !paths.touches(column.name())).toList());
  }

  /** The files' columns, with the keys of their folders in their declared types. */
  List<Column> withKeys(List<Column> own) {
    List<String> names = ColumnNames.of(own);
    return keys.names().isEmpty()
        ? own
        : keys.insertInto(own).stream()
            .map(column -> names.contains(column.name()) ? column : typedKey(column))
            .toList();
  }

  /** Keys are spelled like the other numbers when they go back into the records. */
  private Column typedKey(Column key) {
    return withDecimalCommas(targetOf(List.of(key)).applyTo(List.of(key))).get(0);
  }

  private List<Column> withDecimalCommas(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                hasDecimalCommas && ValueText.isNumber(column.type())
                    ? new Column(column.name(), column.type(), TextFormat.DECIMAL_COMMA)
                    : column)
        .toList();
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

  /**
   * Whether rows have to be cast after they are read. So it is with a table, whose deletes and
   * default values have its own types. Other files are cast by their reader.
   */
  public boolean changesStoredTypes() {
    return casts != null;
  }

  ColumnBatch convert(RowBatch rows, String file) {
    return TargetFields.cast(rows.decode(Projection.all(stored)), requireNonNull(casts), file);
  }

  /** The checks that text has the types that were declared for it. */
  List<RowCheck> checksOf(List<Column> own) {
    if (format.traits().storesTypes()) {
      return List.of();
    }
    TargetSchema target = targetOf(own);
    int[] typed =
        IntStream.range(0, own.size())
            .filter(i -> own.get(i).type() != Type.STRING && target.touches(own.get(i).name()))
            .toArray();
    return typed.length == 0 ? List.of() : List.of(new ValuesFit(Projection.keeping(own, typed)));
  }
}
