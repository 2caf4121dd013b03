package dev.divvy.table.internal.spi;

import java.util.List;
import java.util.Map;

/**
 * How rows are divided among subfolders.
 *
 * @param weights that of each subfolder, in their order
 * @param by the keys whose values decide; or none, if the order of the rows does
 */
public record SplitSpec(Map<String, Double> weights, List<String> by) {
  public static final SplitSpec NONE = new SplitSpec(Map.of(), List.of());
}
