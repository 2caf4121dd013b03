package dev.divvy.table;

import dev.divvy.table.internal.value.ColumnNames;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes records of rows. A component takes the column of its name: {@code unitPrice} also takes
 * {@code unit_price}. A record inside it takes a struct in the same way.
 */
final class RecordMapper<R extends Record> implements Serializable {
  /** Gives a component's value. */
  private interface Reader {
    @Nullable Object read(Row row) throws Exception;
  }

  private record Plan<R>(Constructor<R> constructor, List<Reader> readers) {}

  private final Class<R> type;
  private final List<String> columns = new ArrayList<>();
  private transient volatile @Nullable Plan<R> plan;

  RecordMapper(Class<R> type, Schema schema) {
    for (RecordComponent component : type.getRecordComponents()) {
      int found = indexOf(schema.names(), component.getName());
      columns.add(schema.names().get(found >= 0 ? found : schema.indexOf(component.getName())));
    }
    this.type = type;
  }

  private static int indexOf(List<String> names, String component) {
    int exact = ColumnNames.indexOf(names, component);
    return exact >= 0
        ? exact
        : ColumnNames.indexOf(names.stream().map(RecordMapper::bare).toList(), bare(component));
  }

  private static String bare(String name) {
    return name.replaceAll("[\\s_-]", "");
  }

  /** The names of those that it reads. */
  List<String> columns() {
    return columns;
  }

  R map(Row row) throws Exception {
    Plan<R> known = plan;
    if (known == null) {
      RecordComponent[] components = type.getRecordComponents();
      known =
          new Plan<>(
              constructorOf(type),
              IntStream.range(0, components.length)
                  .mapToObj(i -> readerOf(columns.get(i), components[i].getGenericType()))
                  .toList());
      plan = known;
    }
    @Nullable Object[] arguments = new Object[columns.size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = known.readers().get(i).read(row);
    }
    return construct(known.constructor(), arguments);
  }

  private static <T> Constructor<T> constructorOf(Class<T> record) throws NoSuchMethodException {
    Constructor<T> canonical =
        record.getDeclaredConstructor(
            Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new));
    canonical.setAccessible(true);
    return canonical;
  }

  private static <T> T construct(Constructor<T> constructor, @Nullable Object[] arguments)
      throws Exception {
    try {
      return constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception refusal ? refusal : e;
    }
  }

  private static Reader readerOf(String column, java.lang.reflect.Type wanted) {
    Class<?> boxed = RecordTypes.boxed(wanted);
    if (wanted instanceof Class<?> plain && !plain.isRecord() && plain != Optional.class) {
      return plain.isPrimitive()
          ? row -> row.required(column, boxed)
          : row -> row.get(column, boxed);
    }
    return row -> convert(row.get(column), wanted, column, row);
  }

  private static @Nullable Object convert(
      @Nullable Object value, java.lang.reflect.Type wanted, String column, Row row)
      throws Exception {
    Class<?> boxed = RecordTypes.boxed(wanted);
    if (boxed == Optional.class) {
      return Optional.ofNullable(convert(value, RecordTypes.argument(wanted, 0), column, row));
    } else if (value == null && wanted instanceof Class<?> plain && plain.isPrimitive()) {
      throw row.unexpectedNull(column, boxed);
    } else if (boxed.isRecord() && value instanceof Map<?, ?> members) {
      return recordOf(members, boxed, column, row);
    } else if ((boxed.isAssignableFrom(List.class) || boxed == Set.class)
        && value instanceof List<?> elements) {
      Collection<@Nullable Object> converted =
          boxed == Set.class ? new LinkedHashSet<>() : new ArrayList<>();
      for (Object element : elements) {
        converted.add(convert(element, RecordTypes.argument(wanted, 0), column, row));
      }
      return converted;
    } else if (boxed == Map.class && value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        converted.put(
            convert(entry.getKey(), RecordTypes.argument(wanted, 0), column, row),
            convert(entry.getValue(), RecordTypes.argument(wanted, 1), column, row));
      }
      return converted;
    }
    return row.convert(value, column, boxed);
  }

  private static Object recordOf(Map<?, ?> members, Class<?> record, String column, Row row)
      throws Exception {
    List<String> names = members.keySet().stream().map(String::valueOf).toList();
    RecordComponent[] components = record.getRecordComponents();
    @Nullable Object[] arguments = new Object[components.length];
    for (int i = 0; i < arguments.length; i++) {
      String name = components[i].getName();
      int found = indexOf(names, name);
      Object member = members.get(names.get(found >= 0 ? found : ColumnNames.find(names, name)));
      arguments[i] = convert(member, components[i].getGenericType(), column + "." + name, row);
    }
    return construct(constructorOf(record), arguments);
  }
}
