package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.JsonText;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.MemberNames;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes JSON apart into the leaves of the structs and lists that were inferred for it, in one walk.
 */
final class JsonShredder {
  /** What all fields of one walk share. */
  private static final class Walk {
    final byte[] json;
    final RowBatch.Places places;
    final Runnable beforeUnusual;
    int row;
    int limit;

    Walk(byte[] json, RowBatch.Places places, Runnable beforeUnusual) {
      this.json = json;
      this.places = places;
      this.beforeUnusual = beforeUnusual;
      this.limit = json.length;
    }
  }

  private final Walk walk;
  private final boolean isList;
  private final Type type;

  /** The column that it lies in, or null for the whole record. */
  private final @Nullable String column;

  /** Those of this field and all below it. */
  private final VectorBuilder[] leaves;

  private final JsonShredder[] children;
  private final @Nullable MemberNames names;
  private final @Nullable ValueCast cast;

  /** For the types that JSON spells without quotes. */
  private final @Nullable TextParser parser;

  /** How many objects have been added, and how many had been when this member was last seen. */
  private int objects;

  private int seenIn;

  private JsonShredder(
      Field field, @Nullable String column, List<VectorBuilder> leaves, Walk walk) {
    this.walk = walk;
    this.isList = field.repeats();
    this.type = field.type();
    this.column = column;
    this.leaves = leaves.toArray(new VectorBuilder[0]);
    this.cast =
        field.isLeaf()
            ? new ValueCast(
                field.spelled(Storage.JSON),
                field.named(requireNonNull(column)),
                walk.beforeUnusual)
            : null;
    this.parser =
        type == Type.LONG || type == Type.DOUBLE || type == Type.BOOLEAN
            ? new TextParser(field, walk.beforeUnusual)
            : null;
    this.names = field.isLeaf() || isList ? null : new MemberNames();
    this.children = new JsonShredder[field.children().size()];
    for (int i = 0, next = 0; i < children.length; i++) {
      Field child = field.children().get(i);
      children[i] =
          new JsonShredder(
              child,
              column == null ? child.name() : column,
              leaves.subList(next, next += child.leafCount()),
              walk);
      if (names != null) {
        names.idOf(child.name());
      }
    }
  }

  static boolean canShred(Field wanted) {
    return !wanted.anyMatch(
        field ->
            !field.isNullable()
                || field.conversion() != null
                || field.storedType() instanceof Type.MapOf);
  }

  /** Takes whole records, whose members are the columns. */
  static ColumnBatch shred(List<Field> wanted, JsonRecords records, Runnable beforeUnusual) {
    Field row = new Field("", new Type.Struct(List.of()), false, null, wanted, null);
    records.requireRoomFor(row.leafCount());
    List<VectorBuilder> leaves = VectorBuilder.of(row, records.rows, records.bytes() / 2);
    Walk walk = new Walk(records.json, records.places, beforeUnusual);
    JsonShredder root = new JsonShredder(row, null, leaves, walk);
    for (; walk.row < records.rows; walk.row++) {
      root.addMembers(records.objectOf(walk.row), 0, 0, 0);
    }
    return ColumnBatch.ofLeaves(wanted, VectorBuilder.build(leaves), records.rows);
  }

  /** Takes one column of a batch. */
  static List<Vector> shred(Field wanted, ColumnBatch batch, int column) {
    LeafCursor json = new LeafCursor(batch.vector(column));
    List<VectorBuilder> leaves =
        VectorBuilder.of(wanted, batch.rows(), batch.vector(column).bytes());
    Walk walk = new Walk(json.bytes, batch.places(), () -> {});
    JsonShredder root = new JsonShredder(wanted, wanted.name(), leaves, walk);
    for (; walk.row < batch.rows(); walk.row++) {
      if (json.next()) {
        walk.limit = json.end;
        root.add(json.start, 0, 0, 0);
      } else {
        root.addEmpty(0, 0);
      }
    }
    return VectorBuilder.build(leaves);
  }

  /**
   * Adds the value that starts at a position, and returns the position after it.
   *
   * @param def the definition level of its parent
   * @param depth how many lists it lies in
   */
  private int add(int from, int def, int rep, int depth) {
    byte first = walk.json[from];
    if (first == 'n') {
      addEmpty(rep, def);
      return from + "null".length();
    } else if (cast != null) {
      return addLeaf(cast, from, def, rep);
    } else if (first != (isList ? '[' : '{')) {
      walk.beforeUnusual.run();
      String text =
          new String(walk.json, from, JsonText.end(walk.json, from, walk.limit) - from, UTF_8);
      throw Scalars.Misfit.notOfType(text, type)
          .at(walk.places.of(walk.row), requireNonNull(column));
    }
    return isList
        ? addElements(from, def + 1, rep, depth + 1)
        : addMembers(from, def + 1, rep, depth);
  }

  private int addLeaf(ValueCast general, int from, int def, int rep) {
    byte[] json = walk.json;
    VectorBuilder leaf = leaves[0];
    boolean isString = json[from] == '"';
    int end =
        isString
            ? JsonText.endOfAscii(json, from + 1) + 1
            : JsonText.endOfWord(json, from, walk.limit);
    long bits = isString || parser == null ? TextParser.NONE : parser.parse(json, from, end);
    boolean isValue = true;
    if (isString && type == Type.STRING && json[end - 1] == '"') {
      leaf.values.add(json, from + 1, end - 1);
    } else if (bits != TextParser.NONE) {
      leaf.values.addNumber(bits);
    } else {
      if (!isString || type != Type.STRING) {
        walk.beforeUnusual.run();
      }
      end = JsonText.end(json, from, walk.limit);
      isValue = general.add(json, from, end, leaf.values, walk.places, walk.row);
    }
    leaf.addEntry(rep, isValue ? def + 1 : def);
    return end;
  }

  private int addElements(int from, int def, int rep, int depth) {
    byte[] json = walk.json;
    int at = JsonText.next(json, from + 1);
    if (json[at] == ']') {
      addEmpty(rep, def);
    }
    for (int next = rep; json[at] != ']'; next = depth) {
      at = JsonText.next(json, children[0].add(at, def + 1, next, depth));
    }
    return at + 1;
  }

  private int addMembers(int from, int def, int rep, int depth) {
    byte[] json = walk.json;
    MemberNames known = requireNonNull(names);
    int at = JsonText.next(json, from + 1);
    int found = 0;
    for (objects++; json[at] != '}'; at = JsonText.next(json, at)) {
      at = readName(known, at);
      if (known.id() < children.length && children[known.id()].seenIn != objects) {
        JsonShredder member = children[known.id()];
        member.seenIn = objects;
        found++;
        at = member.add(at, def, rep, depth);
      } else {
        walk.beforeUnusual.run();
        if (column != null) {
          throw Scalars.Misfit.unwanted(known.name(known.id()), type)
              .at(walk.places.of(walk.row), column);
        }
        at = JsonText.end(json, at, walk.limit);
      }
    }
    for (int i = 0; found < children.length && i < children.length; i++) {
      if (children[i].seenIn != objects) {
        children[i].addEmpty(rep, def);
      }
    }
    return at + 1;
  }

  private int readName(MemberNames known, int at) {
    try {
      return known.read(walk.json, at);
    } catch (HalfPairException e) {
      String place = walk.places.of(walk.row);
      throw column == null ? e.at(place) : e.at(place, column);
    }
  }

  private void addEmpty(int rep, int def) {
    for (VectorBuilder leaf : leaves) {
      leaf.addEntry(rep, def);
    }
  }
}
