package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.layout.Layout;
import dev.divvy.table.internal.compute.DistinctKeys;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.sort.Grouping;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Partition folders as the groups of a sort. It hands on each folder's rows as {@link
 * KeyedBatch}es.
 */
sealed interface FolderGrouping extends Grouping {
  /** The names of the keys. */
  List<String> columns();

  /** Finds each row's folder from its values. */
  record ByKey(KeyProjection key, List<String> columns, boolean emptyAsNull)
      implements FolderGrouping {
    @Override
    public List<KeyExpression> keys() {
      return key.keys();
    }

    @Override
    public int[] groupsOf(ColumnBatch keys, long firstRow, List<byte[]> names) {
      return new DistinctKeys(keys)
          .numberRows(
              values -> {
                PartitionValues found = PartitionValues.of(columns, values);
                names.add(toBytes(emptyAsNull ? found.withEmptyAsNull() : found));
                return names.size() - 1;
              });
    }
  }

  /** Takes each row's folder from the file that it is in. */
  record ByFile(NavigableMap<Long, PartitionValues> byFirstRow, List<String> columns)
      implements FolderGrouping {
    /** Takes the rows and the folder of each file. */
    static ByFile of(long[] rows, List<PartitionValues> folders) {
      NavigableMap<Long, PartitionValues> byFirstRow = new TreeMap<>();
      long[] rowsBefore = Layout.runningTotals(rows);
      for (int file = 0; file < rows.length; file++) {
        byFirstRow.put(rowsBefore[file], folders.get(file));
      }
      return new ByFile(byFirstRow, folders.get(0).columns());
    }

    @Override
    public List<KeyExpression> keys() {
      return List.of();
    }

    @Override
    public int[] groupsOf(ColumnBatch keys, long firstRow, List<byte[]> names) {
      names.add(toBytes(requireNonNull(byFirstRow.floorEntry(firstRow)).getValue()));
      return new int[keys.rows()];
    }
  }

  /**
   * A folder's name may hold half of a surrogate pair, which Java's own UTF keeps. A value that is
   * cut off here is still too long for a name.
   */
  private static byte[] toBytes(PartitionValues folder) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      for (String value : folder.values()) {
        out.writeBoolean(value != null);
        out.writeUTF(
            value == null
                ? ""
                : value.substring(0, Math.min(value.length(), PartitionValues.MAX_NAME)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @Override
  default Batch<RowRef> label(byte[] name, Batch<RowRef> rows) {
    List<@Nullable String> values = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(name))) {
      while (values.size() < columns().size()) {
        boolean isValue = in.readBoolean();
        String value = in.readUTF();
        values.add(isValue ? value : null);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new KeyedBatch(new PartitionValues(columns(), values), rows);
  }
}
