package dev.divvy.avro.internal;

import dev.divvy.table.internal.vector.Field;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the values of one Avro type are encoded, and into which leaves of a batch they go. */
final class Shape {
  enum Kind {
    NULL,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    /** Text or binary. */
    BYTES,
    DECIMAL,
    ENUM,
    /** A record with no fields. No struct can be that, so it is the JSON value <code>{}</code>. */
    EMPTY,
    RECORD,
    ARRAY,
    MAP,
    UNION
  }

  /**
   * Where a value lies.
   *
   * @param leaf the first of its leaves
   * @param def the definition level at which it is there; for a null, that of what holds it
   * @param rep how many arrays and maps lie around it
   */
  record Place(List<String> path, int leaf, int def, int rep) {}

  final Kind kind;
  final Field field;
  final String path;
  final int leaf;
  final int leaves;
  final int def;
  final int rep;

  /** The bytes of a fixed, or else -1. */
  final int size;

  final List<String> symbols;

  /** A record's fields, an array's items, a map's keys and values, or a union's branches. */
  final Shape[] parts;

  Shape(Kind kind, Field field, Place place, int size, List<String> symbols, List<Shape> parts) {
    this.kind = kind;
    this.field = field;
    this.path = String.join(".", place.path());
    this.leaf = place.leaf();
    this.leaves = field.leafCount();
    this.def = place.def();
    this.rep = place.rep();
    this.size = size;
    this.symbols = symbols;
    this.parts = parts.toArray(Shape[]::new);
  }

  /** Whether a value may have no bytes, so that their number says nothing of how many there are. */
  boolean takesNoBytes() {
    return kind == Kind.NULL
        || kind == Kind.EMPTY
        || size == 0
        || (kind == Kind.RECORD && Stream.of(parts).allMatch(Shape::takesNoBytes));
  }

  /** Whether the same bytes are the same value in both. */
  boolean isLike(Shape other) {
    return field.equals(other.field) && isEncodedLike(other);
  }

  private boolean isEncodedLike(Shape other) {
    return kind == other.kind
        && size == other.size
        && symbols.equals(other.symbols)
        && parts.length == other.parts.length
        && IntStream.range(0, parts.length).allMatch(i -> parts[i].isEncodedLike(other.parts[i]));
  }
}
