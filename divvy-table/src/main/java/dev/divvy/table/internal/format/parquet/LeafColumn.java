package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.Leaf;
import java.io.Serializable;
import java.util.List;

/**
 * One column of values, at the end of a path through a schema.
 *
 * @param path from the top-level field down to the leaf itself
 */
record LeafColumn(List<Node> path, List<String> names, Leaf shape) implements Serializable {
  static LeafColumn at(List<Node> path) {
    return new LeafColumn(
        path,
        path.stream().map(Node::name).toList(),
        new Leaf(
            (int) path.stream().filter(step -> !step.isRequired()).count(),
            (int) path.stream().filter(Node::isRepeated).count(),
            FieldTypes.widthOf(path.get(path.size() - 1))));
  }

  int maxDef() {
    return shape.maxDef();
  }

  int maxRep() {
    return shape.maxRep();
  }

  int width() {
    return shape.width();
  }

  Node node() {
    return path.get(path.size() - 1);
  }

  boolean isBoolean() {
    return node().physical() == org.apache.parquet.format.Type.BOOLEAN;
  }
}
