package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.spi.SortColumn;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.SortingColumn;

/** What a footer says of one row group. */
final class RowGroupMeta {
  final List<ChunkMeta> chunks = new ArrayList<>();
  List<SortingColumn> sorting = List.of();
  long rows = -1;

  /** Where its own bytes lie among those that it was read from. */
  final int from;

  final int to;

  RowGroupMeta(ThriftReader in) {
    this.from = in.position;
    for (int id = 0; (id = in.field(id)) != 0; ) {
      switch (id) {
        case 1 -> {
          for (int left = in.list(); left > 0; left--) {
            chunks.add(new ChunkMeta(in));
          }
        }
        case 3 -> rows = in.number();
        case 4 -> sorting = in.structures(SortingColumn::new);
        default -> in.skip();
      }
    }
    this.to = in.position;
  }

  /** The order that it declares. */
  List<SortColumn> orderIn(ParquetSchema schema) {
    List<SortColumn> order = new ArrayList<>();
    for (SortingColumn column : sorting) {
      if (column.getColumn_idx() < 0 || column.getColumn_idx() >= schema.leaves.size()) {
        break;
      }
      order.add(
          new SortColumn(
              schema.leaves.get(column.getColumn_idx()).names(),
              column.isDescending(),
              column.isNulls_first()));
    }
    return order;
  }

  /** Whether a query could skip it by the values of any column. */
  boolean hasStatistics() {
    for (ChunkMeta chunk : chunks) {
      if (chunk.hasStatistics()) {
        return true;
      }
    }
    return rows == 0 || chunks.isEmpty();
  }
}
