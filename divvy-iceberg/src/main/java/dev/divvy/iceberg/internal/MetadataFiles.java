package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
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
    return isOne(place)
        || (place.resolve("metadata").isFolder()
            && !place.resolve("_delta_log").isFolder()
            && !in(place).isEmpty());
  }

  static boolean isOne(Location place) {
    return NAME.matcher(place.name()).matches();
  }

  /** Takes a table's folder, or the one file that is wanted. */
  static List<Location> of(Location table) {
    return isOne(table) ? List.of(table) : in(table);
  }

  private static List<Location> in(Location table) {
    try {
      return table.io().list(table.resolve("metadata")).stream()
          .map(FileStatus::location)
          .filter(MetadataFiles::isOne)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + table.resolve("metadata"), e);
    }
  }

  /** Takes a table's folder, or the very file. */
  static Location newest(Location table) {
    return newest(table, of(table));
  }

  /** Takes what {@link #of} has found. */
  static Location newest(Location table, List<Location> all) {
    int version = all.stream().mapToInt(MetadataFiles::versionOf).max().orElse(0);
    List<Location> newest = all.stream().filter(file -> versionOf(file) == version).toList();
    if (newest.size() != 1) {
      throw undecided(table, newest.size() + " have the number " + version);
    } else if (all.stream().anyMatch(file -> isByPath(file) != isByPath(newest.get(0)))) {
      throw undecided(table, "some were written through a catalog, and some without one");
    }
    return newest.get(0);
  }

  static BadInputException undecided(Location table, String reason) {
    return new BadInputException(
        Message.of(
            "only a catalog knows which metadata file of ",
            table,
            " is the current one, since ",
            reason,
            "; name the table with ",
            Option.CATALOG,
            ", or name that file"));
  }

  static int versionOf(Location file) {
    return Integer.parseInt(NAME.matcher(file.name()).replaceFirst("$1$2"));
  }

  static boolean isByPath(Location file) {
    return file.name().startsWith("v");
  }
}
