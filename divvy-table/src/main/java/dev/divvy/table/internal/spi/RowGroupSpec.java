package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about the inside of a file that holds its rows in groups.
 *
 * @param size in rows or bytes; null leaves it to the format
 * @param bloomFilters the columns, or fields inside them, that get one
 */
public record RowGroupSpec(@Nullable Goal size, List<String> bloomFilters) implements Serializable {
  public static final RowGroupSpec DEFAULT = new RowGroupSpec(null, List.of());

  public RowGroupSpec {
    if (size != null && size.unit() == Goal.Unit.PARTITIONS) {
      throw new BadInputException("TableWriter.rowGroupSize takes rows or bytes, and not a count");
    }
  }

  public RowGroupSpec withSize(Goal other) {
    return new RowGroupSpec(other, bloomFilters);
  }

  public RowGroupSpec withBloomFilters(List<String> columns) {
    return new RowGroupSpec(size, columns);
  }
}
