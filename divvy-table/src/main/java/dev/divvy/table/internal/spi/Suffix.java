package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.option.Compression;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What the end of a file's name says about it, in any letter case.
 *
 * @param data the format's suffix in lower case, such as {@code .ndjson}
 */
public record Suffix(FileFormat format, String data, Compression compression)
    implements Serializable {
  private static final Map<String, Compression> COMPRESSIONS =
      Map.of(
          ".gz", Compression.GZIP,
          ".gzip", Compression.GZIP,
          ".zst", Compression.ZSTD,
          ".zstd", Compression.ZSTD,
          ".bz2", Compression.BZIP2);

  /** Returns nothing for a name that is not that of a data file. */
  public static Optional<Suffix> of(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    Compression compression = compressionOf(name);
    String bare =
        compression == Compression.NONE ? lower : lower.substring(0, lower.lastIndexOf('.'));
    for (FileFormat format : FileFormats.ALL) {
      for (String suffix : format.suffixes()) {
        if (bare.endsWith(suffix)
            && (format.traits().ownCompression() == null || compression == Compression.NONE)) {
          return Optional.of(new Suffix(format, suffix, compression));
        }
      }
    }
    return Optional.empty();
  }

  /** Of a file that has this format, whatever its name says. */
  public static Suffix of(String name, FileFormat format) {
    return of(name)
        .filter(suffix -> suffix.format().equals(format))
        .map(suffix -> new Suffix(format, suffix.data(), suffix.compression()))
        .orElseGet(
            () ->
                new Suffix(
                    format,
                    format.suffixes().get(0),
                    format.traits().ownCompression() == null
                        ? compressionOf(name)
                        : Compression.NONE));
  }

  public static Compression compressionOf(String name) {
    String last = name.substring(Math.max(0, name.lastIndexOf('.'))).toLowerCase(Locale.ROOT);
    return COMPRESSIONS.getOrDefault(last, Compression.NONE);
  }

  /** The end of a file's name, such as {@code .csv.gz}. A format's own codec does not show. */
  @Override
  public String toString() {
    return format.traits().ownCompression() != null
        ? data
        : switch (compression) {
          case GZIP -> data + ".gz";
          case ZSTD -> data + ".zst";
          case BZIP2 -> data + ".bz2";
          default -> data;
        };
  }

  /** Whether a file's name says that all of it is compressed. */
  public static boolean isCompressed(InputFile file) {
    return compressionOf(file.name()) != Compression.NONE;
  }
}
