package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;

/** Finds a table's newest metadata file by its name alone. */
final class MetadataFiles {
  /**
   * A table by path has {@code v3.metadata.json}, and a catalog's has {@code
   * 00003-UUID.metadata.json}.
   */
  private static final Pattern NAME =
      Pattern.compile("(?:v(\\d{1,9})|(\\d{1,9})-[^.]*)(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?");

  private MetadataFiles() {}

  /** A Delta table may have Iceberg's metadata too, but its own log rules. */
  static boolean isTable(String path) {
    if (path.isEmpty()) {
      return false;
    }
    Location place = Location.of(path);
    return NAME.matcher(place.name()).matches()
        || (place.resolve("metadata").isFolder()
            && !place.resolve("_delta_log").isFolder()
            && !in(place).isEmpty());
  }

  private static List<Location> in(Location table) {
    try {
      return table.io().list(table.resolve("metadata")).stream()
          .map(FileStatus::location)
          .filter(file -> NAME.matcher(file.name()).matches())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + table.resolve("metadata"), e);
    }
  }

  /** Takes a table's folder, or the very file. */
  static Location newest(Location table) {
    List<Location> all = NAME.matcher(table.name()).matches() ? List.of(table) : in(table);
    int version = all.stream().mapToInt(MetadataFiles::versionOf).max().orElse(0);
    List<Location> newest = all.stream().filter(file -> versionOf(file) == version).toList();
    if (newest.size() != 1
        || all.stream().anyMatch(file -> isByPath(file) != isByPath(newest.get(0)))) {
      throw new BadInputException(
          "only a catalog knows which metadata file of "
              + table
              + " is the current one; name the table with ReadOptions.catalog, or name that file");
    }
    return newest.get(0);
  }

  static int versionOf(Location file) {
    return Integer.parseInt(NAME.matcher(file.name()).replaceFirst("$1$2"));
  }

  static boolean isByPath(Location file) {
    return file.name().startsWith("v");
  }
}
