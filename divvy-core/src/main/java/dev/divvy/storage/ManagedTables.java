package dev.divvy.storage;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Recognises folders whose rows are defined by a log, and not by the files that lie in them. */
final class ManagedTables {
  private static final Map<String, String> MARKERS =
      Map.of(
          "_delta_log", "a Delta Lake table",
          ".hoodie", "a Hudi table",
          "_spark_metadata", "the output of a Spark stream");

  private ManagedTables() {}

  /** Refuses a path that is, or lies inside, such a folder. It need not exist. */
  static void refuseAround(Path path, String name, List<Path> checked) throws IOException {
    if (!checked.isEmpty()
        && Objects.equals(checked.get(checked.size() - 1).getParent(), path.getParent())
        && !Files.isSymbolicLink(path)
        && !Files.isSymbolicLink(checked.get(checked.size() - 1))) {
      return;
    }
    for (Path folder = Workspace.realPath(path); folder != null; folder = folder.getParent()) {
      Path candidate = folder;
      refuse(folder, name, child -> Files.isDirectory(candidate.resolve(child)));
    }
  }

  static void refuse(Path folder, String name, Predicate<String> holds) throws IOException {
    for (Map.Entry<String, String> marker : MARKERS.entrySet()) {
      if (holds.test(marker.getKey())) {
        throw refusal(name, marker.getValue(), folder.resolve(marker.getKey()));
      }
    }
    Path metadata = folder.resolve("metadata");
    if (holds.test("metadata") && Files.isDirectory(metadata) && Files.isReadable(metadata)) {
      try (DirectoryStream<Path> found = Files.newDirectoryStream(metadata, "*.metadata.json*")) {
        if (found.iterator().hasNext()) {
          throw refusal(name, "an Iceberg table", metadata);
        }
      }
    }
  }

  private static BadInputException refusal(String name, String what, Path marker) {
    return new BadInputException(
        name
            + " belongs to "
            + what
            + " (see "
            + marker
            + "), whose files alone are not its rows;"
            + " read and compact it with that system's own tools");
  }
}
