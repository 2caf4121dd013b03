package dev.divvy.table.internal.spi;

import dev.divvy.table.type.Type;
import java.util.List;
import java.util.Map;

/**
 * What a dataset that has rows asks of new ones. Finding it takes no longer for a large dataset.
 *
 * @param samples a few files that show the format and all columns, the newest first, with what the
 *     dataset has recorded of its keys
 * @param shownTypes of the keys that it has no record of, as far as its folders' names show one
 * @param isAsRecorded whether the samples are the very files that the conventions were noted for
 */
public record DatasetLayout(
    TableSource samples,
    Map<String, Type> shownTypes,
    Conventions conventions,
    boolean isAsRecorded) {

  /** The names of its keys, the outermost first. */
  public List<String> keys() {
    return samples.files().get(0).partition().columns();
  }
}
