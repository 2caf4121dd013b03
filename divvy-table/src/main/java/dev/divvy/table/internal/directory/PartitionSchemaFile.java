package dev.divvy.table.internal.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.StoredColumn;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.TypeNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code _divvy.json}: where the key columns stood and what they were, so that they can be put
 * back.
 *
 * <pre>{"version":2,"keys":[{"name":"day","position":1,"type":"date"}]}</pre>
 */
final class PartitionSchemaFile {
  static final String NAME = "_divvy.json";
  private static final long VERSION = 2;

  /** Its folders spell timestamps in ISO 8601, and bytes in Base64. */
  private static final long FIRST_VERSION = 1;

  private PartitionSchemaFile() {}

  /** What the dataset that a file in partition folders belongs to says of them, if anything. */
  static PartitionSpec above(Location file) {
    Location folder = file.normalize().parent();
    while (folder != null && !Names.isPartitionFolder(folder.name())) {
      folder = folder.parent();
    }
    return folder == null ? PartitionSpec.NONE : of(folder);
  }

  /** The same for a dataset's folder, or one of its partition folders. */
  static PartitionSpec of(Location start) {
    Location folder = start.normalize();
    while (folder != null
        && Names.isPartitionFolder(folder.name())
        && !folder.resolve(NAME).exists()) {
      folder = folder.parent();
    }
    return folder != null && folder.resolve(NAME).exists()
        ? read(folder.resolve(NAME))
        : PartitionSpec.NONE;
  }

  private static PartitionSpec read(Location file) {
    Object json;
    try {
      json = JsonValues.parse(file.readText());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
    if (json instanceof Map<?, ?> top
        && top.get("version") instanceof Long version
        && version >= FIRST_VERSION
        && version <= VERSION
        && top.get("keys") instanceof List<?> listed) {
      List<PartitionSpec.Key> keys = new ArrayList<>();
      for (Object entry : listed) {
        if (entry instanceof Map<?, ?> key
            && key.get("name") instanceof String name
            && key.get("position") instanceof Long position
            && key.get("type") instanceof String type) {
          keys.add(
              new PartitionSpec.Key(
                  name,
                  position.intValue(),
                  TypeNames.parse(type),
                  declaration(key),
                  key.get("from") instanceof String from ? from : null));
        }
      }
      if (keys.size() == listed.size()) {
        return new PartitionSpec(keys, version == FIRST_VERSION);
      }
    }
    throw new BadInputException(
        file
            + " is damaged, or from a later release; upgrade, or remove it to read the keys as text");
  }

  private static @Nullable StoredColumn declaration(Map<?, ?> key) {
    Map<String, String> entries = new LinkedHashMap<>();
    if (key.get("footer") instanceof Map<?, ?> footer) {
      footer.forEach((name, value) -> entries.put(name.toString(), String.valueOf(value)));
    }
    List<?> categories = key.get("categories") instanceof List<?> listed ? listed : List.of();
    return key.get("stored") instanceof String element
        ? new StoredColumn(element, entries, categories.stream().map(String::valueOf).toList())
        : null;
  }

  static byte[] toBytes(PartitionSpec partitioning) {
    List<Map<String, Object>> listed = new ArrayList<>();
    for (PartitionSpec.Key key : partitioning.keys()) {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("name", key.name());
      entry.put("position", key.position());
      entry.put("type", key.type().toString());
      if (key.derivedFrom() != null) {
        entry.put("from", key.derivedFrom());
      }
      if (key.stored() != null) {
        entry.put("stored", key.stored().element());
        entry.put("footer", key.stored().entries());
        entry.put("categories", key.stored().categories());
        entry.values().removeAll(List.of(Map.of(), List.of()));
      }
      listed.add(entry);
    }
    return ("{\"version\":" + VERSION + ",\"keys\":" + JsonValues.toJson(listed) + "}\n")
        .getBytes(UTF_8);
  }
}
