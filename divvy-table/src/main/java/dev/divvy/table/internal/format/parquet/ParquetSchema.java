package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** The fields of a file, and the leaves at their ends. */
final class ParquetSchema implements Serializable {
  final Node root;
  final List<LeafColumn> leaves = new ArrayList<>();

  /** For each field the index of its first leaf, and then the number of leaves. */
  private final int[] firstLeaves;

  private transient volatile @Nullable List<Field> batchFields;

  ParquetSchema(Node root) {
    this.root = root;
    this.firstLeaves = new int[root.children.size() + 1];
    for (int field = 0; field < root.children.size(); field++) {
      addLeaves(List.of(), root.children.get(field));
      firstLeaves[field + 1] = leaves.size();
    }
  }

  static ParquetSchema of(List<Node> fields) {
    return new ParquetSchema(Node.of(new SchemaElement("schema"), fields));
  }

  private void addLeaves(List<Node> above, Node node) {
    List<Node> path = new ArrayList<>(above);
    path.add(node);
    if (node.isLeaf()) {
      leaves.add(LeafColumn.at(path));
    }
    node.children.forEach(child -> addLeaves(path, child));
  }

  List<Node> fields() {
    return root.children;
  }

  ParquetSchema withFields(List<Node> fields) {
    return new ParquetSchema(root.withChildren(fields));
  }

  /** A file's schema with the names that its table has for the fields, if it has a table. */
  ParquetSchema renamedBy(@Nullable TableMapping mapping, InputFile file) {
    return mapping == null ? this : withAnnotated(mapping.renamed(AnnotatedFields.of(this), file));
  }

  /** The schema of some {@link AnnotatedFields}. It is this very one if they are its own. */
  ParquetSchema withAnnotated(List<Field> fields) {
    List<Node> nodes = AnnotatedFields.nodesOf(fields);
    return nodes.equals(fields()) ? this : withFields(nodes);
  }

  int firstLeaf(int field) {
    return firstLeaves[field];
  }

  List<Column> columns() {
    return batchFields().stream().map(Field::column).toList();
  }

  /** The fields as a batch of these rows has them. */
  List<Field> batchFields() {
    List<Field> known = batchFields;
    if (known == null) {
      known = fields().stream().map(FieldTypes::fieldOf).toList();
      batchFields = known;
    }
    return known;
  }

  List<byte[]> elements() {
    List<byte[]> all = new ArrayList<>();
    root.addBytesTo(all);
    return all;
  }

  /** The root's own name means nothing to any reader. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ParquetSchema schema && fields().equals(schema.fields()));
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
