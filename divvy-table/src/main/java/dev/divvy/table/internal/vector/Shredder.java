package dev.divvy.table.internal.vector;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the Java values of one column apart into the levels and the values of its leaves. */
public final class Shredder {
  private final Field column;
  private final List<VectorBuilder> leaves;

  public Shredder(Field column, int expectedRows) {
    this.column = column;
    this.leaves = VectorBuilder.of(column, expectedRows, 8L * expectedRows);
  }

  /** The same value in every row. It is a null, or else the field is a leaf. */
  public static List<Vector> constant(Field field, @Nullable Object value, int rows) {
    Shredder one = new Shredder(field, 1);
    one.add(value, RowBatch.Places.UNKNOWN, 0);
    return one.build().stream()
        .map(vector -> Vector.constant(vector.leaf, rows, vector.values))
        .toList();
  }

  /** Adds a row, or refuses a value that the field would change. */
  public void add(@Nullable Object value, RowBatch.Places places, int row) {
    try {
      add(column, value, 0, 0, 0, 0);
    } catch (ArithmeticException | ClassCastException e) {
      throw cannotHold(column, value, places.of(row), e);
    } catch (HalfPairException e) {
      throw e.at(places.of(row), column.name());
    }
  }

  public static BadInputException cannotHold(
      Field column, @Nullable Object value, String place, RuntimeException cause) {
    String fault =
        place
            + ": column '"
            + column.name()
            + "' cannot hold "
            + ValueText.shortened(value == null ? "null" : ValueText.format(value))
            + " as it is stored ("
            + cause.getMessage()
            + "); change the value, or ";
    return cause instanceof Scalars.TooFine && column.isLeaf()
        ? new TimeTooFineException(
            fault + "give the column the type " + column.type() + "(9)", column.name())
        : new BadInputException(fault + "the column's type", cause);
  }

  /**
   * Adds a field whose parent is there.
   *
   * @param rep the repetition level of the next entry
   * @param depth how many lists and maps the field lies in
   */
  private void add(
      Field field, @Nullable Object meant, int leaf, int parentDef, int rep, int depth) {
    if (meant == null && !field.isNullable()) {
      throw new ArithmeticException("'" + field.name() + "' is required");
    } else if (meant == null) {
      addEmpty(field, leaf, rep, parentDef);
      return;
    }
    int def = field.isNullable() ? parentDef + 1 : parentDef;
    Object value = field.conversion() == null ? meant : field.conversion().encode(meant);
    if (field.isLeaf()) {
      Scalars.encode(field, value, leaves.get(leaf).values);
      leaves.get(leaf).addEntry(rep, def);
    } else if (!field.repeats()) {
      int next = leaf;
      for (Field child : field.children()) {
        add(child, ((Map<?, ?>) value).get(child.name()), next, def, rep, depth);
        next += child.leafCount();
      }
    } else if (field.storedType() instanceof Type.MapOf) {
      Field key = field.children().get(0);
      addEach(key, ((Map<?, ?>) value).keySet(), leaf, def, rep, depth);
      addEach(
          field.children().get(1),
          ((Map<?, ?>) value).values(),
          leaf + key.leafCount(),
          def,
          rep,
          depth);
    } else {
      addEach(field.children().get(0), (List<?>) value, leaf, def, rep, depth);
    }
  }

  private void addEach(Field element, Collection<?> items, int leaf, int def, int rep, int depth) {
    if (items.isEmpty()) {
      addEmpty(element, leaf, rep, def);
    }
    int next = rep;
    for (Object item : items) {
      add(element, item, leaf, def + 1, next, depth + 1);
      next = depth + 1;
    }
  }

  private void addEmpty(Field field, int leaf, int rep, int def) {
    leaves.subList(leaf, leaf + field.leafCount()).forEach(builder -> builder.addEntry(rep, def));
  }

  public List<Vector> build() {
    return VectorBuilder.build(leaves);
  }
}
