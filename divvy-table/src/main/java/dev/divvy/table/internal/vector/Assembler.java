package dev.divvy.table.internal.vector;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts one row's value together as Java objects, by following it through the levels of its leaves.
 */
final class Assembler {
  private final Vector[] leaves;
  private final int[] entries;
  private final int[] values;

  /** Starts at a row. */
  Assembler(List<Vector> leaves, int row) {
    this.leaves = leaves.toArray(new Vector[0]);
    this.entries = new int[leaves.size()];
    this.values = new int[leaves.size()];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = this.leaves[i].firstEntry(row);
      values[i] = this.leaves[i].firstValue(row);
    }
  }

  /**
   * Skips a field that is null or empty, and says whether it was.
   *
   * @param leaf its first
   * @param def the definition level that it has if it is there
   */
  private boolean skipsIfBelow(int def, Field field, int leaf) {
    if (leaf < leaves.length && leaves[leaf].def(entries[leaf]) >= def) {
      return false;
    }
    for (int i = leaf + field.leafCount() - 1; i >= leaf; i--) {
      entries[i]++;
    }
    return true;
  }

  /** Whether a list that lies in {@code rep} others has another element. */
  private boolean continues(int leaf, int rep) {
    return entries[leaf] < leaves[leaf].entries
        && requireNonNull(leaves[leaf].reps)[entries[leaf]] > rep;
  }

  private ValueList valuesOf(int leaf) {
    return leaves[leaf].values;
  }

  /** Takes a leaf's next value, and returns its place among {@link #valuesOf}. */
  private int take(int leaf) {
    entries[leaf]++;
    return leaves[leaf].slot(values[leaf]++);
  }

  @Nullable Object read(Field column) {
    return read(column, 0, 0, 0);
  }

  /** Reads a field whose parent is there, and has these levels. */
  private @Nullable Object read(Field field, int leaf, int parentDef, int rep) {
    int def = field.isNullable() ? parentDef + 1 : parentDef;
    if ((!field.isLeaf() && field.leafCount() == 0) || skipsIfBelow(def, field, leaf)) {
      return null;
    } else if (field.isLeaf()) {
      return Scalars.decode(field, valuesOf(leaf), take(leaf));
    } else if (!field.repeats()) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      int next = leaf;
      for (Field child : field.children()) {
        members.put(child.name(), read(child, next, def, rep));
        next += child.leafCount();
      }
      return field.conversion() == null ? members : field.conversion().decode(members);
    }
    Field first = field.children().get(0);
    List<@Nullable Object> items = new ArrayList<>();
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (boolean more = !skipsIfBelow(def + 1, field, leaf); more; more = continues(leaf, rep)) {
      items.add(read(first, leaf, def + 1, rep + 1));
      if (field.storedType() instanceof Type.MapOf) {
        map.put(
            items.get(items.size() - 1),
            read(field.children().get(1), leaf + first.leafCount(), def + 1, rep + 1));
      }
    }
    if (field.storedType() instanceof Type.MapOf && map.size() < items.size()) {
      throw new BadInputException(
          "the map '"
              + field.name()
              + "' has one key twice in a row, and one value would be lost; keep it as Parquet");
    }
    return field.storedType() instanceof Type.MapOf ? map : items;
  }
}
