package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.MapKeys;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints columns as JSON: first each leaf for all rows, and then each struct, list or map around
 * those.
 */
public final class JsonPrinter {
  private static final Leaf FLAT_TEXT = new Leaf(1, 0, -1);

  private final String column;
  private final List<Vector> leaves;
  private boolean hasRepeatedKey;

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
                    || (field.storedType() instanceof Type.MapOf
                        && !isPlainKey(field.children().get(0)))
                    || field.leafCount() == 0));
  }

  /**
   * Whether keys are equal only if their bytes are, and are spelled as text or as whole numbers.
   */
  private static boolean isPlainKey(Field key) {
    return !key.isNullable()
        && key.conversion() == null
        && (ValueCast.isPlainString(key)
            || (key.isStoredAs(Storage.Physical.INTEGER)
                && (key.type() == Type.INT || key.type() == Type.LONG)));
  }

  /** Takes a nested column. Returns null if a map has a key twice, which JSON cannot hold. */
  static @Nullable Vector print(ColumnBatch batch, int column) {
    Field field = batch.fields().get(column);
    JsonPrinter printer = new JsonPrinter(field.name(), batch.column(column));
    Vector printed = printer.print(field, 0, 0, 0);
    return printer.hasRepeatedKey ? null : printed;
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
    return part(before, flat(field, leaf, parentDef, rep), 0);
  }

  /** A field as a column of its own. */
  private ColumnBatch flat(Field field, int leaf, int parentDef, int rep) {
    Vector flat = print(field, leaf, parentDef, rep);
    Field own =
        field.isLeaf()
            ? new Field(
                column, field.storedType(), true, field.storage(), List.of(), field.conversion())
            : field.spelled(Storage.JSON);
    return ColumnBatch.ofLeaves(List.of(own), List.of(flat), flat.entries);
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
    ColumnBatch first = flat(field.children().get(0), leaf, def + 1, rep + 1);
    boolean isMap = field.storedType() instanceof Type.MapOf;
    for (int i = 0; isMap && i < count; i++) {
      hasRepeatedKey |= MapKeys.repeat(first.vector(0), firstElements[i], firstElements[i + 1]);
    }
    List<Concat.Part> parts =
        isMap
            ? List.of(keys(first), part(":", field.children().get(1), leaf + 1, def + 1, rep + 1))
            : List.of(part(",", first, 0));
    Concat all = new Concat(parts, "", elements);
    ValueList texts = new ValueList(-1, count, all.data.length + 6 * count + 16);
    for (int i = 0; i < count; i++) {
      int from = all.offsets[firstElements[i]];
      int length = all.offsets[firstElements[i + 1]] - from;
      int at = texts.open(length + 2);
      Swar.copy(all.data, from, texts.data, at, length);
      int end = at + Math.max(1, length);
      texts.data[at] = (byte) (isMap ? '{' : '['); // In place of the first comma.
      texts.data[end] = (byte) (isMap ? '}' : ']');
      texts.close(end + 1);
    }
    return texts;
  }

  private static Concat.Part keys(ColumnBatch keys) {
    return keys.fields().get(0).type() == Type.STRING
        ? part(",", keys, 0)
        : new Concat.Part(",", PlainLeaf.asText(keys).vector(), true, "");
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
