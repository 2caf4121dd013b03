package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Prints columns as JSON: first each leaf for all rows, and then each struct or list around those.
 */
public final class JsonPrinter {
  private static final Leaf FLAT_TEXT = new Leaf(1, 0, -1);

  private final String column;
  private final List<Vector> leaves;

  private JsonPrinter(String column, List<Vector> leaves) {
    this.column = column;
    this.leaves = leaves;
  }

  /** What stands before the value of the member at a position of an object. */
  public static String label(int position, String name) {
    return (position == 0 ? "{" : ",") + JsonValues.toJson(name) + ":";
  }

  /** One column of a batch. Strings that need no escapes are not copied for this. */
  public static Concat.Part part(String before, ColumnBatch batch, int column) {
    Field field = batch.fields().get(column);
    boolean isPlain =
        field.type() == Type.STRING
            && (field.isStoredAs(Storage.Physical.TEXT) || ValueCast.isPlainString(field))
            && JsonStrings.arePlain(batch.vector(column).values);
    Vector texts =
        isPlain ? batch.vector(column) : Cast.to(field.spelled(Storage.JSON), batch, column).get(0);
    return new Concat.Part(before, texts, isPlain, "null");
  }

  static boolean canPrint(Field column) {
    return !column.anyMatch(
        field ->
            !field.isLeaf()
                && (field.conversion() != null
                    || field.storedType() instanceof Type.MapOf
                    || field.leafCount() == 0));
  }

  /** Takes a column of structs or lists. */
  static Vector print(ColumnBatch batch, int column) {
    Field field = batch.fields().get(column);
    return new JsonPrinter(field.name(), batch.column(column)).print(field, 0, 0, 0);
  }

  /**
   * Gives one entry for each time that a field's parent is there.
   *
   * @param leaf its first
   * @param rep how many lists it lies in
   */
  private Vector print(Field field, int leaf, int parentDef, int rep) {
    Vector levels = leaves.get(leaf);
    int def = field.isNullable() ? parentDef + 1 : parentDef;
    int entries = levels.entries;
    int present = entries;
    byte[] defs = null;
    if (levels.defs != null || levels.leaf.maxRep() > rep) {
      defs = new byte[entries];
      entries = flatten(levels, parentDef, def, rep, defs);
      present = Swar.count(defs, 0, entries, (byte) 1);
      defs = present == entries ? null : Arrays.copyOf(defs, entries);
    }
    if (field.isLeaf()) {
      return new Vector(
          new Leaf(1, 0, levels.leaf.width()), entries, null, defs, levels.values, levels.ids);
    }
    ValueList texts =
        field.repeats()
            ? lists(field, leaf, def, rep, present)
            : structs(field, leaf, def, rep, present);
    return new Vector(FLAT_TEXT, entries, null, defs, texts, null);
  }

  private static int flatten(Vector levels, int parentDef, int def, int rep, byte[] into) {
    int count = 0;
    for (int entry = 0; entry < levels.entries; entry++) {
      into[count] = (byte) ((def - 1 - levels.def(entry)) >>> 31);
      count += ((parentDef - 1 - levels.def(entry)) & (levels.rep(entry) - rep - 1)) >>> 31;
    }
    return count;
  }

  private Concat.Part part(String before, Field field, int leaf, int parentDef, int rep) {
    Vector flat = print(field, leaf, parentDef, rep);
    Field own =
        field.isLeaf()
            ? new Field(
                column, field.storedType(), true, field.storage(), List.of(), field.conversion())
            : field.spelled(Storage.JSON);
    return part(before, ColumnBatch.ofLeaves(List.of(own), List.of(flat), flat.entries), 0);
  }

  private ValueList structs(Field field, int leaf, int def, int rep, int count) {
    List<Concat.Part> members = new ArrayList<>();
    int next = leaf;
    for (Field member : field.children()) {
      members.add(part(label(members.size(), member.name()), member, next, def, rep));
      next += member.leafCount();
    }
    Concat objects = new Concat(members, "}", count);
    ValueList texts = new ValueList(-1, count, objects.data.length + 4 * count);
    for (int i = 0; i < count; i++) {
      texts.add(objects.data, objects.offsets[i], objects.offsets[i + 1]);
    }
    return texts;
  }

  private ValueList lists(Field field, int leaf, int def, int rep, int count) {
    int[] firstElements = new int[count + 2];
    int elements = findElements(leaves.get(leaf), def, rep, firstElements);
    firstElements[count] = elements;
    Concat all =
        new Concat(
            List.of(part(",", field.children().get(0), leaf, def + 1, rep + 1)), "", elements);
    ValueList texts = new ValueList(-1, count, all.data.length + 6 * count + 16);
    for (int i = 0; i < count; i++) {
      int from = all.offsets[firstElements[i]];
      int length = all.offsets[firstElements[i + 1]] - from;
      int at = texts.open(length + 2);
      Swar.copy(all.data, from, texts.data, at, length);
      int end = at + Math.max(1, length);
      texts.data[at] = '['; // In place of the first comma.
      texts.data[end] = ']';
      texts.close(end + 1);
    }
    return texts;
  }

  /** Notes how many elements come before each list, and returns how many there are. */
  private static int findElements(Vector levels, int def, int rep, int[] before) {
    int elements = 0;
    for (int entry = 0, list = 0; entry < levels.entries; entry++) {
      before[list] = elements;
      list += ((def - 1 - levels.def(entry)) & (levels.rep(entry) - rep - 1)) >>> 31;
      elements += ((def - levels.def(entry)) & (levels.rep(entry) - rep - 2)) >>> 31;
    }
    return elements;
  }
}
