package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.option.Compression;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a dataset wants its new files, where the user says nothing else.
 *
 * @param size null for a dataset that has no say in it
 * @param sortBy as {@code Table.sortBy} takes it
 * @param isOfTable whether engines rely on the order, so that clustering allows no other
 */
public record WriteDefaults(
    @Nullable Goal size,
    @Nullable Compression compression,
    List<String> sortBy,
    List<String> clusterBy,
    boolean isOfTable,
    FormatOptions options) {
  public static final WriteDefaults NONE =
      new WriteDefaults(null, null, List.of(), List.of(), false);

  /** With no options of the format's own. */
  public WriteDefaults(
      @Nullable Goal size,
      @Nullable Compression compression,
      List<String> sortBy,
      List<String> clusterBy,
      boolean isOfTable) {
    this(size, compression, sortBy, clusterBy, isOfTable, FormatOptions.NONE);
  }

  /** A goal of so many bytes. */
  public static Goal bytes(long amount) {
    return new Goal(Goal.Unit.BYTES, amount, Goal.DEFAULT_TOLERANCE);
  }

  /** Just the options of the format. */
  public WriteDefaults onlyOptions() {
    return new WriteDefaults(null, null, List.of(), List.of(), false, options);
  }

  public boolean hasOrder() {
    return !sortBy.isEmpty() || !clusterBy.isEmpty();
  }

  /** These, with what they leave open taken from others, and the size at last from a number. */
  public WriteDefaults or(WriteDefaults others, long usualBytes) {
    WriteDefaults ordered = hasOrder() ? this : others;
    return new WriteDefaults(
        size != null ? size : Objects.requireNonNullElse(others.size, bytes(usualBytes)),
        compression != null ? compression : others.compression,
        ordered.sortBy,
        ordered.clusterBy,
        ordered.isOfTable,
        options);
  }

  /**
   * Takes a codec by the name that a table's property has for it, unless the user has chosen one.
   */
  public static @Nullable Compression codec(
      String table, @Nullable String name, @Nullable Compression asked) {
    return name == null || asked != null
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
