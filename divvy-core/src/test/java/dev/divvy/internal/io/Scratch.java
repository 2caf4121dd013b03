package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A folder in which outputs are committed. Files are given as their texts by their paths. */
record Scratch(Path root) {
  static final Map<String, String> UNMERGED = Map.of("a.csv", "1", "b.csv", "2");
  static final Map<String, String> MERGED = Map.of("c.csv", "12");

  Path path(String name) {
    return root.resolve(name);
  }

  void write(Map<String, String> files) throws IOException {
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.createDirectories(path(file.getKey()).getParent());
      Files.writeString(path(file.getKey()), file.getValue());
    }
  }

  /** Every file, hidden or not. */
  SortedMap<String, String> files() throws IOException {
    SortedMap<String, String> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(root.relativize(file).toString(), Files.readString(file));
      }
    }
    return files;
  }

  Staging open(String name, Disk disk) {
    return Staging.open(path(name).toString(), disk);
  }

  /** Does all that a run does before it has anything to write. */
  void recover(String name, Disk disk) {
    open(name, disk).close();
  }

  /** Exchanges files of a folder that is, or lies below, the staging's output. */
  void swap(Staging staging, String folder, List<String> old, Map<String, String> fresh) {
    FolderChange change = change(staging, folder, old, fresh);
    staging.commitSwap(change.folder(), change.old(), change.idsByPath());
  }

  /** Lists the old files, and stages the new ones. */
  FolderChange change(Staging staging, String folder, List<String> old, Map<String, String> fresh) {
    List<InputFile> listed =
        old.stream()
            .map(name -> Listing.of(List.of(path(folder) + "/" + name)).files().get(0))
            .toList();
    return new FolderChange(Location.of(path(folder)), listed, stage(staging, fresh));
  }

  /** Joins {@code a.csv} and {@code b.csv} in each folder. Returns why some were left undone. */
  Map<String, RuntimeException> merge(Disk disk, List<String> folders) {
    try (Staging staging = open("out", disk)) {
      List<FolderChange> changes =
          folders.stream()
              .map(folder -> change(staging, folder, List.of("a.csv", "b.csv"), MERGED))
              .toList();
      Map<String, RuntimeException> undone = new TreeMap<>();
      staging
          .commitSwaps(changes)
          .forEach((change, why) -> undone.put(change.folder().below(Location.of(root)), why));
      return undone;
    }
  }

  /** Fills folders for {@link #merge}. */
  void writeUnmerged(List<String> folders) throws IOException {
    for (String folder : folders) {
      new Scratch(path(folder)).write(UNMERGED);
    }
  }

  /** The files that are directly in a folder, by name. */
  Map<String, String> filesIn(String folder) throws IOException {
    Map<String, String> files = new Scratch(path(folder)).files();
    files.keySet().removeIf(name -> name.contains("/"));
    return files;
  }

  static Map<String, String> stage(Staging staging, Map<String, String> files) {
    Map<String, String> ids = new TreeMap<>();
    new TreeMap<>(files).forEach((path, text) -> ids.put(path, stage(staging, text)));
    return ids;
  }

  static String stage(Staging staging, String text) {
    try (StagedFile file = staging.area().newFile(null)) {
      file.append(ByteBuffer.wrap(text.getBytes(UTF_8)));
      return file.id();
    }
  }
}
