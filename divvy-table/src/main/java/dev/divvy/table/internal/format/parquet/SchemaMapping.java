package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.VariantType;
import org.jspecify.annotations.Nullable;

/** The way between the schema that a table declares and those of its files. */
record SchemaMapping(TableSchema table) implements Serializable {
  private static final List<TableField> VARIANT =
      List.of(
          TableField.of("metadata", Type.BINARY).required(true),
          TableField.of("value", Type.BINARY).required(true));

  /** The entries of an old file's footer that the table's readers heed. */
  Map<String, String> heeded(Map<String, String> entries) {
    Map<String, String> heeded = new HashMap<>(entries);
    heeded
        .keySet()
        .removeIf(key -> !table.followsSpark() || !key.matches("org\\.apache\\.spark\\.\\w+"));
    return heeded;
  }

  /**
   * Unless a footer names a release from 3.0 on, Spark is in doubt about the calendar of early
   * dates.
   */
  Map<String, String> newEntries() {
    return table.followsSpark() ? Map.of("org.apache.spark.version", "3.0.0") : Map.of();
  }

  /**
   * A file's schema with the table's names, and with its lists in the standard layout. Its leaves
   * stay.
   */
  ParquetSchema renamed(ParquetSchema own, InputFile file) {
    if (table.matchesById()
        && own.fields().stream()
            .noneMatch(
                node -> node.element.isSetField_id() || find(node, table.fields()) != null)) {
      throw mismatch(file, "has no field ids, and the table no names to find its columns by");
    }
    return own.withFields(renamed(own.fields(), table.fields(), file));
  }

  private List<Node> renamed(List<Node> nodes, List<TableField> fields, InputFile file) {
    List<Node> renamed = new ArrayList<>();
    Set<String> found = new HashSet<>();
    for (Node node : nodes) {
      TableField field = find(node, fields);
      if (field != null && !found.add(field.name())) {
        throw mismatch(file, "has '" + field.name() + "' twice");
      }
      renamed.add(
          field == null || field.isVoid()
              ? node.named("(dropped) " + node.name())
              : renamed(node, field, file));
    }
    return renamed;
  }

  private @Nullable TableField find(Node node, List<TableField> fields) {
    TableField found = null;
    for (TableField field : fields) {
      if (table.matchesById() && node.element.isSetField_id() && field.id() >= 0) {
        found = field.id() == node.element.getField_id() ? field : found;
      } else if (field.aliases().contains(node.name())) {
        return field;
      } else if (table.followsSpark() && field.storedName().equalsIgnoreCase(node.name())) {
        found = field;
      }
    }
    return found;
  }

  private Node renamed(Node node, TableField field, InputFile file) {
    Node named = node.named(field.name());
    boolean isPlain = !node.isRepeated() && !FieldTypes.isList(node) && !FieldTypes.isMap(node);
    if (node.isNullType()) {
      return named;
    } else if (field.type() instanceof Type.ListOf
        && (node.isRepeated() || FieldTypes.isList(node))) {
      Node repeated = node.isRepeated() ? node : node.children.get(0);
      Node element =
          !node.isRepeated() && FieldTypes.wrapsElements(node)
              ? repeated.children.get(0)
              : repeated.required();
      return wrapping(
          field,
          node.isRepeated() || node.isRequired(),
          List.of(renamed(element, field.children().get(0), file)));
    } else if (field.type() instanceof Type.MapOf && FieldTypes.isMap(node)) {
      List<Node> entry = node.children.get(0).children;
      return wrapping(
          field,
          node.isRequired(),
          List.of(
              renamed(entry.get(0), field.children().get(0), file),
              renamed(entry.get(1), field.children().get(1), file)));
    } else if (field.type() instanceof Type.Struct && isPlain && !node.isLeaf()) {
      return named.withChildren(renamed(node.children, field.children(), file));
    } else if (field.type() == Type.JSON && isPlain && !node.isLeaf()) {
      if (!node.children.stream()
          .map(Node::name)
          .sorted()
          .toList()
          .equals(List.of("metadata", "value"))) {
        throw mismatch(
            file,
            "has '"
                + field.name()
                + "' as a shredded VARIANT, which Divvy does not support in a table");
      }
      return named;
    } else if (field.children().isEmpty()
        && isPlain
        && node.isLeaf()
        && field.type() != Type.JSON
        && Widening.leadsTo(node, leafFor(field))) {
      return named;
    }
    throw mismatch(
        file,
        "has '" + field.name() + "' as " + node.inWords() + ", and the table as " + field.type());
  }

  private static BadFileException mismatch(InputFile file, String how) {
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH,
        file.name(),
        file.name() + " " + how + "; rewrite it with the engine that writes the table");
  }

  private static Node wrapping(TableField field, boolean isRequired, List<Node> inside) {
    Node usual = FieldTypes.fieldFor(field.column());
    return (isRequired ? usual.required() : usual)
        .withChildren(List.of(usual.children.get(0).withChildren(inside)));
  }

  /**
   * The table's schema for the rows of some {@link #renamed} files. A field is required only if all
   * of them agree.
   */
  ParquetSchema declare(List<ParquetSchema> files) {
    return ParquetSchema.of(
        declare(table.fields(), files.stream().map(file -> file.root).toList()));
  }

  private static List<Node> declare(List<TableField> fields, List<Node> parents) {
    Map<String, List<Node>> found =
        parents.stream()
            .flatMap(parent -> parent.children.stream())
            .collect(Collectors.groupingBy(Node::name));
    List<Node> nodes = new ArrayList<>();
    for (TableField field : fields) {
      List<Node> own = found.getOrDefault(field.name(), List.of());
      Node node = declare(field, own.stream().filter(each -> !each.isLeaf()).toList());
      node =
          field.id() < 0
              ? node
              : Node.of(node.element.deepCopy().setField_id(field.id()), node.children);
      nodes.add(
          field.isRequired()
                  && own.size() == parents.size()
                  && own.stream().allMatch(Node::isRequired)
              ? node.required()
              : node);
    }
    return nodes;
  }

  private static Node declare(TableField field, List<Node> groups) {
    SchemaElement group =
        new SchemaElement(field.name()).setRepetition_type(FieldRepetitionType.OPTIONAL);
    if (field.repeats()) {
      return wrapping(
          field,
          false,
          declare(field.children(), groups.stream().map(node -> node.children.get(0)).toList()));
    } else if (field.type() == Type.JSON) {
      return Node.of(
          group.setLogicalType(
              LogicalType.VARIANT(new VariantType().setSpecification_version((byte) 1))),
          declare(VARIANT, groups));
    }
    return field.type() instanceof Type.Struct
        ? Node.of(group, declare(field.children(), groups))
        : leafFor(field);
  }

  /** The fields for the table's partition columns, by name. */
  Map<String, Node> keyFields() {
    return table.keys().stream()
        .collect(Collectors.toMap(TableField::name, SchemaMapping::leafFor));
  }

  private static Node leafFor(TableField field) {
    SchemaElement element = FieldTypes.fieldFor(field.column()).element.deepCopy();
    Storage storage = field.storage();
    if (field.isVoid()) {
      element.setLogicalType(LogicalType.UNKNOWN(new NullType()));
    } else if (storage != null && storage.unitNanos() == 1) {
      element.unsetConverted_type();
      element.setLogicalType(
          LogicalType.TIMESTAMP(
              new TimestampType(
                  field.type() == Type.TIMESTAMP, TimeUnit.NANOS(new NanoSeconds()))));
    } else if (storage != null && field.type() == Type.INT) {
      element
          .setConverted_type(ConvertedType.valueOf("INT_" + storage.bits()))
          .setLogicalType(Annotations.of(element));
    } else if (storage != null) {
      element
          .setType(org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY)
          .setType_length(storage.width());
    }
    return Node.of(element, List.of());
  }

  /** What {@link #declare} gave, with the names that new files store. */
  ParquetSchema stored(ParquetSchema declared) {
    return declared.withFields(stored(declared.fields(), table.fields()));
  }

  private List<Node> stored(List<Node> nodes, List<TableField> fields) {
    return IntStream.range(0, nodes.size())
        .mapToObj(i -> stored(nodes.get(i), fields.get(i)))
        .toList();
  }

  private Node stored(Node node, TableField field) {
    Node named = node.named(field.storedName());
    if (field.type() == Type.JSON) {
      return table.followsSpark()
          ? Node.of(named.element.deepCopy().setLogicalType(null), node.children)
          : named;
    }
    return named.withChildren(
        field.repeats()
            ? List.of(
                node.children
                    .get(0)
                    .withChildren(stored(node.children.get(0).children, field.children())))
            : stored(node.children, field.children()));
  }
}
