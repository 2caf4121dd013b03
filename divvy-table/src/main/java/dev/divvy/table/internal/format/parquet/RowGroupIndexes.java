package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.spi.SortColumn;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.SortingColumn;

/** The bloom filters and the sort order that new row groups should have. */
final class RowGroupIndexes implements Serializable {
  private final Set<List<String>> filtered = new HashSet<>();
  private List<SortColumn> order = List.of();

  /** What the user has asked for, which a row group must have already to be copied. */
  private final Set<List<String>> requiredFilters = new HashSet<>();

  private List<SortColumn> requiredOrder = List.of();

  /** Takes over what an input has. */
  void add(FileMeta footer, ParquetSchema schema) {
    List<LeafColumn> leaves = schema.leaves;
    for (RowGroupMeta group : footer.groups) {
      for (int leaf = 0; leaf < leaves.size(); leaf++) {
        if (group.chunks.get(leaf).hasBloomFilter) {
          filtered.add(leaves.get(leaf).names());
        }
      }
      order = order.isEmpty() ? group.orderIn(schema) : order;
    }
  }

  void addAll(RowGroupIndexes later) {
    filtered.addAll(later.filtered);
    order = order.isEmpty() ? later.order : order;
  }

  /** Adds filters for all leaves at or below some paths, and any order in place of the inputs'. */
  void require(List<String> bloomFilters, List<SortColumn> sorted, ParquetSchema schema) {
    for (String name : bloomFilters) {
      List<String> path = KeyExpression.parse(name, schema.columns(), ZoneOffset.UTC).storedPath();
      List<List<String>> leaves =
          schema.leaves.stream()
              .filter(leaf -> !leaf.isBoolean())
              .map(LeafColumn::names)
              .filter(names -> !path.isEmpty() && Collections.indexOfSubList(names, path) == 0)
              .toList();
      if (leaves.isEmpty()) {
        throw new BadInputException(
            Message.of(
                "'",
                name,
                "' can have no bloom filter; give ",
                Option.BLOOM_FILTER,
                " a stored column that is not a boolean"));
      }
      requiredFilters.addAll(leaves);
    }
    filtered.addAll(requiredFilters);
    requiredOrder = sorted;
    order = sorted.isEmpty() ? order : sorted;
  }

  /**
   * Whether a row group has all that was asked for, and so may be copied into a file of a schema.
   */
  boolean areIn(RowGroupMeta group, ParquetSchema own, ParquetSchema output) {
    int found = 0;
    for (int leaf = 0; !requiredFilters.isEmpty() && leaf < own.leaves.size(); leaf++) {
      found +=
          group.chunks.get(leaf).hasBloomFilter
                  && requiredFilters.contains(own.leaves.get(leaf).names())
              ? 1
              : 0;
    }
    return found == requiredFilters.size()
        && (requiredOrder.isEmpty()
            || orderIn(output).isEmpty()
            || Collections.indexOfSubList(group.orderIn(own), requiredOrder) == 0);
  }

  boolean hasBloomFilter(LeafColumn leaf) {
    return !filtered.isEmpty() && !leaf.isBoolean() && filtered.contains(leaf.names());
  }

  /** The order that rows of this schema may still have. One that names their folder is constant. */
  List<SortingColumn> orderIn(ParquetSchema schema) {
    List<List<String>> names =
        order.isEmpty() ? List.of() : schema.leaves.stream().map(LeafColumn::names).toList();
    return order.stream()
        .filter(key -> names.contains(key.path()))
        .map(
            key ->
                new SortingColumn(
                    names.indexOf(key.path()), key.isDescending(), key.hasNullsFirst()))
        .takeWhile(column -> OrderCheck.canCheck(schema.leaves.get(column.getColumn_idx())))
        .toList();
  }
}
