package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.footer.TypeWords;
import dev.divvy.table.internal.vector.Conversion;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** A field of a schema, with what lies below it. It keeps the very bytes that declared it. */
final class Node implements Serializable {
  /** Levels are held in bytes. */
  static final int MAX_DEPTH = 100;

  final SchemaElement element;
  final List<Node> children;

  /** What the footer's entries make of its values, if anything. */
  final @Nullable Conversion conversion;

  private final byte[] bytes;

  private Node(
      byte[] bytes, SchemaElement element, List<Node> children, @Nullable Conversion conversion) {
    this.conversion = conversion;
    this.bytes = bytes;
    this.element = element;
    this.children = children;
  }

  /** Takes one node, and all below it, from elements in depth-first order. */
  static Node parse(Iterator<byte[]> elements, int depth) {
    if (depth > MAX_DEPTH || !elements.hasNext()) {
      throw new IllegalArgumentException(
          "the schema is cut short, or nests more than " + MAX_DEPTH + " deep");
    }
    byte[] bytes = elements.next();
    SchemaElement element = Thrift.parse(bytes, new SchemaElement());
    List<Node> children = new ArrayList<>();
    while (children.size() < element.getNum_children()) {
      children.add(parse(elements, depth + 1));
    }
    return new Node(bytes, element, children, null);
  }

  static Node of(SchemaElement element, List<Node> children) {
    SchemaElement own = element.deepCopy();
    if (!own.isSetType()) {
      own.setNum_children(children.size());
    }
    if (own.isSetLogicalType() && !own.getLogicalType().isSet()) {
      throw new BadInputException(
          "'"
              + own.getName()
              + "' has a type that this release can copy but not change; leave that field as it is");
    }
    return new Node(Thrift.toBytes(own), own, children, null);
  }

  Node withChildren(List<Node> others) {
    return others.size() == children.size()
        ? new Node(bytes, element, others, conversion)
        : of(element.deepCopy().setNum_children(others.size()), others);
  }

  Node named(String name) {
    return name.equals(name())
        ? this
        : of(element.deepCopy().setName(name), children).withConversion(conversion);
  }

  Node withConversion(@Nullable Conversion other) {
    return Objects.equals(other, conversion) ? this : new Node(bytes, element, children, other);
  }

  /**
   * Whether it has no type because its writer saw only nulls, or because it is {@link #untyped}.
   */
  boolean isNullType() {
    return kind() == LogicalType._Fields.UNKNOWN;
  }

  /**
   * The same field with the null type. It keeps its leaves, so that those after it keep their
   * places.
   */
  Node untyped() {
    SchemaElement bare = element.deepCopy().setLogicalType(LogicalType.UNKNOWN(new NullType()));
    bare.unsetConverted_type();
    return of(bare, children);
  }

  String inWords() {
    LogicalType logical = logical();
    return logical != null && !logical.isSet()
        ? "of a type that this release does not know"
        : TypeWords.of(element, Objects.requireNonNullElseGet(logical, LogicalType::new));
  }

  Node withRepetition(FieldRepetitionType wanted) {
    boolean isSame =
        wanted == FieldRepetitionType.REQUIRED
            ? isRequired()
            : wanted == element.getRepetition_type();
    return isSame ? this : of(element.deepCopy().setRepetition_type(wanted), children);
  }

  @Nullable Integer id() {
    return element.isSetField_id() ? element.getField_id() : null;
  }

  Node withId(@Nullable Integer id) {
    if (Objects.equals(id, id())) {
      return this;
    }
    SchemaElement other = element.deepCopy();
    if (id == null) {
      other.unsetField_id();
    } else {
      other.setField_id(id);
    }
    return of(other, children);
  }

  String name() {
    return element.getName();
  }

  boolean isLeaf() {
    return children.isEmpty() && element.isSetType();
  }

  Type physical() {
    return element.getType();
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  boolean isRequired() {
    return !isRepeated() && element.getRepetition_type() != FieldRepetitionType.OPTIONAL;
  }

  /** Its logical type, also where an older writer gave only the converted one. Null for none. */
  @Nullable LogicalType logical() {
    // These two have no logical type, and parquet-java gives them that of a column of nulls.
    boolean hasNone =
        element.getConverted_type() == ConvertedType.INTERVAL
            || element.getConverted_type() == ConvertedType.MAP_KEY_VALUE;
    return element.isSetLogicalType() && !hasNone
        ? element.getLogicalType()
        : Annotations.of(element);
  }

  /** The kind of its logical type. Null for none, and for one that is newer than this release. */
  LogicalType.@Nullable _Fields kind() {
    LogicalType logical = logical();
    return logical == null ? null : logical.getSetField();
  }

  /** This element and all below it, depth first. */
  void addBytesTo(List<byte[]> all) {
    all.add(bytes);
    children.forEach(child -> child.addBytesTo(all));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Node node
            && Arrays.equals(bytes, node.bytes)
            && Objects.equals(conversion, node.conversion)
            && children.equals(node.children));
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}
