package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link FileStats} of a written file. It takes the footer's word where that is enough,
 * and reads the values elsewhere, as it must to count NaNs.
 */
final class StatisticsReader {
  private static final int MAX_BOUND = 256;
  private static final int BATCH_ROWS = 1 << 16;

  private final LeafColumn column;
  private final MinMaxStats bounds;
  private long bytes;
  private long nulls;
  private long nans;

  private StatisticsReader(LeafColumn column) {
    this.column = column;
    this.bounds = new MinMaxStats(column);
  }

  /** Takes the file's schema with the names that the result is to have. */
  static FileStats read(InputFile input, ParquetSchema schema) {
    FileMeta footer = new FileMeta(input);
    ParquetFile file = new ParquetFile(footer, schema);
    List<StatisticsReader> leaves = schema.leaves.stream().map(StatisticsReader::new).toList();
    for (int index = 0; index < file.groups.size(); index++) {
      ParquetFile.Group group = file.groups.get(index);
      try (RowGroupReader values =
          new RowGroupReader(
              new RowGroupRef(
                  file, group, 0, group.rows(), ParquetMapping.whole(schema, Map.of())))) {
        for (int leaf = 0; leaf < leaves.size(); leaf++) {
          if (!leaves.get(leaf).adopt(footer.groups.get(index).chunks.get(leaf))) {
            leaves.get(leaf).scan(values, leaf);
          }
        }
      }
    }
    Map<List<String>, FileStats.Column> columns = new LinkedHashMap<>();
    Iterator<StatisticsReader> each = leaves.iterator();
    LogicalFields.leafPaths(LogicalFields.of(schema))
        .forEach(path -> columns.put(path, each.next().result()));
    return new FileStats(
        columns, footer.groups.stream().map(group -> group.chunks.get(0).start).toList());
  }

  private boolean adopt(ChunkMeta chunk) {
    bytes += chunk.bytes;
    Statistics stated = chunk.statistics();
    boolean isEnough =
        column.maxRep() > 0
            || (stated.isSetNull_count()
                && (stated.getNull_count() == chunk.entries || bounds.adopt(stated)));
    nulls += isEnough ? stated.getNull_count() : 0;
    return isEnough;
  }

  private void scan(RowGroupReader values, int leaf) {
    for (int done = 0, rows; done < values.ref.rows(); done += rows) {
      rows = Math.min(BATCH_ROWS, values.ref.rows() - done);
      values.transfer(leaf, done, rows, (entries, whole) -> add(entries.compact()));
    }
  }

  private void add(Vector vector) {
    int[] slots = new int[vector.valueCount()];
    int count = 0;
    for (int value = 0; value < slots.length; value++) {
      slots[count] = vector.slot(value);
      count += bounds.isFloating() && isNaN(vector.values, slots[count]) ? 0 : 1;
    }
    nulls += vector.entries - slots.length;
    nans += slots.length - count;
    bounds.add(vector.values, slots, count);
  }

  private static boolean isNaN(ValueList values, int slot) {
    long bits = values.number(slot);
    return values.width == 4
        ? Float.isNaN(Float.intBitsToFloat((int) bits))
        : Double.isNaN(Double.longBitsToDouble(bits));
  }

  private FileStats.Column result() {
    return bounds.isEmpty() || !bounds.isReliable()
        ? new FileStats.Column(bytes, nulls, nans, null, null)
        : new FileStats.Column(
            bytes, nulls, nans, decode(bounds.lower(MAX_BOUND)), decode(bounds.upper(MAX_BOUND)));
  }

  private @Nullable Object decode(byte[] bound) {
    try {
      return Scalars.decode(
          FieldTypes.fieldOf(column.node()).withConversion(null), bound, 0, bound.length);
    } catch (Scalars.Misfit e) {
      return null; // Text that is not UTF-8 has no bound that a table could hold.
    }
  }
}
