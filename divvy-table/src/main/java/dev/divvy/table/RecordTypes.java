package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.step.Checked;
import dev.divvy.table.internal.value.Values;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Java's records, lists, maps and optionals as the values of a table, and back. */
final class RecordTypes {
  /** Holds any decimal that has at most 20 digits before the point and 18 after it. */
  private static final Type DECIMAL = new Type.Decimal(38, 18);

  private static final int MAX_DEPTH = 50;

  private static final ClassValue<List<RecordComponent>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected List<RecordComponent> computeValue(Class<?> type) {
          List<RecordComponent> components = List.of(type.getRecordComponents());
          components.forEach(component -> component.getAccessor().setAccessible(true));
          return components;
        }
      };

  private RecordTypes() {}

  static Class<?> boxed(java.lang.reflect.Type type) {
    java.lang.reflect.Type raw =
        type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> known
        ? MethodType.methodType(known).wrap().returnType()
        : Object.class;
  }

  /** One of the types in angle brackets. */
  static java.lang.reflect.Type argument(java.lang.reflect.Type type, int index) {
    return type instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()[index]
        : Object.class;
  }

  static List<Column> columnsOf(Class<?> record) {
    return columnsOf(record, 0);
  }

  private static List<Column> columnsOf(Class<?> record, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadInputException(
          record.getSimpleName() + " holds itself, which no column can; flatten it");
    }
    return COMPONENTS.get(record).stream()
        .map(part -> new Column(part.getName(), typeOf(part.getGenericType(), depth + 1)))
        .toList();
  }

  private static Type typeOf(java.lang.reflect.Type type, int depth) {
    Class<?> raw = boxed(type);
    if (raw == Optional.class) {
      return typeOf(argument(type, 0), depth);
    } else if (Collection.class.isAssignableFrom(raw)) {
      return new Type.ListOf(typeOf(argument(type, 0), depth));
    } else if (Map.class.isAssignableFrom(raw)) {
      return new Type.MapOf(typeOf(argument(type, 0), depth), typeOf(argument(type, 1), depth));
    } else if (raw.isRecord()) {
      return new Type.Struct(columnsOf(raw, depth));
    } else if (raw.isEnum() || raw == BigDecimal.class || raw == Short.class || raw == Byte.class) {
      return raw.isEnum() ? Type.STRING : raw == BigDecimal.class ? DECIMAL : Type.INT;
    }
    return Values.typeOf(raw)
        .orElseThrow(
            () ->
                new BadInputException(
                    "no column can hold a "
                        + type.getTypeName()
                        + "; use a record, a list, a map or a plain value"));
  }

  /** The values of a record's components, as its {@link #columnsOf} hold them. */
  static Map<String, @Nullable Object> valuesOf(Record record) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (RecordComponent part : COMPONENTS.get(record.getClass())) {
      values.put(
          part.getName(),
          plain(Checked.<@Nullable Object>call(() -> part.getAccessor().invoke(record))));
    }
    return values;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return plain(optional.orElse(null));
    } else if (value instanceof Record record) {
      return valuesOf(record);
    } else if (value instanceof Collection<?> elements) {
      return elements.stream().map(RecordTypes::plain).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> plain = new LinkedHashMap<>();
      entries.forEach((key, entry) -> plain.put(plain(key), plain(entry)));
      return plain;
    }
    return value instanceof Enum<?> constant ? constant.name() : value;
  }
}
