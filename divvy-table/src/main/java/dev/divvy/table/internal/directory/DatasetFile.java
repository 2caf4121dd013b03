package dev.divvy.table.internal.directory;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.ConventionsJson;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.StoredColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code _divvy.json}: where the key columns stood and what they were, so that they can be put
 * back, and what later writes need not be told again.
 *
 * <pre>{"version":3,"keys":[{"name":"day","position":1,"type":"date"}],"sortBy":["id"]}</pre>
 *
 * @param shownTypes as {@link DatasetLayout#shownTypes}
 * @param model a file that has all columns; null before version 3
 */
record DatasetFile(
    PartitionSpec partitioning,
    Map<String, Type> shownTypes,
    Conventions conventions,
    @Nullable Model model) {
  static final String NAME = "_divvy.json";
  private static final long VERSION = 3;
  private static final DatasetFile NONE =
      new DatasetFile(PartitionSpec.NONE, Map.of(), Conventions.NONE, null);

  /** A data file by its path below the dataset. While it has this size, nobody has rewritten it. */
  record Model(String path, long bytes) {
    /** The first of some new files, which are given by their paths. */
    static @Nullable Model among(Map<String, NewFile> files) {
      return files.entrySet().stream()
          .filter(file -> file.getValue().bytes().orElse(0) > 0)
          .findFirst()
          .map(file -> new Model(file.getKey(), file.getValue().bytes().orElse(0)))
          .orElse(null);
    }
  }

  /** Its folders spell timestamps in ISO 8601, and bytes in Base64. */
  private static final long FIRST_VERSION = 1;

  /** The one at the top of a folder, or else an empty one. */
  static DatasetFile in(Location root) {
    return find(root, Map.of()).orElse(NONE);
  }

  /** Takes the text that some files are about to get, which counts instead of theirs. */
  private static Optional<DatasetFile> find(Location folder, Map<Location, String> coming) {
    Location file = folder.resolve(NAME);
    try {
      if (coming.containsKey(file)) {
        return Optional.of(parse(coming.get(file), file));
      }
      return file.isFile() ? Optional.of(parse(file.readText(), file)) : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
  }

  /** Whether it is true of some of today's files, which have one format and the same keys. */
  boolean describes(FileFormat format, List<DataFile> files) {
    List<String> keys = files.get(0).partition().columns();
    List<String> path = model == null ? List.of() : List.of(model.path().split("/", -1));
    boolean isAlike =
        model == null
            ? partitioning.keys().stream().map(PartitionSpec.Key::name).toList().equals(keys)
            : PartitionValues.parse(path.subList(0, path.size() - 1)).columns().equals(keys)
                && Suffix.of(model.path()).map(Suffix::format).equals(Optional.of(format));
    return isAlike
        && files.stream()
            .allMatch(
                data ->
                    IntStream.range(0, keys.size())
                        .allMatch(
                            i -> {
                              String text = data.partition().values().get(i);
                              return text == null
                                  || partitioning.parse(text, partitioning.typeOf(keys.get(i)))
                                      != null;
                            }));
  }

  /** What the dataset that a file in partition folders belongs to says of them, if anything. */
  static PartitionSpec above(Location file, Map<Location, String> coming) {
    Location folder = file.normalize().parent();
    while (folder != null && !Names.isPartitionFolder(folder.name())) {
      folder = folder.parent();
    }
    return folder == null ? PartitionSpec.NONE : of(folder, coming);
  }

  /** The same for a dataset's folder, or one of its partition folders. */
  static PartitionSpec of(Location start, Map<Location, String> coming) {
    for (Location folder = start.normalize(); folder != null; ) {
      Optional<DatasetFile> found = find(folder, coming);
      if (found.isPresent()) {
        return found.get().partitioning();
      }
      folder = Names.isPartitionFolder(folder.name()) ? folder.parent() : null;
    }
    return PartitionSpec.NONE;
  }

  private static DatasetFile parse(String text, Location file) {
    Object json = JsonValues.parse(text);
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
        Map<String, Type> shown = new LinkedHashMap<>();
        if (top.get("folderTypes") instanceof Map<?, ?> types) {
          types.forEach(
              (key, type) -> shown.put(key.toString(), TypeNames.parse(String.valueOf(type))));
        }
        return new DatasetFile(
            new PartitionSpec(keys, version == FIRST_VERSION),
            shown,
            ConventionsJson.read(top),
            top.get("model") instanceof Map<?, ?> model
                    && model.get("path") instanceof String path
                    && !("/" + path + "/").contains("/../")
                    && model.get("bytes") instanceof Long bytes
                ? new Model(path, bytes)
                : null);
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

  String toText() {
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
    Map<String, Object> top = new LinkedHashMap<>();
    top.put("version", VERSION);
    top.put("keys", listed);
    if (!shownTypes.isEmpty()) {
      Map<String, String> types = new LinkedHashMap<>();
      shownTypes.forEach((key, type) -> types.put(key, type.toString()));
      top.put("folderTypes", types);
    }
    ConventionsJson.write(conventions, top);
    if (model != null) {
      top.put("model", new TreeMap<>(Map.of("path", model.path(), "bytes", model.bytes())));
    }
    return JsonValues.toJson(top) + "\n";
  }
}
