package dev.divvy.table;

import dev.divvy.table.internal.value.ColumnNames;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes records of rows. A component takes the column of its name: {@code unitPrice} also takes
 * {@code unit_price}.
 */
final class RecordMapper<R extends Record> implements Serializable {
  private record Component(String column, Class<?> boxed, boolean isPrimitive)
      implements Serializable {}

  private final Class<R> type;
  private transient volatile @Nullable Constructor<R> constructor;
  private final List<Component> components = new ArrayList<>();

  RecordMapper(Class<R> type, Schema schema) {
    List<String> bare = schema.names().stream().map(RecordMapper::bare).toList();
    RecordComponent[] declared = type.getRecordComponents();
    for (RecordComponent component : declared) {
      int loose =
          ColumnNames.indexOf(schema.names(), component.getName()) >= 0
              ? -1
              : ColumnNames.indexOf(bare, bare(component.getName()));
      String column = schema.names().get(loose >= 0 ? loose : schema.indexOf(component.getName()));
      Class<?> boxed = MethodType.methodType(component.getType()).wrap().returnType();
      components.add(new Component(column, boxed, component.getType().isPrimitive()));
    }
    this.type = type;
  }

  /** The names of those that it reads. */
  List<String> columns() {
    return components.stream().map(Component::column).toList();
  }

  private Constructor<R> constructor() throws NoSuchMethodException {
    Constructor<R> canonical = constructor;
    if (canonical == null) {
      canonical =
          type.getDeclaredConstructor(
              Arrays.stream(type.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      canonical.setAccessible(true);
      constructor = canonical;
    }
    return canonical;
  }

  private static String bare(String name) {
    return name.replaceAll("[\\s_-]", "");
  }

  R map(Row row) throws Exception {
    @Nullable Object[] arguments = new Object[components.size()];
    for (int i = 0; i < arguments.length; i++) {
      Component component = components.get(i);
      arguments[i] =
          component.isPrimitive()
              ? row.required(component.column(), component.boxed())
              : row.get(component.column(), component.boxed());
    }
    try {
      return constructor().newInstance(arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception refusal ? refusal : e;
    }
  }
}
