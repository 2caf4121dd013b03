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
   * A file lists those that it has followed, by default 100. Of these only the oldest is read, for
   * its own list, so a long history takes few reads.
   */
  static void requireEndsIn(
      Location newest, TableMetadata metadata, List<Location> all, Location table)
      throws IOException {
    Set<String> ancestors = new HashSet<>();
    Set<String> vouchedFor = new HashSet<>(Set.of(newest.name()));
    List<String> log =
        metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file).toList();
    follow(log, ancestors, vouchedFor);
    for (Location file :
        all.stream().sorted(Comparator.comparing(MetadataFiles::versionOf).reversed()).toList()) {
      if (vouchedFor.contains(file.name())) {
        continue;
      }
      JsonNode other = read(file);
      String uuid = other.path("table-uuid").textValue();
      if (uuid != null && metadata.uuid() != null && !uuid.equalsIgnoreCase(metadata.uuid())) {
        throw MetadataFiles.undecided(
            table,
            newest.name()
                + " and "
                + file.name()
                + " differ in their table-uuid, as after a table was dropped and made again");
      } else if (ancestors.contains(file.name())) {
        follow(other.path("metadata-log").findValuesAsText("metadata-file"), ancestors, vouchedFor);
      } else if (other.path("last-updated-ms").asLong() > metadata.lastUpdatedMillis()) {
        throw MetadataFiles.undecided(
            table, newest.name() + " has the highest number, but " + file.name() + " is newer");
      }
    }
  }

  /** Takes the paths in a file's log, from the oldest on. */
  private static void follow(List<String> log, Set<String> ancestors, Set<String> vouchedFor) {
    List<String> names =
        log.stream().map(path -> path.substring(path.lastIndexOf('/') + 1)).toList();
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
