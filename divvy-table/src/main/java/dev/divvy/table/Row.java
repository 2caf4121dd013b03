package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.value.Values;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.LazyColumns;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One immutable row of a table. A value is decoded when it is asked for.
 *
 * <p>{@link #get} gives a value as the Java class of its column's {@link Type}. The typed getters
 * also convert where nothing is lost, so {@code getLong} reads a CSV column, which is text. Those
 * that return a primitive refuse a null.
 */
public final class Row {
  private final Schema schema;

  /** The values; or else null, and the row is one of a batch. */
  private final @Nullable Object @Nullable [] values;

  private final @Nullable LazyColumns batch;
  private final int index;

  /**
   * Of a record that has left its batch. While that lives, its columns need not be decoded again.
   */
  private final @Nullable RowBatch record;

  private final transient @Nullable WeakReference<LazyColumns> formerBatch;

  private Row(
      Schema schema,
      @Nullable Object @Nullable [] values,
      @Nullable LazyColumns batch,
      int index,
      @Nullable RowBatch record,
      @Nullable WeakReference<LazyColumns> formerBatch) {
    this.schema = schema;
    this.values = values;
    this.batch = batch;
    this.index = index;
    this.record = record;
    this.formerBatch = formerBatch;
  }

  private Row(Schema schema, @Nullable Object[] values) {
    this(schema, values, null, 0, null, null);
  }

  Row(Schema schema, LazyColumns batch, int index) {
    this(schema, null, batch, index, null, null);
  }

  /** A row of values by position. It takes the names and the types of the table that it joins. */
  public static Row of(@Nullable Object... values) {
    List<Column> columns =
        IntStream.range(0, values.length).mapToObj(i -> new Column("_c" + i, Type.JSON)).toList();
    return new Row(Schema.of(columns), values.clone());
  }

  /** This row without its batch. Text keeps its bytes, so that it can be written as it was read. */
  Row detached(WeakReference<LazyColumns> shared) {
    RowBatch all = requireNonNull(batch).batch();
    return all instanceof ColumnBatch
        ? new Row(schema, toArray())
        : new Row(schema, null, null, index, (RowBatch) all.slice(index, index + 1), shared);
  }

  @Nullable RowBatch record() {
    return record;
  }

  /** This row as one of a table. Its values are taken by position, unless it is one already. */
  Row as(Schema wanted) {
    if (schema.equals(wanted)) {
      return this;
    } else if (size() != wanted.size()) {
      throw new BadInputException(
          "a row has "
              + Amounts.count(size(), "value")
              + ", but the columns are "
              + ColumnNames.list(wanted.names()));
    }
    @Nullable Object[] conformed = new Object[size()];
    for (int i = 0; i < conformed.length; i++) {
      conformed[i] = Values.conform(get(i), wanted.columns().get(i));
    }
    return new Row(wanted, conformed);
  }

  /** A copy with one value replaced. */
  public Row with(String column, @Nullable Object value) {
    @Nullable Object[] all = toArray();
    all[schema.indexOf(column)] = Values.conform(value, schema.column(column));
    return new Row(schema, all);
  }

  private @Nullable Object[] toArray() {
    @Nullable Object[] all = new Object[size()];
    if (record != null && (formerBatch == null || formerBatch.get() == null)) {
      return record.decode(Projection.all(schema.columns())).values(0).toArray();
    }
    for (int i = 0; i < all.length; i++) {
      all[i] = get(i);
    }
    return all;
  }

  private String place() {
    return record != null
        ? record.places().of(0)
        : batch != null ? batch.batch().places().of(index) : "a row";
  }

  public Schema schema() {
    return schema;
  }

  public int size() {
    return schema.size();
  }

  public @Nullable Object get(int index) {
    if (values != null) {
      return values[index];
    }
    LazyColumns columns = formerBatch != null ? formerBatch.get() : batch;
    return columns != null
        ? columns.value(this.index, index)
        : requireNonNull(record).decode(Projection.keeping(schema.columns(), index)).value(0, 0);
  }

  public @Nullable Object get(String column) {
    return get(schema.indexOf(column));
  }

  public boolean isNull(String column) {
    return get(column) == null;
  }

  /** Any value as text, or null. */
  public @Nullable String getString(int index) {
    Object value = get(index);
    return value == null ? null : ValueText.format(value);
  }

  /** Any value as text, or null. */
  public @Nullable String getString(String column) {
    return getString(schema.indexOf(column));
  }

  public boolean getBoolean(String column) {
    return required(column, Boolean.class);
  }

  public int getInt(String column) {
    return required(column, Integer.class);
  }

  public long getLong(String column) {
    return required(column, Long.class);
  }

  public double getDouble(String column) {
    return required(column, Double.class);
  }

  public @Nullable BigDecimal getDecimal(String column) {
    return get(column, BigDecimal.class);
  }

  public @Nullable LocalDate getDate(String column) {
    return get(column, LocalDate.class);
  }

  public @Nullable Instant getInstant(String column) {
    return get(column, Instant.class);
  }

  /** A value as the class of any {@link Type}, or as an enum. */
  public <V> @Nullable V get(String column, Class<V> wanted) {
    return convert(get(column), column, wanted);
  }

  <V> @Nullable V convert(@Nullable Object value, String column, Class<V> wanted) {
    if (value == null || wanted.isInstance(value)) {
      return wanted.cast(value);
    }
    String text = ValueText.format(value);
    Object converted;
    if (wanted.isEnum()) {
      converted =
          Arrays.stream(wanted.getEnumConstants())
              .filter(constant -> ((Enum<?>) constant).name().equals(text))
              .findFirst()
              .orElse(null);
    } else if (wanted == BigDecimal.class) {
      converted = ValueText.parseDecimal(text);
    } else if (wanted == Short.class || wanted == Byte.class) {
      converted =
          !(Values.convert(value, Type.INT) instanceof Integer whole)
              ? null
              : wanted == Short.class
                  ? (whole == whole.shortValue() ? (Object) whole.shortValue() : null)
                  : whole == whole.byteValue() ? (Object) whole.byteValue() : null;
    } else {
      converted = Values.typeOf(wanted).map(type -> Values.convert(value, type)).orElse(null);
    }
    if (converted == null) {
      throw new BadInputException(
          place()
              + ": '"
              + ValueText.shortened(text)
              + "' in column '"
              + column
              + "' cannot be read as "
              + wanted.getSimpleName());
    }
    return wanted.cast(converted);
  }

  <V> V required(String column, Class<V> wanted) {
    V value = get(column, wanted);
    if (value == null) {
      throw unexpectedNull(column, wanted);
    }
    return value;
  }

  /** What to throw for a null where a primitive is wanted. */
  BadInputException unexpectedNull(String column, Class<?> wanted) {
    return new BadInputException(
        place()
            + ": column '"
            + column
            + "' is null; ask isNull first, or take it as a "
            + wanted.getSimpleName()
            + ", which may be null");
  }

  /** All values, in the order of the columns. */
  public List<@Nullable Object> values() {
    return Collections.unmodifiableList(Arrays.asList(toArray()));
  }

  /** All values, by the names of their columns. */
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < size(); i++) {
      map.put(schema.names().get(i), get(i));
    }
    return map;
  }

  /** Rows are equal if their values are, whatever their columns are called. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Keys.equal(values(), row.values());
  }

  @Override
  public int hashCode() {
    return Long.hashCode(Keys.hash(values()));
  }

  @Override
  public String toString() {
    return IntStream.range(0, size())
        .mapToObj(this::getString)
        .map(String::valueOf)
        .collect(Collectors.joining(",", "[", "]"));
  }
}
