package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a batch of swaps will do, written down before it starts, so that any later release can
 * finish it. After the first line, {@code divvy-swap 3}, each swap has these:
 *
 * <pre>
 * folder  PATH             relative to the folder that holds the workspace
 * inodes  REAL STAND-IN    of the folder and of its {@link StandInFolder}, if it has one
 * remove  PATH SIZE TIME   relative to the folder; the time in nanoseconds since the epoch
 * add     PATH ID          the name of the staged file that becomes PATH
 * </pre>
 *
 * <p>Fields are separated by one space, and paths are percent-encoded UTF-8. Versions 1 and 2 hold
 * one swap, without and with a stand-in.
 */
record Journal(int version, List<Entry> entries) {
  private static final int VERSION = 3;
  private static final Pattern LINE =
      Pattern.compile(
          "folder \\S+|inodes -?\\d{1,19} -?\\d{1,19}|remove \\S+ \\d+ -?\\d+|add \\S+ \\S+");

  /** The version, and the first letter of each further line. */
  private static final Pattern OUTLINE =
      Pattern.compile("divvy-swap (1 f[ra]*|2 fi[ra]*|3 (?!.*[^f]i)f[fira]*)");

  /** One swap. */
  record Entry(
      String folder, @Nullable Inodes inodes, List<Removal> removals, List<Addition> additions) {
    Entry with(Inodes exchanged) {
      return new Entry(folder, exchanged, removals, additions);
    }

    /** The paths that are removed or added. */
    Set<String> paths() {
      return Stream.concat(
              removals.stream().map(Removal::path), additions.stream().map(Addition::path))
          .collect(Collectors.toSet());
    }
  }

  record Removal(String path, long size, long modified) {
    /** Whether a file is still the one that was read. */
    boolean describes(Location file) throws IOException {
      if (!file.isTaken()) {
        return false;
      }
      FileStatus now = file.io().entryStatus(file);
      return now.size() == size && now.modified() == modified;
    }
  }

  record Addition(String path, String stagedId) {}

  record Inodes(long real, long standIn) {}

  Journal(List<Entry> entries) {
    this(VERSION, entries);
  }

  /** The name of a swap's {@link Workspace.Slot}. The only swap of an older version has none. */
  String slotOf(int entry) {
    return version < VERSION ? "" : Integer.toString(entry);
  }

  byte[] toBytes() {
    StringBuilder text = new StringBuilder("divvy-swap " + version + "\n");
    for (Entry entry : entries) {
      text.append("folder " + Names.escape(entry.folder()) + "\n");
      Inodes inodes = entry.inodes();
      if (inodes != null) {
        text.append("inodes " + inodes.real() + " " + inodes.standIn() + "\n");
      }
      for (Removal old : entry.removals()) {
        text.append(
            "remove " + Names.escape(old.path()) + " " + old.size() + " " + old.modified() + "\n");
      }
      for (Addition added : entry.additions()) {
        text.append("add " + Names.escape(added.path()) + " " + added.stagedId() + "\n");
      }
    }
    return text.toString().getBytes(UTF_8);
  }

  static Journal read(Location file) throws IOException {
    List<String> lines = file.readText().lines().toList();
    String head = lines.isEmpty() ? "" : lines.get(0);
    StringBuilder outline = new StringBuilder(head + " ");
    lines.stream()
        .skip(1)
        .forEach(line -> outline.append(LINE.matcher(line).matches() ? line.charAt(0) : '?'));
    if (!OUTLINE.matcher(outline).matches()) {
      throw new BadInputException(
          file
              + " is not a journal that this release knows; finish its swap with the release that began it");
    }
    List<Entry> entries = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split(" ", -1);
      String path = Names.unescape(fields[1]);
      int last = entries.size() - 1;
      switch (fields[0]) {
        case "folder" -> entries.add(new Entry(path, null, new ArrayList<>(), new ArrayList<>()));
        case "inodes" -> {
          Inodes inodes = new Inodes(Long.parseLong(fields[1]), Long.parseLong(fields[2]));
          entries.set(last, entries.get(last).with(inodes));
        }
        case "remove" ->
            entries
                .get(last)
                .removals()
                .add(new Removal(path, Long.parseLong(fields[2]), Long.parseLong(fields[3])));
        default -> entries.get(last).additions().add(new Addition(path, fields[2]));
      }
    }
    return new Journal(Integer.parseInt(head.substring(head.indexOf(' ') + 1)), entries);
  }
}
