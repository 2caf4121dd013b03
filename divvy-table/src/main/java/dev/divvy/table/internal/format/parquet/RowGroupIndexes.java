package dev.divvy.table.internal.format.parquet;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.SortingColumn;

/** The bloom filters and the sort order that input row groups have, and new ones should too. */
final class RowGroupIndexes implements Serializable {
  private record SortKey(List<String> leaf, boolean isDescending, boolean hasNullsFirst)
      implements Serializable {}

  private final Set<List<String>> filtered = new HashSet<>();
  private List<SortKey> order = List.of();

  void add(FileMeta footer, ParquetSchema schema) {
    List<LeafColumn> leaves = schema.leaves;
    for (RowGroupMeta group : footer.groups) {
      for (int leaf = 0; leaf < leaves.size(); leaf++) {
        if (group.chunks.get(leaf).hasBloomFilter) {
          filtered.add(leaves.get(leaf).names());
        }
      }
      if (order.isEmpty() && !group.sorting.isEmpty()) {
        order =
            group.sorting.stream()
                .takeWhile(
                    column -> column.getColumn_idx() >= 0 && column.getColumn_idx() < leaves.size())
                .map(
                    column ->
                        new SortKey(
                            leaves.get(column.getColumn_idx()).names(),
                            column.isDescending(),
                            column.isNulls_first()))
                .toList();
      }
    }
  }

  void addAll(RowGroupIndexes later) {
    filtered.addAll(later.filtered);
    order = order.isEmpty() ? later.order : order;
  }

  boolean hasBloomFilter(LeafColumn leaf) {
    return !filtered.isEmpty() && !leaf.isBoolean() && filtered.contains(leaf.names());
  }

  /** The order that rows of this schema may still have. One that names their folder is constant. */
  List<SortingColumn> orderIn(ParquetSchema schema) {
    List<List<String>> names =
        order.isEmpty() ? List.of() : schema.leaves.stream().map(LeafColumn::names).toList();
    return order.stream()
        .filter(key -> names.contains(key.leaf()))
        .map(
            key ->
                new SortingColumn(
                    names.indexOf(key.leaf()), key.isDescending(), key.hasNullsFirst()))
        .takeWhile(column -> OrderCheck.canCheck(schema.leaves.get(column.getColumn_idx())))
        .toList();
  }
}
