package dev.divvy.avro.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.avro.internal.Shape.Kind;
import dev.divvy.avro.internal.Shape.Place;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of an Avro schema, as Spark maps them. It refuses one that no table can have.
 */
final class Shapes {

  private static final int MAX_DEPTH = 100;
  private static final int MAX_LEAVES = 100_000;
  private static final int MAX_PRECISION = 1000;

  /** The records that the walk is inside. */
  private final Set<String> open = new HashSet<>();

  private Shapes() {}

  /** Values that are no records are the one column {@code value}. */
  static Shape ofRow(Schema schema) {
    Place top = new Place(List.of(), 0, 0, 0);
    Shapes walk = new Shapes();
    return schema.getType() == Schema.Type.RECORD && !schema.getFields().isEmpty()
        ? walk.of(schema, top)
        : struct(Kind.RECORD, top, List.of(walk.of(schema, below(top, "value", 0))));
  }

  /** Of a value by itself. */
  static Shape of(Schema schema) {
    return new Shapes().of(schema, new Place(List.of("value"), 0, 0, 0));
  }

  private Shape of(Schema schema, Place place) {
    if (place.path().size() + place.rep() > MAX_DEPTH) {
      throw new BadInputException(
          "'"
              + place.path().get(0)
              + "' nests more than "
              + MAX_DEPTH
              + " deep, where an array counts twice");
    } else if (place.leaf() >= MAX_LEAVES) {
      throw new BadInputException("the schema has more than " + Amounts.count(MAX_LEAVES, "field"));
    }
    return switch (schema.getType()) {
      case NULL -> shape(Kind.NULL, untyped(place), place, List.of());
      case BOOLEAN -> leaf(Kind.BOOLEAN, Type.BOOLEAN, place, -1);
      case INT, LONG -> number(schema, place);
      case FLOAT -> leaf(Kind.FLOAT, Type.FLOAT, place, -1);
      case DOUBLE -> leaf(Kind.DOUBLE, Type.DOUBLE, place, -1);
      case STRING -> leaf(Kind.BYTES, Type.STRING, place, -1);
      case BYTES -> bytes(schema, place, -1);
      case FIXED -> bytes(schema, place, schema.getFixedSize());
      case ENUM ->
          new Shape(
              Kind.ENUM,
              required(place, Type.STRING),
              place,
              -1,
              schema.getEnumSymbols(),
              List.of());
      case RECORD ->
          schema.getFields().isEmpty()
              ? leaf(Kind.EMPTY, Type.JSON, place, -1)
              : record(schema, place);
      case ARRAY -> {
        Shape items = of(schema.getElementType(), inside(place, "element", 0));
        yield nested(Kind.ARRAY, new Type.ListOf(Type.STRING), place, List.of(items));
      }
      case MAP -> {
        Shape keys = leaf(Kind.BYTES, Type.STRING, inside(place, "key", 0), -1);
        Shape values = of(schema.getValueType(), inside(place, "value", 1));
        yield nested(
            Kind.MAP, new Type.MapOf(Type.STRING, Type.STRING), place, List.of(keys, values));
      }
      case UNION -> union(schema.getTypes(), place);
    };
  }

  private static Place below(Place place, String name, int leaves) {
    List<String> path = new ArrayList<>(place.path());
    path.add(name);
    return new Place(path, place.leaf() + leaves, place.def(), place.rep());
  }

  private static Place inside(Place place, String name, int leaves) {
    return below(
        new Place(place.path(), place.leaf(), place.def() + 1, place.rep() + 1), name, leaves);
  }

  private static Place present(Place place) {
    return new Place(place.path(), place.leaf(), place.def() + 1, place.rep());
  }

  private static Field required(Place place, Type type) {
    return Field.of(place.path().isEmpty() ? "" : place.path().get(place.path().size() - 1), type)
        .nullable(false);
  }

  private static Field untyped(Place place) {
    return required(place, Type.STRING)
        .nullable(true)
        .with(Annotation.NONE.withMark(Annotation.VOID));
  }

  private static Shape shape(Kind kind, Field field, Place place, List<Shape> parts) {
    return new Shape(kind, field, place, -1, List.of(), parts);
  }

  private static Shape leaf(Kind kind, Type type, Place place, int size) {
    return new Shape(kind, required(place, type), place, size, List.of(), List.of());
  }

  /** Takes any type of the right kind, whose insides are replaced. */
  private static Shape nested(Kind kind, Type type, Place place, List<Shape> parts) {
    return shape(
        kind,
        required(place, type).withChildren(parts.stream().map(part -> part.field).toList()),
        place,
        parts);
  }

  private static Shape struct(Kind kind, Place place, List<Shape> parts) {
    return nested(kind, new Type.Struct(List.of()), place, parts);
  }

  /** A logical type that is unknown or does not fit is ignored, as the specification asks. */
  private static Shape number(Schema schema, Place place) {
    boolean isInt = schema.getType() == Schema.Type.INT;
    Kind kind = isInt ? Kind.INT : Kind.LONG;
    String name = String.valueOf(schema.getProp(LogicalType.LOGICAL_TYPE_PROP));
    Type type =
        switch (name) {
          case "date" -> isInt ? Type.DATE : Type.LONG;
          case "time-millis" -> isInt ? Type.TIME : Type.LONG;
          case "time-micros" -> isInt ? Type.INT : Type.TIME;
          case "timestamp-millis", "timestamp-micros", "timestamp-nanos" ->
              isInt ? Type.INT : Type.TIMESTAMP;
          case "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos" ->
              isInt ? Type.INT : Type.TIMESTAMP_NTZ;
          default -> isInt ? Type.INT : Type.LONG;
        };
    Field usual = required(place, type);
    Storage storage = requireNonNull(usual.storage());
    if (storage.unitNanos() == 0) {
      return shape(kind, usual, place, List.of());
    }
    int width = isInt ? 4 : 8;
    int unit = name.endsWith("millis") ? 1_000_000 : name.endsWith("micros") ? 1000 : 1;
    Storage stored = new Storage(Storage.Physical.INTEGER, width, 8 * width, false, unit);
    return shape(kind, Field.leaf(usual.name(), type, stored).nullable(false), place, List.of());
  }

  private static Shape bytes(Schema schema, Place place, int size) {
    if (LogicalTypes.fromSchemaIgnoreInvalid(schema) instanceof LogicalTypes.Decimal decimal) {
      if (decimal.getPrecision() > MAX_PRECISION) {
        throw new BadInputException(
            "'"
                + String.join(".", place.path())
                + "' is a decimal of more than "
                + Amounts.count(MAX_PRECISION, "digit"));
      }
      return leaf(
          Kind.DECIMAL, new Type.Decimal(decimal.getPrecision(), decimal.getScale()), place, size);
    }
    boolean isUuid = size == 16 && "uuid".equals(schema.getProp(LogicalType.LOGICAL_TYPE_PROP));
    return leaf(Kind.BYTES, isUuid ? Type.UUID : Type.BINARY, place, size);
  }

  private Shape record(Schema schema, Place place) {
    if (!open.add(schema.getFullName())) {
      throw new BadInputException(
          "the schema is recursive, since '%s' is a %s inside itself, and so has no fixed columns; flatten it with another program"
              .formatted(String.join(".", place.path()), schema.getFullName()));
    }
    List<Shape> parts = new ArrayList<>();
    int leaves = 0;
    for (Schema.Field field : schema.getFields()) {
      Shape part = of(field.schema(), below(place, field.name(), leaves));
      parts.add(part);
      leaves += part.leaves;
    }
    open.remove(schema.getFullName());
    return struct(Kind.RECORD, place, parts);
  }

  /** One type is itself, two widths of a number are the wider, and all others are a struct. */
  private Shape union(List<Schema> branches, Place place) {
    List<Schema> types = withoutNull(branches);
    boolean isNullable = types.size() < branches.size() || types.isEmpty();
    Place there = isNullable ? present(place) : place;
    Type wider = widerOf(types);
    List<Shape> parts = new ArrayList<>();
    Field field;
    if (types.size() <= 1 || wider != null) {
      types.forEach(type -> parts.add(of(type, there)));
      field =
          wider != null
              ? required(there, wider)
              : types.isEmpty() ? untyped(place) : parts.get(0).field;
    } else {
      int leaves = 0;
      for (Schema type : types) {
        Shape part = of(type, below(present(there), memberOf(type, types), leaves));
        parts.add(part);
        leaves += part.leaves;
      }
      field =
          required(place, new Type.Struct(List.of()))
              .withChildren(parts.stream().map(part -> part.field.nullable(true)).toList());
    }
    field = field.nullable(isNullable);
    if (types.size() < branches.size()) {
      parts.add(indexOfNull(branches), shape(Kind.NULL, field, place, List.of()));
    }
    return shape(Kind.UNION, field, there, parts);
  }

  /**
   * The field that stands for a branch of a union, as Spark names it under {@code
   * enableStableIdentifiersForUnionType}. A position would give a value to another field when a
   * later schema adds a branch, or reorders them.
   */
  static String memberOf(Schema branch, List<Schema> branches) {
    boolean isAlone =
        branches.stream().filter(each -> each.getName().equalsIgnoreCase(branch.getName())).count()
            == 1;
    return "member_"
        + (isAlone
            ? branch.getName().toLowerCase(Locale.ROOT)
            : branch.getFullName().replace('.', '_'));
  }

  static List<Schema> withoutNull(List<Schema> branches) {
    return branches.stream().filter(branch -> branch.getType() != Schema.Type.NULL).toList();
  }

  /** Returns -1 if no branch is null. */
  static int indexOfNull(List<Schema> branches) {
    return branches.stream().map(Schema::getType).toList().indexOf(Schema.Type.NULL);
  }

  private static @Nullable Type widerOf(List<Schema> types) {
    if (types.size() != 2 || types.stream().anyMatch(type -> type.getLogicalType() != null)) {
      return null;
    }
    Set<Schema.Type> both = EnumSet.of(types.get(0).getType(), types.get(1).getType());
    return both.equals(EnumSet.of(Schema.Type.INT, Schema.Type.LONG))
        ? Type.LONG
        : both.equals(EnumSet.of(Schema.Type.FLOAT, Schema.Type.DOUBLE)) ? Type.DOUBLE : null;
  }
}
