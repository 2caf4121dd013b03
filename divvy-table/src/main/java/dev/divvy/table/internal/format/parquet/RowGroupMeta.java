package dev.divvy.table.internal.format.parquet;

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

  RowGroupMeta(Compact in) {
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
}
