package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A scratch folder. Contents are strings of one character a byte, so that any bytes can be shown.
 */
record Folder(Path root) {
  String path(String name) {
    return root + "/" + name;
  }

  /** Writes a file with its folders, and returns its path. */
  String write(String name, String bytes) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, bytes, ISO_8859_1).toString();
  }

  /** Writes {@code in/1.csv} and so on, and returns the path of their folder. */
  String writeParts(List<String> parts) throws IOException {
    for (int i = 0; i < parts.size(); i++) {
      write("in/" + (i + 1) + ".csv", parts.get(i));
    }
    return path("in");
  }

  String text(String name) throws IOException {
    return Files.readString(root.resolve(name), ISO_8859_1);
  }

  /** The data files below a folder, by their paths in it. */
  SortedMap<String, String> data(String name) throws IOException {
    SortedMap<String, String> files = new TreeMap<>();
    Path top = root.resolve(name);
    try (Stream<Path> paths = Files.walk(top)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        if (!file.getFileName().toString().startsWith("_")) {
          // A URI spells a name alike under every locale.
          files.put(
              top.toUri().relativize(file.toUri()).getPath(), Files.readString(file, ISO_8859_1));
        }
      }
    }
    return files;
  }

  /** Every file below the root, hidden or not, with what it holds. */
  Map<String, String> files() throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(root.relativize(file).toString(), Files.readString(file, ISO_8859_1));
      }
    }
    return files;
  }

  /** What the files of a write hold, in order. */
  static List<String> read(WriteResult result) throws IOException {
    List<String> parts = new ArrayList<>();
    for (FileSet.Entry file : result.output().files()) {
      parts.add(Files.readString(Path.of(file.path()), ISO_8859_1));
    }
    return parts;
  }
}
