package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Reads the least and the greatest value of some columns from a file's footer. */
final class ColumnBounds {
  /** A column as one schema has it. */
  private record Bounded(int leaf, Field field, boolean isSigned) {}

  private final List<List<String>> paths;
  private final @Nullable TableMapping mapping;
  private final Map<ByteBuffer, List<Optional<Bounded>>> bySchema = new HashMap<>();

  ColumnBounds(List<List<String>> paths, @Nullable TableMapping mapping) {
    this.mapping = mapping;
    this.paths = paths;
  }

  /** As {@link FileFormat.Statistics#boundsReader} describes it. */
  List<Optional<ColumnBatch>> read(InputFile input) {
    FileMeta footer = new FileMeta(input);
    List<Optional<ColumnBatch>> all = new ArrayList<>();
    for (Optional<Bounded> column :
        bySchema.computeIfAbsent(
            footer.schema, first -> find(footer.parseSchema().renamedBy(mapping, input)))) {
      all.add(column.map(found -> read(footer, found)));
    }
    return all;
  }

  private List<Optional<Bounded>> find(ParquetSchema schema) {
    List<List<String>> leaves = schema.leaves.stream().map(LeafColumn::names).toList();
    return paths.stream()
        .map(
            path ->
                Optional.of(leaves.indexOf(path))
                    .filter(leaf -> leaf >= 0 && OrderCheck.canCheck(schema.leaves.get(leaf)))
                    .map(
                        leaf -> {
                          LeafColumn column = schema.leaves.get(leaf);
                          Field stored = FieldTypes.fieldOf(column.node());
                          return new Bounded(
                              leaf,
                              Field.leaf(
                                  stored.name(), stored.type(), requireNonNull(stored.storage())),
                              new MinMaxStats(column).isSigned());
                        }))
        .toList();
  }

  private static ColumnBatch read(FileMeta footer, Bounded column) {
    Field field = column.field();
    int width = requireNonNull(field.storage()).width();
    VectorBuilder bounds = new VectorBuilder(field.leaves().get(0), 2 * footer.groups.size(), 0);
    for (RowGroupMeta group : footer.groups) {
      Statistics stated = group.chunks.get(column.leaf()).statistics();
      // The old fields compare bytes with their signs, so they hold only for signed numbers.
      boolean isOld = !stated.isSetMin_value() && column.isSigned();
      byte[] least = isOld ? stated.getMin() : stated.getMin_value();
      byte[] greatest = isOld ? stated.getMax() : stated.getMax_value();
      boolean isKnown =
          least != null
              && greatest != null
              && (width < 0 || (least.length == width && greatest.length == width));
      if (!stated.isSetNull_count() || stated.getNull_count() < group.rows) {
        for (byte[] bound : new byte[][] {least, greatest}) {
          bounds.addRow(bound, isKnown ? 0 : -1, isKnown ? bound.length : 0);
        }
      }
    }
    Vector all = bounds.build();
    return ColumnBatch.ofLeaves(List.of(field), List.of(all), all.entries);
  }
}
