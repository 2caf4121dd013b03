package dev.divvy.table.internal.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.ConventionsJson;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What Divvy remembers of a table beside its log. A commit names its state by the id, and so the
 * two change together. Each state is a file {@code _divvy_loads/ID.json} that is never changed.
 *
 * @param id is 0 for no state. Later ones have higher ids, as far as clocks agree.
 * @param previous the id of the state that was committed before, even if that was rolled back
 * @param after the version or the sequence number of the table just before the commit
 * @param record the names of the files of the {@link LoadRecord}, which lie beside it
 * @param derived the expressions that compute partition columns, by the names of those
 */
public record LoadState(
    long id,
    long previous,
    long after,
    List<String> record,
    Conventions conventions,
    Map<String, String> derived) {
  /** Engines leave it alone, since it is hidden. */
  public static final String FOLDER = "_divvy_loads";

  public static final LoadState NONE =
      new LoadState(0, 0, -1, List.of(), Conventions.NONE, Map.of());

  private static final long VERSION = 1;
  private static final Pattern OWN_NAME = Pattern.compile("\\d+\\.json|loaded-\\d+-\\w+");

  /** An id is the time in milliseconds, followed by so many random bits. */
  private static final int RANDOM_BITS = 20;

  /** The same content, for a commit that follows another state and a version of the table. */
  LoadState following(long last, long version) {
    long fresh =
        System.currentTimeMillis() << RANDOM_BITS
            | new SplittableRandom().nextInt(1 << RANDOM_BITS);
    return new LoadState(fresh, last, version, record, conventions, derived);
  }

  /** Whether it says just what another does. */
  boolean saysTheSameAs(LoadState other) {
    return content().equals(other.content());
  }

  static Location fileOf(Location table, long id) {
    return table.resolve(FOLDER).resolve(id + ".json");
  }

  /** The state of some id. It is empty if its file is gone. */
  public static Optional<LoadState> read(Location table, long id) {
    Location file = fileOf(table, id);
    try {
      if (id == 0) {
        return Optional.of(NONE);
      } else if (JsonValues.parse(file.readText()) instanceof Map<?, ?> top
          && Objects.equals(top.get("version"), VERSION)
          && top.get("previous") instanceof Long previous
          && top.get("after") instanceof Long after
          && top.get("record") instanceof List<?> record
          && top.get("derived") instanceof Map<?, ?> keys) {
        Map<String, String> derived = new HashMap<>();
        keys.forEach((name, from) -> derived.put(name.toString(), String.valueOf(from)));
        return Optional.of(
            new LoadState(
                id,
                previous,
                after,
                record.stream().map(String::valueOf).toList(),
                ConventionsJson.read(top),
                derived));
      }
      throw new BadInputException(
          file + " is damaged, or from a later release; upgrade, or restore it from a copy");
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
  }

  /** The order and the size that the state of some id remembers, if it is still there. */
  public static WriteDefaults defaultsOf(Location table, long id) {
    return read(table, id).orElse(NONE).conventions().defaults();
  }

  /**
   * The newest of this state and those before it that passes a test, unless one of them is gone.
   */
  public Optional<LoadState> newestThat(Location table, Predicate<LoadState> test) {
    Optional<LoadState> state = Optional.of(this);
    while (state.isPresent() && state.get().id != 0 && !test.test(state.get())) {
      state = read(table, state.get().previous);
    }
    return state;
  }

  /**
   * The files of a table's states and records that no version from some position on can need, and
   * that are older than a time. It finds none if one of the states that are named is gone.
   *
   * @param named the ids of the states that the table names
   */
  public static List<FileStatus> spent(
      Location table, Set<Long> named, long oldestPosition, long time) {
    Set<String> needed = new HashSet<>();
    for (long first : named) {
      for (long id = first; id != 0 && needed.add(fileOf(table, id).name()); ) {
        LoadState state = read(table, id).orElse(null);
        if (state == null && id == first) {
          return List.of();
        }
        needed.addAll(state == null ? List.of() : state.record);
        id = state == null || state.after < oldestPosition ? 0 : state.previous;
      }
    }
    try {
      return needed.isEmpty() || table.resolve(FOLDER).isLink()
          ? List.of()
          : table.io().list(table.resolve(FOLDER)).stream()
              .filter(file -> OWN_NAME.matcher(file.location().name()).matches())
              .filter(
                  file -> !needed.contains(file.location().name()) && file.modifiedMillis() < time)
              .toList();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + table.resolve(FOLDER), e);
    }
  }

  private Map<String, Object> content() {
    Map<String, Object> top = new LinkedHashMap<>();
    top.put("record", record);
    top.put("derived", new TreeMap<>(derived));
    ConventionsJson.write(conventions, top);
    return top;
  }

  byte[] toBytes() {
    Map<String, Object> top = new LinkedHashMap<>();
    top.put("version", VERSION);
    top.put("previous", previous);
    top.put("after", after);
    top.putAll(content());
    return (JsonValues.toJson(top) + "\n").getBytes(UTF_8);
  }
}
