package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.option.Compression;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a table wants its new files, where the user says nothing else.
 *
 * @param fileBytes null for a table that has no say in it
 * @param sortBy as {@code Table.sortBy} takes it
 * @param clusterBy no other order is allowed, if there are any
 */
public record WriteDefaults(
    @Nullable Long fileBytes,
    @Nullable Compression compression,
    List<String> sortBy,
    List<String> clusterBy) {
  public static final WriteDefaults NONE = new WriteDefaults(null, null, List.of(), List.of());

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
