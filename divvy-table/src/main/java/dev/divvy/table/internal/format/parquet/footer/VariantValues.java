package dev.divvy.table.internal.format.parquet.footer;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Conversion;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.variant.MetadataBuilder;
import org.apache.parquet.variant.Variant;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantObjectBuilder;
import org.jspecify.annotations.Nullable;

/**
 * VARIANT as the JSON value that it stands for. A file may shred parts of the values into typed
 * columns, and each file does so in its own way.
 *
 * @param shredding of the group that holds {@code value}, and perhaps {@code typed_value}
 * @param layout the shredded parts and their types, for people
 */
record VariantValues(String column, Part shredding, String layout) implements Conversion {
  private static final String VALUE = "value";
  private static final String TYPED = "typed_value";

  /** A field of the stored group, with those below it. */
  record Part(LogicalField.Kind kind, Map<String, Part> children) implements Serializable {
    static Part of(LogicalField field) {
      Map<String, Part> children = new LinkedHashMap<>();
      field.children().forEach(child -> children.put(child.name(), of(child)));
      return new Part(field.kind(), children);
    }
  }

  VariantValues(LogicalField group) {
    this(String.join(".", group.path()), Part.of(group), layoutOf(group));
  }

  private static String layoutOf(LogicalField group) {
    return group
        .descendants()
        .filter(field -> field.kind() == LogicalField.Kind.LEAF && field.name().equals(TYPED))
        .map(
            field ->
                String.join(".", field.path().subList(group.path().size(), field.path().size()))
                        .replaceAll("\\.?typed_value\\.?", " ")
                    + TypeWords.of(field.element(), field.logical()))
        .collect(Collectors.joining(","))
        .strip();
  }

  @Override
  public Type type(Type stored) {
    return Type.JSON;
  }

  @Override
  public @Nullable Object decode(Object stored) {
    Map<?, ?> group = (Map<?, ?>) stored;
    try {
      return assemble(group, (byte[]) requireNonNull(group.get("metadata")));
    } catch (RuntimeException e) {
      throw new BadInputException(
          "column '"
              + column
              + "' holds a VARIANT that cannot be decoded; keep it as Parquet, which copies it as it is",
          e);
    }
  }

  private static @Nullable Object assemble(@Nullable Object stored, byte[] metadata) {
    if (!(stored instanceof Map<?, ?> group)) {
      return null;
    }
    Object rest =
        group.get(VALUE) instanceof byte[] bytes ? read(new Variant(bytes, metadata)) : null;
    Object typed = group.get(TYPED);
    if (typed instanceof List<?> elements) {
      return elements.stream().map(element -> assemble(element, metadata)).toList();
    } else if (typed instanceof Map<?, ?> fields) {
      Map<Object, @Nullable Object> members = new TreeMap<>();
      if (rest instanceof Map<?, ?> others) {
        members.putAll(others);
      }
      fields.forEach(
          (name, field) -> {
            if (field instanceof Map<?, ?> parts
                && parts.values().stream().anyMatch(Objects::nonNull)) {
              members.put(name, assemble(field, metadata));
            }
          });
      return members;
    }
    return typed != null ? typed : rest;
  }

  private static @Nullable Object read(Variant value) {
    return switch (value.getType()) {
      case OBJECT -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (int i = 0; i < value.numObjectElements(); i++) {
          Variant.ObjectField member = value.getFieldAtIndex(i);
          members.put(member.key, read(member.value));
        }
        yield members;
      }
      case ARRAY ->
          IntStream.range(0, value.numArrayElements())
              .mapToObj(i -> read(value.getElementAtIndex(i)))
              .toList();
      case NULL -> null;
      case BOOLEAN -> value.getBoolean();
      case BYTE, SHORT, INT -> value.getInt();
      case LONG -> value.getLong();
      case STRING -> value.getString();
      case FLOAT -> value.getFloat();
      case DOUBLE -> value.getDouble();
      case DECIMAL4, DECIMAL8, DECIMAL16 -> value.getDecimal();
      case DATE -> LocalDate.ofEpochDay(value.getInt());
      case TIME -> LocalTime.MIDNIGHT.plus(value.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP_TZ -> Instant.EPOCH.plus(value.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP_NANOS_TZ -> Instant.EPOCH.plusNanos(value.getLong());
      case TIMESTAMP_NTZ -> LocalDate.EPOCH.atStartOfDay().plus(value.getLong(), ChronoUnit.MICROS);
      case TIMESTAMP_NANOS_NTZ -> LocalDate.EPOCH.atStartOfDay().plusNanos(value.getLong());
      case BINARY -> bytes(value.getBinary());
      case UUID -> value.getUUID();
    };
  }

  @Override
  public Object encode(Object value) {
    MetadataBuilder names = new MetadataBuilder();
    Map<String, Object> group = shred(value, shredding, names);
    group.put("metadata", bytes(names.getEncodedBuffer()));
    return group;
  }

  /** Objects and arrays must be shredded where the file does so. Scalars need not be. */
  private static Map<String, Object> shred(
      @Nullable Object value, Part group, MetadataBuilder names) {
    Part typed = group.children().get(TYPED);
    Map<String, Object> stored = new HashMap<>();
    if (typed != null
        && typed.kind() == LogicalField.Kind.STRUCT
        && value instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> rest = new LinkedHashMap<>(members);
      Map<String, Object> fields = new HashMap<>();
      typed
          .children()
          .forEach(
              (name, field) -> {
                names.getOrInsert(name);
                fields.put(
                    name,
                    rest.containsKey(name) ? shred(rest.remove(name), field, names) : Map.of());
              });
      stored.put(TYPED, fields);
      if (!rest.isEmpty()) {
        stored.put(VALUE, write(rest, names));
      }
    } else if (typed != null
        && typed.kind() == LogicalField.Kind.LIST
        && value instanceof List<?> elements) {
      stored.put(
          TYPED,
          elements.stream()
              .map(
                  element -> shred(element, requireNonNull(typed.children().get("element")), names))
              .toList());
    } else if (value != null && !group.children().containsKey(VALUE)) {
      stored.put(TYPED, value);
    } else {
      stored.put(VALUE, write(value, names));
    }
    if (!group.children().keySet().containsAll(stored.keySet())) {
      throw new ArithmeticException("the file shreds it in a way that has no room for this");
    }
    return stored;
  }

  private static byte[] write(@Nullable Object value, MetadataBuilder names) {
    VariantBuilder out = new VariantBuilder(names);
    write(value, out);
    return bytes(out.encodedValue());
  }

  private static void write(@Nullable Object value, VariantBuilder out) {
    if (value == null) {
      out.appendNull();
    } else if (value instanceof Map<?, ?> members) {
      VariantObjectBuilder object = out.startObject();
      members.forEach(
          (name, member) -> {
            object.appendKey(ValueText.format(name));
            write(member, object);
          });
      out.endObject();
    } else if (value instanceof List<?> elements) {
      VariantBuilder array = out.startArray();
      elements.forEach(element -> write(element, array));
      out.endArray();
    } else if (value instanceof Boolean truth) {
      out.appendBoolean(truth);
    } else if (value instanceof Number number) {
      writeNumber(number, out);
    } else if (value instanceof LocalDate date) {
      out.appendDate(Math.toIntExact(date.toEpochDay()));
    } else if (value instanceof LocalTime time
        && time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0) {
      out.appendTime(time.toNanoOfDay() / 1000);
    } else if (value instanceof Instant instant) {
      writeMoment(instant, out::appendTimestampTz, out::appendTimestampNanosTz);
    } else if (value instanceof LocalDateTime time) {
      writeMoment(
          time.toInstant(ZoneOffset.UTC), out::appendTimestampNtz, out::appendTimestampNanosNtz);
    } else if (value instanceof byte[] bytes) {
      out.appendBinary(ByteBuffer.wrap(bytes));
    } else if (value instanceof UUID id) {
      out.appendUUID(id);
    } else {
      out.appendString(ValueText.format(value));
    }
  }

  private static void writeNumber(Number number, VariantBuilder out) {
    if (number instanceof BigDecimal decimal) {
      BigDecimal plain = decimal.setScale(Math.max(0, decimal.scale()));
      if (Math.max(plain.precision(), plain.scale()) > 38) {
        throw new ArithmeticException("it has more than 38 digits");
      }
      out.appendDecimal(plain);
    } else if (number instanceof Double) {
      out.appendDouble(number.doubleValue());
    } else if (number instanceof Float) {
      out.appendFloat(number.floatValue());
    } else if (number instanceof Integer) {
      out.appendInt(number.intValue());
    } else {
      out.appendLong(new BigDecimal(number.toString()).longValueExact());
    }
  }

  private static void writeMoment(Instant moment, LongConsumer micros, LongConsumer nanos) {
    Duration since = Duration.between(Instant.EPOCH, moment);
    if (moment.get(ChronoField.NANO_OF_SECOND) % 1000 == 0) {
      micros.accept(since.dividedBy(ChronoUnit.MICROS.getDuration()));
    } else {
      nanos.accept(since.toNanos());
    }
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  @Override
  public String toString() {
    return layout.isEmpty()
        ? "a VARIANT"
        : "a VARIANT that is shredded as " + Meaning.brief(layout);
  }
}
