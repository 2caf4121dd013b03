package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.option.Compression;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a dataset wants its new files, where the user says nothing else.
 *
 * @param size null for a dataset that has no say in it
 * @param sortBy as {@code Table.sortBy} takes it
 * @param isOfTable whether engines rely on them: larger files then stay, and clustering allows no
 *     other order
 */
public record WriteDefaults(
    @Nullable Goal size,
    @Nullable Compression compression,
    List<String> sortBy,
    List<String> clusterBy,
    boolean isOfTable) {
  public static final WriteDefaults NONE =
      new WriteDefaults(null, null, List.of(), List.of(), false);

  /** Those of a table with a log. */
  public WriteDefaults(
      long fileBytes,
      @Nullable Compression compression,
      List<String> sortBy,
      List<String> clusterBy) {
    this(
        new Goal(Goal.Unit.BYTES, fileBytes, Goal.DEFAULT_TOLERANCE),
        compression,
        sortBy,
        clusterBy,
        true);
  }

  /**
   * Takes a codec by the name that a table's property has for it, unless the user has chosen one.
   */
  public static @Nullable Compression codec(String table, @Nullable String name, WriteSpec asked) {
    return name == null || asked.compression() != null
        ? null
        : switch (name.toLowerCase(Locale.ROOT)) {
          case "none", "uncompressed" -> Compression.NONE;
          case "snappy" -> Compression.SNAPPY;
          case "gzip" -> Compression.GZIP;
          case "zstd" -> Compression.ZSTD;
          case "lz4", "lz4_raw" -> Compression.LZ4;
          default ->
              throw new BadInputException(
                  Message.of(
                      table,
                      " asks for the codec ",
                      name,
                      ", which Divvy cannot write; choose another with ",
                      Option.COMPRESSION));
        };
  }
}
