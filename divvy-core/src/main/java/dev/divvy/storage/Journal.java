package dev.divvy.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a swap will do, written down before it starts, so that any later release can finish it.
 *
 * <pre>
 * divvy-swap 1
 * folder  PATH             relative to the folder that holds the workspace
 * remove  PATH SIZE TIME   relative to the folder; the time in nanoseconds since the epoch
 * add     PATH ID          the name of the staged file that becomes PATH
 * </pre>
 *
 * <p>Fields are separated by one space, and paths are percent-encoded UTF-8.
 */
record Journal(String folder, List<Removal> removals, List<Addition> additions) {
  private static final String VERSION = "divvy-swap 1";
  private static final Pattern CHANGE = Pattern.compile("remove \\S+ \\d+ -?\\d+|add \\S+ \\S+");

  record Removal(String path, long size, long modified) {}

  record Addition(String path, String stagedId) {}

  byte[] toBytes() {
    StringBuilder text = new StringBuilder(VERSION + "\nfolder " + Names.escape(folder) + "\n");
    for (Removal old : removals) {
      text.append(
          "remove " + Names.escape(old.path()) + " " + old.size() + " " + old.modified() + "\n");
    }
    for (Addition added : additions) {
      text.append("add " + Names.escape(added.path()) + " " + added.stagedId() + "\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  static Journal read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    if (lines.size() < 2
        || !lines.get(0).equals(VERSION)
        || !lines.get(1).matches("folder \\S+")
        || !lines.stream().skip(2).allMatch(CHANGE.asMatchPredicate())) {
      throw new BadInputException(
          file
              + " is not a journal that this release knows; finish its swap with the release that began it");
    }
    List<Removal> removals = new ArrayList<>();
    List<Addition> additions = new ArrayList<>();
    for (String line : lines.subList(2, lines.size())) {
      String[] fields = line.split(" ", -1);
      String path = URLDecoder.decode(fields[1], UTF_8);
      if (fields[0].equals("remove")) {
        removals.add(new Removal(path, Long.parseLong(fields[2]), Long.parseLong(fields[3])));
      } else {
        additions.add(new Addition(path, fields[2]));
      }
    }
    return new Journal(
        URLDecoder.decode(lines.get(1).split(" ", -1)[1], UTF_8), removals, additions);
  }
}
