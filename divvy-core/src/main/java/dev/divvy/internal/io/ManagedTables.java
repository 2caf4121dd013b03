package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognises folders whose rows are defined by a log, and not by the files that lie in them. */
public final class ManagedTables {
  private static final Map<String, String> MARKERS =
      Map.of(
          "_delta_log", "a Delta Lake table",
          ".hoodie", "a Hudi table",
          "_spark_metadata", "the output of a Spark stream");

  /** The subfolders that may say what their parent is. */
  private static final List<String> TELLING =
      Stream.concat(
              MARKERS.keySet().stream(),
              Stream.of("metadata", "schema", "_versions", Names.APPEND_LOG))
          .toList();

  /** Hive pads its write ids to seven digits, and a folder that is named for a date has eight. */
  private static final Pattern HIVE_ACID =
      Pattern.compile("base_\\d{7}(_v\\d+)?|(delete_)?delta_\\d{7}_\\d{7}(_.*)?");

  private static final Pattern DUCKLAKE = Pattern.compile("ducklake-[0-9a-f-]{36}.*");

  /** The transaction that Databricks wrote a file in. */
  private static final Pattern TRANSACTION = Pattern.compile("-tid-(\\d+)-");

  private static final Pattern REMOVED = Pattern.compile("\"removed\"\\s*:\\s*\\[([^]]*)");

  /** A subfolder that shows what its parent is. */
  private record Marker(String what, Location folder) {}

  private ManagedTables() {}

  /** Refuses a path that is, or lies inside, such a folder. It need not exist. */
  public static void refuseAround(Location path, String name) throws IOException {
    refuseFrom(path.real(), name, new HashSet<>());
    refuseIfUncommitted(path, name);
  }

  /**
   * Refuses a path that lies inside such a folder.
   *
   * @param checked the folders that need no second look. It gains those above this path.
   * @return those of the others that have an {@link AppendLog}
   */
  static List<Location> refuseAbove(Location path, String name, Set<Location> checked)
      throws IOException {
    Location real = path.real();
    refuseNamed(real, name);
    List<Location> logged = refuseFrom(real.parent(), name, checked);
    refuseIfUncommitted(path, name);
    return logged;
  }

  private static List<Location> refuseFrom(
      @Nullable Location start, String name, Set<Location> checked) throws IOException {
    if (start == null) {
      return List.of();
    }
    List<Location> folders =
        Stream.iterate(start, Objects::nonNull, Location::parent).filter(checked::add).toList();
    Map<Location, Set<String>> found =
        Requests.all(start.io(), folders, folder -> subfoldersAmong(folder, TELLING));
    List<Location> logged = new ArrayList<>();
    for (Location folder : folders) {
      Set<String> subfolders = requireNonNull(found.get(folder));
      refuseMarked(folder, name, subfolders::contains);
      refuseNamed(folder, name);
      if (subfolders.contains(Names.APPEND_LOG)) {
        logged.add(folder);
      }
    }
    return logged;
  }

  /** An object store answers for all names at once, unless the folder is large or closed. */
  private static Set<String> subfoldersAmong(Location folder, List<String> names)
      throws IOException {
    Optional<Set<String>> all =
        folder.io() instanceof ObjectStore store ? store.fewSubfolders(folder) : Optional.empty();
    if (all.isPresent()) {
      return all.get();
    }
    Map<String, Boolean> found =
        Requests.all(folder.io(), names, child -> folder.resolve(child).isFolder());
    found.values().removeIf(isThere -> !isThere);
    return found.keySet();
  }

  private static void refuseIfUncommitted(Location path, String name) throws IOException {
    Location parent = path.parent();
    if (parent != null && TRANSACTION.matcher(path.name()).find()) {
      refuseUncommitted(parent, name, parent.children().keySet());
    }
  }

  /** Refuses a folder that has these entries. */
  static void refuse(Location folder, String name, Set<String> entries) throws IOException {
    refuseMarked(folder, name, entries::contains);
    for (String entry : entries) {
      refuseNamed(entry, () -> folder.resolve(entry), name);
    }
    refuseUncommitted(folder, name, entries);
  }

  /** Whether a folder that has these entries is such a table. */
  public static boolean isTable(Location folder, Set<String> entries) throws IOException {
    return markerIn(folder, entries::contains) != null;
  }

  /** Refuses a file or a folder whose own name says whose it is. */
  static void refuseNamed(Location path, String name) {
    refuseNamed(path.name(), () -> path, name);
  }

  private static void refuseNamed(String entry, Supplier<Location> path, String name) {
    if (entry.startsWith("d") && DUCKLAKE.matcher(entry).matches()) {
      throw refusal(name, "a DuckLake table", path.get());
    } else if ((entry.startsWith("b") || entry.startsWith("d"))
        && HIVE_ACID.matcher(entry).matches()) {
      throw refusal(name, "a transactional Hive table", path.get());
    }
  }

  /**
   * Refuses to change a table whose files another system lists too, as after a conversion or a
   * translation of the metadata. Either one's clean-up would then delete files that the other
   * needs.
   *
   * @param own the subfolder that holds the table's own log
   */
  public static void refuseShared(Location folder, String name, String own) throws IOException {
    Set<String> subfolders = subfoldersAmong(folder, TELLING);
    Marker other = markerIn(folder, child -> !child.equals(own) && subfolders.contains(child));
    if (other != null) {
      throw new BadInputException(
          name
              + " is also "
              + other.what()
              + " (see "
              + other.folder()
              + "), which would not learn of new files and may need the old ones; compact it with the system that writes it, or remove that folder if nothing uses it");
    }
  }

  private static void refuseMarked(Location folder, String name, Predicate<String> holds)
      throws IOException {
    Marker marker = markerIn(folder, holds);
    if (marker != null) {
      throw refusal(name, marker.what(), marker.folder());
    }
  }

  private static @Nullable Marker markerIn(Location folder, Predicate<String> holds)
      throws IOException {
    for (Map.Entry<String, String> marker : MARKERS.entrySet()) {
      if (holds.test(marker.getKey())) {
        return new Marker(marker.getValue(), folder.resolve(marker.getKey()));
      }
    }
    if (holds.test("metadata") && hasAny(folder.resolve("metadata"), ".*\\.metadata\\.json.*")) {
      return new Marker("an Iceberg table", folder.resolve("metadata"));
    } else if (holds.test("schema") && hasAny(folder.resolve("schema"), "schema-.{1,3}")) {
      return new Marker("a Paimon table", folder.resolve("schema"));
    } else if (holds.test("_versions") && hasAny(folder.resolve("_versions"), ".*\\.manifest")) {
      return new Marker("a Lance table", folder.resolve("_versions"));
    }
    return null;
  }

  private static boolean hasAny(Location folder, String pattern) throws IOException {
    try {
      return folder.isFolder()
          && folder.children().keySet().stream().anyMatch(name -> name.matches(pattern));
    } catch (AccessDeniedException e) {
      return false;
    }
  }

  /**
   * Databricks hides the files of a write that has not committed, and those that one has replaced.
   */
  private static void refuseUncommitted(Location folder, String name, Set<String> entries)
      throws IOException {
    Map<String, String> commits = new HashMap<>();
    for (String entry : entries) {
      if (entry.startsWith("_started_")
          && !entries.contains(entry.replace("_started_", "_committed_"))) {
        throw refusal(name, "a Databricks write that has not committed", folder.resolve(entry));
      } else if (entry.startsWith("_committed_")) {
        commits.put(entry, folder.resolve(entry).readText());
      }
    }
    Map<String, Set<String>> listed = new HashMap<>();
    commits.forEach(
        (commit, text) -> {
          listed.put(commit, Set.copyOf(Arrays.asList(text.split("\"", -1))));
          Matcher removed = REMOVED.matcher(text);
          if (removed.find()
              && Stream.of(removed.group(1).split("\"", -1)).anyMatch(entries::contains)) {
            throw refusal(
                name, "a Databricks table that has not been vacuumed", folder.resolve(commit));
          }
        });
    for (String entry : commits.isEmpty() ? Set.<String>of() : entries) {
      Matcher id = TRANSACTION.matcher(entry);
      String commit = id.find() && !Names.isHidden(entry) ? "_committed_" + id.group(1) : "";
      if (listed.containsKey(commit) && !listed.get(commit).contains(entry)) {
        throw refusal(
            name, "a Databricks table that has not been vacuumed", folder.resolve(commit));
      }
    }
  }

  private static BadInputException refusal(String name, String what, Location marker) {
    return new BadInputException(
        name
            + " belongs to "
            + what
            + " (see "
            + marker
            + "), whose log says which of its files count;"
            + (what.contains("Delta Lake") || what.contains("Iceberg")
                ? " write nothing into its folder, and to read it, name that as the only input"
                : " read and compact it with that system's own tools"));
  }
}
