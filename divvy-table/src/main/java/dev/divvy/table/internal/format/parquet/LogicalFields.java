package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.vector.Conversion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/** The way between a schema's nodes and the fields that footer entries speak of. */
final class LogicalFields {
  private LogicalFields() {}

  static LogicalField of(ParquetSchema schema) {
    List<LogicalField> columns = members(schema.root, List.of(), List.of());
    return new LogicalField(
        List.of(),
        List.of(),
        LogicalField.Kind.STRUCT,
        false,
        schema.root.element,
        new LogicalType(),
        columns);
  }

  private static List<LogicalField> members(Node group, List<String> path, List<String> stored) {
    return group.children.stream()
        .map(child -> field(child, plus(path, child.name()), stored))
        .toList();
  }

  /** A repeated node that no list wraps is a list by itself. */
  private static LogicalField field(Node node, List<String> path, List<String> storedAbove) {
    if (!node.isRepeated()) {
      return one(node, path, storedAbove);
    }
    LogicalField element = one(node, plus(path, "element"), storedAbove);
    return new LogicalField(
        path,
        element.storedPath(),
        LogicalField.Kind.LIST,
        false,
        new SchemaElement(node.name()),
        new LogicalType(),
        List.of(element));
  }

  private static LogicalField one(Node node, List<String> path, List<String> storedAbove) {
    List<String> stored = plus(storedAbove, node.name());
    LogicalField.Kind kind;
    List<LogicalField> children;
    if (FieldTypes.isMap(node)) {
      Node entry = node.children.get(0);
      kind = LogicalField.Kind.MAP;
      children =
          List.of(
              field(entry.children.get(0), plus(path, "key"), plus(stored, entry.name())),
              field(entry.children.get(1), plus(path, "value"), plus(stored, entry.name())));
    } else if (FieldTypes.isList(node)) {
      Node repeated = node.children.get(0);
      kind = LogicalField.Kind.LIST;
      children =
          List.of(
              FieldTypes.wrapsElements(node)
                  ? field(
                      repeated.children.get(0),
                      plus(path, "element"),
                      plus(stored, repeated.name()))
                  : one(repeated, plus(path, "element"), stored));
    } else {
      kind = node.isLeaf() ? LogicalField.Kind.LEAF : LogicalField.Kind.STRUCT;
      children = members(node, path, stored);
    }
    boolean isNullable = !node.isRequired() && !node.isRepeated();
    LogicalType logical = Objects.requireNonNullElseGet(node.logical(), LogicalType::new);
    return new LogicalField(path, stored, kind, isNullable, node.element, logical, children);
  }

  private static List<String> plus(List<String> path, String name) {
    List<String> longer = new ArrayList<>(path);
    longer.add(name);
    return longer;
  }

  /** The logical path of each leaf. */
  static List<List<String>> leafPaths(LogicalField root) {
    return root.descendants()
        .filter(field -> field.kind() == LogicalField.Kind.LEAF)
        .map(LogicalField::path)
        .toList();
  }

  /** The same schema, with the conversions that these meanings ask for and no others. */
  static ParquetSchema converted(ParquetSchema schema, LogicalField root, Set<Meaning> meanings) {
    Map<List<String>, Conversion> byPath = new HashMap<>();
    for (Meaning meaning : meanings) {
      if (meaning.conversion() != null) {
        byPath.put(meaning.path(), meaning.conversion());
      }
    }
    Map<List<String>, Conversion> byStoredPath = new HashMap<>();
    root.descendants()
        .filter(field -> byPath.containsKey(field.path()))
        .forEach(field -> byStoredPath.put(field.storedPath(), byPath.get(field.path())));
    ParquetSchema result =
        new ParquetSchema(
            edited(
                schema.root,
                List.of(),
                (path, node) -> node.withConversion(byStoredPath.get(path))));
    return result.equals(schema) ? schema : result;
  }

  /** Changes a node and all below it, each with its stored path. */
  static Node edited(Node node, List<String> path, BiFunction<List<String>, Node, Node> change) {
    return change.apply(
        path,
        node.withChildren(
            node.children.stream()
                .map(child -> edited(child, plus(path, child.name()), change))
                .toList()));
  }
}
