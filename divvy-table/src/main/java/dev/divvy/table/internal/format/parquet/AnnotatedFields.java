package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.VariantType;

/**
 * Turns nodes into the fields that the package {@code schema} works on, and those back into nodes.
 * A node that nothing has changed on the way keeps its bytes.
 */
final class AnnotatedFields {
  /** The mark of the list that a repeated node is by itself. */
  private static final String REPEATED = "repeated";

  /** The kinds that a field's type and storage say all about. */
  private static final Set<LogicalType._Fields> PLAIN =
      EnumSet.of(
          LogicalType._Fields.STRING,
          LogicalType._Fields.JSON,
          LogicalType._Fields.UUID,
          LogicalType._Fields.INTEGER,
          LogicalType._Fields.FLOAT16,
          LogicalType._Fields.DECIMAL,
          LogicalType._Fields.DATE,
          LogicalType._Fields.TIMESTAMP);

  private AnnotatedFields() {}

  static List<Field> of(ParquetSchema schema) {
    return members(schema.fields(), schema.batchFields());
  }

  private static List<Field> members(List<Node> nodes, List<Field> fields) {
    return IntStream.range(0, nodes.size())
        .mapToObj(i -> annotated(nodes.get(i), fields.get(i)))
        .toList();
  }

  private static Field annotated(Node node, Field field) {
    if (!node.isRepeated()) {
      return one(node, field);
    }
    return field
        .withChildren(List.of(one(node, field.children().get(0))))
        .with(new Annotation(node.id(), "", REPEATED, "repeated " + node.inWords(), false, node));
  }

  private static Field one(Node node, Field field) {
    List<Field> children = new ArrayList<>();
    boolean isOldList = FieldTypes.isList(node) && !FieldTypes.wrapsElements(node);
    if (isOldList) {
      Node element = node.children.get(0);
      children.add(withInnerName(one(element, field.children().get(0)), element.name()));
    } else if (field.repeats()) {
      Node wrapper = node.children.get(0);
      for (Node inner : wrapper.children) {
        children.add(
            withInnerName(
                annotated(inner, field.children().get(children.size())),
                wrapper.name() + "." + inner.name()));
      }
    } else {
      children.addAll(members(node.children, field.children()));
    }
    String layout = isOldList ? " in an older layout" : "";
    return field
        .withChildren(children)
        .with(
            new Annotation(
                node.id(),
                "",
                markOf(node) + layout,
                node.inWords() + layout,
                !node.isRepeated(),
                node));
  }

  private static Field withInnerName(Field field, String name) {
    return field.with(field.annotation().withInnerName(name));
  }

  private static String markOf(Node node) {
    LogicalType logical = node.logical();
    if (node.isNullType()) {
      return Annotation.VOID;
    } else if (logical == null) {
      return node.element.getConverted_type() == ConvertedType.INTERVAL ? "interval" : "";
    } else if (!logical.isSet()) {
      // A type that is newer than this release is the same only in the very same declaration.
      List<byte[]> elements = new ArrayList<>();
      node.addBytesTo(elements);
      return elements.stream().map(HexFormat.of()::formatHex).collect(Collectors.joining());
    } else if (logical.isSetTIME()) {
      return logical.getTIME().isAdjustedToUTC ? "UTC" : "";
    }
    return PLAIN.contains(node.kind()) ? "" : logical.getFieldValue().toString();
  }

  static List<Node> nodesOf(List<Field> fields) {
    return fields.stream().map(AnnotatedFields::nodeOf).toList();
  }

  static Node nodeOf(Field field) {
    return field.annotation().mark().equals(REPEATED)
        ? nodeOf(field.children().get(0).named(field.name()), FieldRepetitionType.REPEATED)
        : nodeOf(
            field,
            field.isNullable() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
  }

  private static Node nodeOf(Field field, FieldRepetitionType repetition) {
    Node node =
        field.annotation().source() instanceof Node declared
            ? withChildrenOf(field, declared)
            : usualNode(field);
    return (field.isVoid() && !node.isNullType() ? node.untyped() : node)
        .named(field.name())
        .withRepetition(repetition)
        .withId(field.annotation().id())
        .withConversion(field.conversion());
  }

  /** A list or a map keeps its layout, and the names of its insides. */
  private static Node withChildrenOf(Field field, Node declared) {
    if (!field.repeats()) {
      return declared.withChildren(nodesOf(field.children()));
    }
    Node repeated = declared.children.get(0);
    if (FieldTypes.isList(declared) && !FieldTypes.wrapsElements(declared)) {
      return declared.withChildren(
          List.of(
              nodeOf(
                  field.children().get(0).named(repeated.name()), FieldRepetitionType.REPEATED)));
    }
    List<Node> inside = new ArrayList<>();
    repeated.children.forEach(
        inner -> inside.add(nodeOf(field.children().get(inside.size()).named(inner.name()))));
    return declared.withChildren(List.of(repeated.withChildren(inside)));
  }

  /** The node for a field that no file has declared. */
  private static Node usualNode(Field field) {
    if (field.isLeaf()) {
      return usualLeaf(field, requireNonNull(field.storage()));
    } else if (field.repeats()) {
      Node usual = FieldTypes.fieldFor(field.column());
      return usual.withChildren(
          List.of(usual.children.get(0).withChildren(nodesOf(field.children()))));
    }
    SchemaElement group =
        new SchemaElement(field.name()).setRepetition_type(FieldRepetitionType.OPTIONAL);
    if (field.annotation().mark().equals(Annotation.VARIANT)) {
      group.setLogicalType(
          LogicalType.VARIANT(new VariantType().setSpecification_version((byte) 1)));
    }
    return Node.of(group, nodesOf(field.children()));
  }

  /**
   * Besides the usual storages, tables declare nanoseconds, small integers and bytes of a fixed
   * length.
   */
  private static Node usualLeaf(Field field, Storage storage) {
    Column column = new Column(field.name(), field.storedType());
    Node usual = FieldTypes.fieldFor(storage.unitNanos() == 1 ? column.inNanos() : column);
    if (storage.equals(FieldTypes.storageOf(usual))) {
      return usual;
    }
    SchemaElement element = usual.element.deepCopy();
    if (column.type() == Type.INT) {
      element
          .setConverted_type(ConvertedType.valueOf("INT_" + storage.bits()))
          .setLogicalType(Annotations.of(element));
    } else {
      element
          .setType(org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY)
          .setType_length(storage.width());
    }
    return Node.of(element, List.of());
  }
}
