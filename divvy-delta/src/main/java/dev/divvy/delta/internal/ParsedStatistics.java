package dev.divvy.delta.internal;

import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts a file's statistics between JSON and the struct that a checkpoint may hold instead. A
 * bound that the other form cannot hold is left out, so that it hides no row.
 */
final class ParsedStatistics {
  static final String NAME = "stats_parsed";

  final Column column;

  /** Takes the fields that the files store. */
  ParsedStatistics(List<TableField> fields) {
    List<Column> stored = fields.stream().map(field -> stored(field, type -> type)).toList();
    List<Column> counts = fields.stream().map(field -> stored(field, type -> Type.LONG)).toList();
    this.column =
        withKnownTypes(
                Actions.struct(
                    NAME,
                    Actions.number("numRecords"),
                    new Column("minValues", new Type.Struct(stored)),
                    new Column("maxValues", new Type.Struct(stored)),
                    new Column("nullCount", new Type.Struct(counts)),
                    Actions.flag("tightBounds")))
            .orElseThrow();
  }

  private static Column stored(TableField field, UnaryOperator<Type> leaf) {
    return new Column(
        field.storedName(),
        field.type() instanceof Type.Struct
            ? new Type.Struct(field.children().stream().map(child -> stored(child, leaf)).toList())
            : leaf.apply(field.type()));
  }

  /** The parts of a column that both forms can hold, if it has any. */
  static Optional<Column> withKnownTypes(Column column) {
    Type type = column.type();
    List<Column> members =
        Actions.membersOf(column).stream().flatMap(each -> withKnownTypes(each).stream()).toList();
    if (!members.isEmpty()) {
      return Optional.of(new Column(column.name(), new Type.Struct(members)));
    }
    return ValueText.isNumber(type)
            || ValueText.isTime(type)
            || Stream.of(Type.STRING, Type.BOOLEAN).anyMatch(type::equals)
        ? Optional.of(column)
        : Optional.empty();
  }

  @Nullable Object parse(String json) {
    return convert(JsonValues.parse(json), column, ParsedStatistics::typed);
  }

  String toJson(Struct parsed) {
    Map<String, Object> json = Struct.of();
    for (Column part : Actions.membersOf(column)) {
      boolean isUpper = part.name().equals("maxValues");
      Object value =
          convert(
              parsed.members().get(part.name()),
              part,
              (leaf, type) -> spelled(leaf, type, isUpper));
      json.putAll(Struct.of(part.name(), value));
    }
    return JsonValues.toJson(json);
  }

  private static @Nullable Object convert(
      @Nullable Object value, Column column, BiFunction<Object, Type, @Nullable Object> leaf) {
    if (!(value instanceof Map<?, ?> members)) {
      return value == null || column.type() instanceof Type.Struct
          ? null
          : leaf.apply(value, column.type());
    }
    Map<String, Object> converted = Struct.of();
    for (Column member : Actions.membersOf(column)) {
      Object found = convert(members.get(member.name()), member, leaf);
      if (found != null) {
        converted.put(member.name(), found);
      }
    }
    return converted.isEmpty() ? null : converted;
  }

  private static @Nullable Object typed(Object json, Type type) {
    if (type == Type.FLOAT
        && json instanceof Number number
        && number.floatValue() == number.doubleValue()) {
      return number.floatValue();
    }
    Object value = ValueText.parse(ValueText.format(json), type);
    boolean isTooFine =
        value instanceof Temporal time
            && time.isSupported(ChronoField.NANO_OF_SECOND)
            && time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
    return isTooFine || (type == Type.STRING && !(json instanceof String)) ? null : value;
  }

  /** Writers differ in how they mark a timestamp in Parquet, so the table's type decides. */
  private static @Nullable Object spelled(Object value, Type type, boolean isUpper) {
    if (value instanceof LocalDateTime time && type == Type.TIMESTAMP) {
      return DeltaStatistics.bound(time.toInstant(ZoneOffset.UTC), isUpper);
    } else if (value instanceof Instant moment && type == Type.TIMESTAMP_NTZ) {
      return DeltaStatistics.bound(LocalDateTime.ofInstant(moment, ZoneOffset.UTC), isUpper);
    } else if (value instanceof Float number) {
      return number.doubleValue();
    }
    return value instanceof Boolean || value instanceof Number
        ? value
        : DeltaStatistics.bound(value, isUpper);
  }
}
