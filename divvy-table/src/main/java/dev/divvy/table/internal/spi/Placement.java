package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Names;

/**
 * Where some new files go inside an output.
 *
 * @param share the subfolder above the partition's, or ""
 * @param name of each file, with {@link #NUMBER} for its place among them
 */
public record Placement(String share, PartitionValues partition, String name) {
  public static final String NUMBER = "{n}";

  /** The folder's path, with no slash at either end. */
  public String folder() {
    return share.isEmpty() || partition.columns().isEmpty()
        ? share + partition.path()
        : share + "/" + partition.path();
  }

  /** The path of one of the files. */
  public String path(int index) {
    return Listing.join(folder(), name.replace(NUMBER, Names.number(index)));
  }

  /** What to throw if one of the files would have the name of another. */
  public BadInputException clash(int index) {
    return new BadInputException(
        Message.of(
            "two files would both be called '",
            path(index),
            "'; give ",
            Option.NAME,
            " a pattern that has ",
            NUMBER,
            ", and a separator between its keys that is in none of their values"));
  }
}
