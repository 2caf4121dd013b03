package dev.divvy.table.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.storage.Names;
import dev.divvy.table.format.JsonValues;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code _divvy.json}: where the key columns stood and what they were, so that they can be put
 * back.
 *
 * <pre>{"version":1,"keys":[{"name":"day","position":1,"type":"date"}]}</pre>
 */
public record Manifest(List<Key> keys) implements Serializable {
  public static final String NAME = "_divvy.json";

  private static final long VERSION = 1;

  /**
   * One key column.
   *
   * @param position among all columns, from 0
   * @param stored how the files' format declared the column, if that says more than the type
   */
  public record Key(String name, int position, String type, @Nullable String stored)
      implements Serializable {}

  /**
   * The manifest of the dataset that a file in key folders belongs to. Without one, it is empty.
   */
  public static Manifest above(Path file) {
    Path folder = file.toAbsolutePath().normalize().getParent();
    while (folder != null && Names.of(folder).indexOf('=') <= 0) {
      folder = folder.getParent();
    }
    while (folder != null
        && Names.of(folder).indexOf('=') > 0
        && !Files.exists(folder.resolve(NAME))) {
      folder = folder.getParent();
    }
    return folder != null && Files.exists(folder.resolve(NAME))
        ? read(folder.resolve(NAME))
        : new Manifest(List.of());
  }

  private static Manifest read(Path file) {
    Object json;
    try {
      json = JsonValues.parse(new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
    if (json instanceof Map<?, ?> top
        && Objects.equals(top.get("version"), VERSION)
        && top.get("keys") instanceof List<?> listed) {
      List<Key> keys = new ArrayList<>();
      for (Object entry : listed) {
        if (entry instanceof Map<?, ?> key
            && key.get("name") instanceof String name
            && key.get("position") instanceof Long position
            && key.get("type") instanceof String type) {
          keys.add(
              new Key(
                  name,
                  position.intValue(),
                  type,
                  key.get("stored") instanceof String stored ? stored : null));
        }
      }
      if (keys.size() == listed.size()) {
        return new Manifest(keys);
      }
    }
    throw new BadInputException(
        file
            + " is damaged, or from a later release; upgrade, or remove it to read the keys as text");
  }

  public Optional<Key> find(String name) {
    return keys.stream().filter(key -> key.name().equals(name)).findFirst();
  }

  /** Whether these keys have the types that they had in another manifest. One it lacks was text. */
  public boolean readsKeysLike(Manifest old) {
    return keys.stream()
        .allMatch(key -> old.find(key.name()).map(Key::type).orElse("string").equals(key.type()));
  }

  public byte[] toBytes() {
    List<Map<String, Object>> listed = new ArrayList<>();
    for (Key key : keys) {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put("name", key.name());
      entry.put("position", key.position());
      entry.put("type", key.type());
      if (key.stored() != null) {
        entry.put("stored", key.stored());
      }
      listed.add(entry);
    }
    return ("{\"version\":" + VERSION + ",\"keys\":" + JsonValues.toJson(listed) + "}\n")
        .getBytes(UTF_8);
  }
}
