package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The columns of a table. Names are found exactly, or else without regard to case and padding. */
public final class Schema implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<Column> columns;
  private final List<String> names;

  /** What each spelling has been found to mean, since a function asks once a row. */
  private final Map<String, Integer> found = new ConcurrentHashMap<>();

  private Schema(List<Column> columns) {
    this.columns = List.copyOf(columns);
    this.names = ColumnNames.of(columns);
  }

  public static Schema of(List<Column> columns) {
    return new Schema(columns);
  }

  public static Schema of(Column... columns) {
    return new Schema(List.of(columns));
  }

  /** Columns of text. */
  public static Schema of(String... names) {
    return new Schema(Arrays.stream(names).map(name -> new Column(name, Type.STRING)).toList());
  }

  /**
   * Reads a list such as {@code id long, price decimal(10,2), day date}. A time may have its {@link
   * dev.divvy.table.type.TextFormat format} in brackets, as in {@code date(MM/dd/yyyy)} or {@code
   * timestamp(epoch_ms)}, and {@code timestamp(9)} has nanoseconds. Types nest as in {@code
   * struct<a int, b list<string>>} and {@code map<string, long>}.
   */
  public static Schema parse(String text) {
    return new Schema(TypeNames.parseColumns(text));
  }

  public List<Column> columns() {
    return columns;
  }

  public List<String> names() {
    return names;
  }

  public int size() {
    return columns.size();
  }

  /**
   * The position of a column.
   *
   * @throws BadInputException if there is none, with the names that there are
   */
  public int indexOf(String name) {
    Integer known = found.get(name);
    return known != null
        ? known
        : found.computeIfAbsent(name, unknown -> ColumnNames.find(names, name));
  }

  public Column column(String name) {
    return columns.get(indexOf(name));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schema schema && columns.equals(schema.columns);
  }

  @Override
  public int hashCode() {
    return columns.hashCode();
  }

  @Override
  public String toString() {
    return columns.stream().map(Column::toString).collect(Collectors.joining(", "));
  }
}
