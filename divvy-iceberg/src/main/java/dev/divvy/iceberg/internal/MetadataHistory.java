package dev.divvy.iceberg.internal;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.divvy.internal.io.Location;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;

/**
 * Checks that the metadata file with the highest number is the last of all in its folder. It is not
 * if a table was dropped and made again in the same place, or was set back to an earlier file,
 * since the old files stay.
 */
final class MetadataHistory {
  private MetadataHistory() {}

  /**
   * A metadata file that belongs to another table, is newer than the one in use, or lies on another
   * line.
   *
   * @param snapshot the id of its current one, or -1
   */
  record Stranger(Location file, Kind kind, long snapshot) {}

  enum Kind {
    OTHER_TABLE,
    NEWER,
    /** It follows a file that the one in use does not, so it is no mere commit that has failed. */
    FORK
  }

  static void requireEndsIn(
      Location newest, TableMetadata metadata, List<Location> all, Location table)
      throws IOException {
    List<Stranger> strangers =
        strangersTo(newest, metadata, all).stream()
            .filter(other -> other.kind() != Kind.FORK)
            .toList();
    if (!strangers.isEmpty()) {
      String other = strangers.get(0).file().name();
      throw MetadataFiles.undecided(
          table,
          strangers.get(0).kind() == Kind.OTHER_TABLE
              ? newest.name()
                  + " and "
                  + other
                  + " differ in their table-uuid, as after a table was dropped and made again"
              : newest.name() + " has the highest number, but " + other + " is newer");
    }
  }

  /**
   * A file lists those that it has followed, by default 100. Of these only the oldest is read, for
   * its own list, so a long history takes few reads.
   */
  static List<Stranger> strangersTo(Location newest, TableMetadata metadata, List<Location> all)
      throws IOException {
    List<Stranger> strangers = new ArrayList<>();
    Set<String> ancestors = new HashSet<>();
    Set<String> vouchedFor = new HashSet<>(Set.of(newest.name()));
    List<String> log =
        metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file).toList();
    follow(namesOf(log), ancestors, vouchedFor);
    for (Location file :
        all.stream().sorted(Comparator.comparing(MetadataFiles::versionOf).reversed()).toList()) {
      if (vouchedFor.contains(file.name())) {
        continue;
      }
      JsonNode other = read(file);
      List<String> before = namesOf(other.path("metadata-log").findValuesAsText("metadata-file"));
      String uuid = other.path("table-uuid").textValue();
      if (uuid != null && metadata.uuid() != null && !uuid.equalsIgnoreCase(metadata.uuid())) {
        strangers.add(new Stranger(file, Kind.OTHER_TABLE, -1));
      } else if (ancestors.contains(file.name())) {
        follow(before, ancestors, vouchedFor);
      } else if (other.path("last-updated-ms").asLong() > metadata.lastUpdatedMillis()) {
        strangers.add(new Stranger(file, Kind.NEWER, other.path("current-snapshot-id").asLong(-1)));
      } else if (before.stream().anyMatch(ancestors::contains)
          && !ancestors.contains(before.get(before.size() - 1))) {
        strangers.add(new Stranger(file, Kind.FORK, -1));
      }
    }
    return strangers;
  }

  private static List<String> namesOf(List<String> paths) {
    return paths.stream().map(path -> path.substring(path.lastIndexOf('/') + 1)).toList();
  }

  /** Takes the names in a file's log, from the oldest on. */
  private static void follow(List<String> names, Set<String> ancestors, Set<String> vouchedFor) {
    ancestors.addAll(names);
    names.stream().skip(1).forEach(vouchedFor::add);
  }

  /** A file that is gone, or that its writer never finished, is no table's current one. */
  private static JsonNode read(Location file) throws IOException {
    try (InputStream bytes = new ByteArrayInputStream(file.readBytes());
        InputStream text = file.name().contains(".gz") ? new GZIPInputStream(bytes) : bytes) {
      return JsonUtil.mapper().readTree(text);
    } catch (NoSuchFileException | JacksonException | EOFException | ZipException e) {
      return MissingNode.getInstance();
    }
  }
}
