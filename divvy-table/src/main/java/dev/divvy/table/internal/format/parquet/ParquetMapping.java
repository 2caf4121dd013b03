package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.schema.FileMapping;
import dev.divvy.table.internal.schema.LeafSource;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A file's columns as a table wants them.
 *
 * @param sources for each leaf of the schema
 * @param keyFields how the columns of partition folders were declared before they left the files
 */
public record ParquetMapping(
    ParquetSchema schema, List<LeafSource> sources, Map<String, Node> keyFields)
    implements Serializable {
  static ParquetMapping whole(ParquetSchema schema, Map<String, Node> keyFields) {
    return new ParquetMapping(
        schema,
        IntStream.range(0, schema.leaves.size())
            .<LeafSource>mapToObj(LeafSource.Same::new)
            .toList(),
        keyFields);
  }

  static ParquetMapping of(ParquetSchema wanted, FileMapping mapping, Map<String, Node> keyFields) {
    return new ParquetMapping(wanted.withAnnotated(mapping.fields()), mapping.sources(), keyFields);
  }

  /** The file's leaves that have to be read. */
  public BitSet leavesRead() {
    BitSet leaves = new BitSet();
    sources.stream().mapToInt(LeafSource::leaf).filter(leaf -> leaf >= 0).forEach(leaves::set);
    return leaves;
  }

  /** Maps some rows of a file from their leaves. The first of them has this position in it. */
  public ColumnBatch apply(IntFunction<Vector> own, String file, long firstRow, int rows) {
    List<Vector> leaves = new ArrayList<>(sources.size());
    for (LeafSource source : sources) {
      int leaf = leaves.size();
      if (source.leaf() < 0) {
        leaves.add(generate(leaf, firstRow, rows));
      } else {
        Vector read = own.apply(source.leaf());
        boolean keepsIds = source instanceof LeafSource.Same && read.standsForLongValues();
        leaves.add(
            source.adapt(
                keepsIds ? read : read.compact(), schema.leaves.get(leaf).shape(), file, firstRow));
      }
    }
    return ColumnBatch.ofLeaves(schema.batchFields(), leaves, rows);
  }

  /** The same file with other columns. */
  public ParquetMapping project(Projection projection) {
    List<Node> fields = new ArrayList<>();
    List<LeafSource> picked = new ArrayList<>();
    for (Projection.Pick pick : projection.picks()) {
      if (pick.source() >= 0) {
        fields.add(schema.fields().get(pick.source()).named(pick.column().name()));
        picked.addAll(
            sources.subList(schema.firstLeaf(pick.source()), schema.firstLeaf(pick.source() + 1)));
      } else {
        Node field = fieldFor(pick.column(), keyFields);
        fields.add(field);
        Shredder.constant(FieldTypes.fieldOf(field), pick.constant(), 1)
            .forEach(vector -> picked.add(new LeafSource.Constant(vector.values)));
      }
    }
    return new ParquetMapping(schema.withFields(fields), picked, keyFields);
  }

  /** The same leaves under another schema, if that stores them alike; or else itself. */
  ParquetMapping as(ParquetSchema other) {
    return schema.batchFields().equals(other.batchFields())
        ? new ParquetMapping(other, sources, keyFields)
        : this;
  }

  /** The declared field of this name, if it has the column's type; or else a new one. */
  static Node fieldFor(Column column, Map<String, Node> declared) {
    Node field = declared.get(column.name());
    return field != null && FieldTypes.fieldOf(field).type().equals(column.type())
        ? field
        : FieldTypes.fieldFor(column);
  }

  /** The same, with a sequence in place of the leaf that a file would have after its last. */
  ParquetMapping withSequence(int leaf, RangeIndex range) {
    List<LeafSource> all = new ArrayList<>(sources);
    all.replaceAll(
        source ->
            source.leaf() == leaf ? new LeafSource.Sequence(range.start(), range.step()) : source);
    return new ParquetMapping(schema, all, keyFields);
  }

  /** The same, with the values that a table's metadata gives to a file with these fields. */
  ParquetMapping filled(List<Field> own, Map<String, ImplicitValue> fills) {
    List<LeafSource> all =
        fills.isEmpty() ? sources : TableMapping.filled(schema.batchFields(), own, sources, fills);
    return all.equals(sources) ? this : new ParquetMapping(schema, all, keyFields);
  }

  /** The entries of a leaf that no file holds, for some rows of one from {@code firstRow} on. */
  Vector generate(int leaf, long firstRow, int rows) {
    return sources.get(leaf).generate(schema.leaves.get(leaf).shape(), firstRow, rows);
  }
}
