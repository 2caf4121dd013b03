package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.format.parquet.footer.ArrowType;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Storage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/**
 * How one field lies in a record batch, and which of Divvy's leaves it has. A map is a list of
 * structs here, as it is in Arrow.
 *
 * @param path the names that lead to it, for messages
 * @param type for a dictionary, that of its values
 * @param index the type of its indices, if it has a dictionary
 * @param stored how Divvy stores its values
 * @param def the definition level at which it is not null
 * @param rep how many lists lie around it
 */
record FieldLayout(
    String path,
    ArrowType type,
    @Nullable ArrowType index,
    long dictionaryId,
    Field stored,
    int def,
    int rep,
    int firstLeaf,
    int leafCount,
    List<FieldLayout> children)
    implements Serializable {

  /** The bytes of a view, and the most bytes of a value that lies inside its view. */
  static final int VIEW_BYTES = 16;

  static final int MAX_INLINE = 12;

  /**
   * Arrow's physical layouts. All but the first start with a bitmap of the values that are not
   * null.
   */
  enum Shape {
    NULL(0),
    BITS(2),
    FIXED(2),
    INDICES(2),
    /** Offsets, and the bytes between them. */
    VARYING(3),
    /** Views, and any number of buffers that those point into. */
    VIEWS(2),
    STRUCT(1),
    LIST(2),
    /** Offsets and sizes. */
    LIST_VIEWS(3),
    FIXED_LIST(1);

    final int buffers;

    Shape(int buffers) {
      this.buffers = buffers;
    }
  }

  /**
   * The columns of a schema.
   *
   * @param fields as {@link ArrowNodes#fieldsOf} gives them
   * @param ids those of the dictionaries, depth first
   */
  static List<FieldLayout> of(ArrowField schema, List<Field> fields, Iterator<Long> ids) {
    return membersOf(schema.children(), fields, "", 0, 0, 0, ids);
  }

  private static List<FieldLayout> membersOf(
      List<ArrowField> members,
      List<Field> fields,
      String above,
      int def,
      int rep,
      int firstLeaf,
      Iterator<Long> ids) {
    List<FieldLayout> layouts = new ArrayList<>();
    int leaf = firstLeaf;
    for (int i = 0; i < fields.size(); i++) {
      ArrowField own = members.get(i);
      Field field = fields.get(i);
      String path = above + own.name();
      int ownDef = field.isNullable() ? def + 1 : def;
      int step = field.repeats() ? 1 : 0;
      ArrowField.Dictionary dictionary = own.dictionary();
      long id = dictionary == null ? 0 : ids.next();
      List<Field> inner =
          own.type().id() != Type.Map
              ? field.children()
              : List.of(
                  Field.of("", new dev.divvy.table.type.Type.Struct(List.of()))
                      .withChildren(field.children())
                      .nullable(false));
      layouts.add(
          new FieldLayout(
              path,
              own.type(),
              dictionary == null ? null : dictionary.index(),
              id,
              field,
              ownDef,
              rep,
              leaf,
              field.leafCount(),
              membersOf(own.children(), inner, path + ".", ownDef + step, rep + step, leaf, ids)));
      leaf += field.leafCount();
    }
    return layouts;
  }

  /** The leaves below some fields, in their order. */
  static List<FieldLayout> leavesOf(List<FieldLayout> fields) {
    List<FieldLayout> leaves = new ArrayList<>();
    fields.forEach(
        field ->
            leaves.addAll(field.children.isEmpty() ? List.of(field) : leavesOf(field.children)));
    return leaves;
  }

  /** The one column of this field's dictionary batches. */
  FieldLayout dictionaryValues() {
    return new FieldLayout(path, type, null, 0, stored.nullable(true), 1, 0, 0, 1, List.of());
  }

  boolean isNullable() {
    return stored.isNullable();
  }

  Storage storage() {
    return requireNonNull(stored.storage());
  }

  Leaf leaf() {
    return new Leaf(def, rep, storage().width());
  }

  Shape shape() {
    return index != null
        ? Shape.INDICES
        : switch (type.id()) {
          case Type.Null -> Shape.NULL;
          case Type.Bool -> Shape.BITS;
          case Type.Utf8, Type.Binary, Type.LargeUtf8, Type.LargeBinary -> Shape.VARYING;
          case Type.Utf8View, Type.BinaryView -> Shape.VIEWS;
          case Type.Struct_ -> Shape.STRUCT;
          case Type.List, Type.LargeList, Type.Map -> Shape.LIST;
          case Type.ListView, Type.LargeListView -> Shape.LIST_VIEWS;
          case Type.FixedSizeList -> Shape.FIXED_LIST;
          default -> Shape.FIXED;
        };
  }

  /** The bytes of each value, index, offset or view in its second buffer; 0 if that has none. */
  int width() {
    return index != null
        ? index.parameter(0) / 8
        : switch (type.id()) {
          case Type.Int -> type.parameter(0) / 8;
          case Type.Decimal -> type.parameter(2) / 8;
          case Type.Date -> type.parameter(0) == DateUnit.DAY ? 4 : 8;
          case Type.Utf8, Type.Binary, Type.List, Type.ListView, Type.Map -> 4;
          case Type.LargeUtf8, Type.LargeBinary, Type.LargeList, Type.LargeListView -> 8;
          case Type.Utf8View, Type.BinaryView -> VIEW_BYTES;
          case Type.Null, Type.Bool, Type.Struct_, Type.FixedSizeList -> 0;
          default -> storage().width();
        };
  }

  /** The elements of each list of a fixed size. */
  int listSize() {
    return type.parameter(0);
  }

  /** What each slot takes even if it is null, up to a number that no sum of them overflows. */
  long leastBytes() {
    long inner = children.stream().mapToLong(FieldLayout::leastBytes).sum();
    double times = shape() == Shape.STRUCT ? 1 : shape() == Shape.FIXED_LIST ? listSize() : 0;
    return (long) Math.min(1L << 40, Math.max(1, width()) + times * inner);
  }
}
