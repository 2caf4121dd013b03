package dev.divvy.table.parquet;

import dev.divvy.block.Chunk;
import dev.divvy.error.BadInputException;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.format.ValueText;
import dev.divvy.table.type.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/** Takes rows of Java values apart into the levels and the values of each leaf. */
final class Shredder {

  private final ParquetSchema schema;
  private final List<Builder> leaves;
  private int rows;

  /** For each field: its leaf, if that is plain text, and so can take bytes as they are. */
  private final @Nullable Builder[] ofText;

  private static final class Builder implements Tuple.TextReceiver {
    final Leaf leaf;
    final ValueList values;
    byte[] reps;
    byte[] defs;
    int entries;

    Builder(Leaf leaf, int rows, int bytes) {
      this.leaf = leaf;
      this.reps = new byte[rows + 1];
      this.defs = new byte[rows + 1];
      this.values = new ValueList(leaf.width(), rows + 1, bytes + 4 * rows);
    }

    /** A batch counts only the bytes in use, so much unused room would escape the memory budget. */
    ValueList trimmedValues() {
      if (values.bytes() >= values.data.length / 2) {
        return values;
      }
      ValueList trimmed = new ValueList(leaf.width(), values.count, values.bytes());
      trimmed.addRange(values, 0, values.count);
      return trimmed;
    }

    @Override
    public void add(byte[] utf8, int from, int to) {
      addEntry(0, leaf.maxDef());
      values.add(utf8, from, to);
    }

    void addEntry(int rep, int def) {
      if (entries == reps.length) {
        reps = Arrays.copyOf(reps, 2 * entries);
        defs = Arrays.copyOf(defs, 2 * entries);
      }
      reps[entries] = (byte) rep;
      defs[entries++] = (byte) def;
    }
  }

  /**
   * Starts each leaf with an even share of the rows' bytes, since of very many leaves most are
   * null.
   */
  Shredder(ParquetSchema schema, int expectedRows, long expectedBytes) {
    int share =
        (int) (Math.min(expectedBytes, Chunk.MAX_BYTES) / Math.max(1, schema.leaves.size()));
    this.schema = schema;
    this.leaves =
        schema.leaves.stream()
            .map(leaf -> new Builder(leaf, Math.min(expectedRows, share / 4), share))
            .toList();
    this.ofText = new Builder[schema.fields().size()];
    for (int i = 0; i < ofText.length; i++) {
      Node field = schema.fields().get(i);
      if (field.isLeaf() && !field.isRepeated() && field.kind() == LogicalType._Fields.STRING) {
        ofText[i] = leaves.get(schema.firstLeaf(i));
      }
    }
  }

  void add(Tuple row, List<Column> columns) {
    for (int i = 0; i < columns.size(); i++) {
      Builder text = ofText[i];
      if (text != null && row.copyText(i, text)) {
        continue;
      }
      Object value = row.get(i, columns.get(i));
      try {
        field(schema.fields().get(i), value, schema.firstLeaf(i), 0, 0, 0);
      } catch (ArithmeticException | ClassCastException e) {
        throw new BadInputException(
            row.place()
                + ": column '"
                + columns.get(i).name()
                + "' cannot hold "
                + ValueText.shortened(value == null ? "null" : ValueText.format(value))
                + " as Parquet's "
                + schema.fields().get(i).describe()
                + " ("
                + e.getMessage()
                + "); change the value, or the column's type",
            e);
      }
    }
    rows++;
  }

  /**
   * Writes a field whose parent is there.
   *
   * @param rep the repetition level of the next entry
   * @param depth the repetition level of the parent
   */
  private void field(Node node, @Nullable Object value, int leaf, int def, int rep, int depth) {
    if (value == null || (node.isRepeated() && ((List<?>) value).isEmpty())) {
      if (node.isRequired()) {
        throw new ArithmeticException("'" + node.name() + "' is required");
      }
      leaves.subList(leaf, leaf + node.leaves()).forEach(builder -> builder.addEntry(rep, def));
    } else if (node.isRepeated()) {
      int next = rep;
      for (Object item : (List<?>) value) {
        if (item == null) {
          throw new ArithmeticException("'" + node.name() + "' has no room for a null");
        }
        one(node, item, leaf, def + 1, next, depth + 1);
        next = depth + 1;
      }
    } else {
      one(node, value, leaf, node.isRequired() ? def : def + 1, rep, depth);
    }
  }

  private void one(Node node, Object value, int leaf, int def, int rep, int depth) {
    if (node.isLeaf()) {
      leaves.get(leaf).addEntry(rep, def);
      Scalars.encode(node, value, leaves.get(leaf).values);
    } else if (FieldTypes.isMap(node)) {
      Node entry = node.children.get(0);
      field(
          entry,
          ((Map<?, ?>) value)
              .entrySet().stream()
                  .map(pair -> group(entry, pair.getKey(), pair.getValue()))
                  .toList(),
          leaf,
          def,
          rep,
          depth);
    } else if (FieldTypes.isList(node)) {
      Node repeated = node.children.get(0);
      Object items =
          FieldTypes.wrapsElements(node)
              ? ((List<?>) value).stream().map(item -> group(repeated, item, null)).toList()
              : value;
      field(repeated, items, leaf, def, rep, depth);
    } else {
      int next = leaf;
      for (Node child : node.children) {
        field(child, ((Map<?, ?>) value).get(child.name()), next, def, rep, depth);
        next += child.leaves();
      }
    }
  }

  private static Map<String, @Nullable Object> group(
      Node node, @Nullable Object first, @Nullable Object second) {
    Map<String, @Nullable Object> members = new HashMap<>(4);
    members.put(node.children.get(node.children.size() - 1).name(), second);
    members.put(node.children.get(0).name(), first);
    return members;
  }

  List<Vector> vectors() {
    return leaves.stream()
        .map(
            built ->
                new Vector(
                    built.leaf,
                    built.entries,
                    built.leaf.maxRep() == 0 ? null : Arrays.copyOf(built.reps, built.entries),
                    built.values.count == built.entries
                        ? null
                        : Arrays.copyOf(built.defs, built.entries),
                    built.trimmedValues(),
                    null))
        .toList();
  }

  ColumnBatch toBatch() {
    return new ColumnBatch(schema, vectors(), rows, Map.of());
  }
}
