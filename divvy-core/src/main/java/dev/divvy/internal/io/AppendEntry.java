package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * One entry of an {@link AppendLog}. After the first line, {@code divvy-append 1}, it has these:
 *
 * <pre>
 * record  NAME           a file in the log's folder that says what has been loaded
 * before  NAME           the same, should this append be undone
 * add     PATH ID        a staged file that is to become PATH
 * write   PATH CONTENT   a small file that describes the dataset
 * drop    PATH ID        a file of an append that was undone
 * end
 * </pre>
 *
 * <p>Fields are separated by one space, and are percent-encoded UTF-8. Paths are relative to the
 * dataset. An entry that has {@code add} lines is unfinished.
 */
record AppendEntry(
    long number,
    List<String> record,
    List<String> before,
    Map<String, String> added,
    Map<String, String> written,
    Map<String, String> dropped) {
  /** What a dataset without a log has. */
  static final AppendEntry NONE = settled(0, List.of(), Map.of());

  private static final String HEAD = "divvy-append 1";
  private static final String END = "end";
  private static final Pattern LINE =
      Pattern.compile("(record|before) [\\w.-]+|(add|write|drop) \\S+ \\S*");

  private static AppendEntry settled(
      long number, List<String> record, Map<String, String> dropped) {
    return new AppendEntry(number, record, List.of(), Map.of(), Map.of(), dropped);
  }

  boolean isUnfinished() {
    return !added.isEmpty();
  }

  /** The entry that follows this one when all its files are in place. */
  AppendEntry finished() {
    return settled(number + 1, record, Map.of());
  }

  /** The entry that follows it when they cannot be. */
  AppendEntry undone() {
    return settled(number + 1, before, added);
  }

  byte[] toBytes() {
    StringBuilder text = new StringBuilder(HEAD + "\n");
    record.forEach(name -> text.append("record " + name + "\n"));
    before.forEach(name -> text.append("before " + name + "\n"));
    print("add", added, text);
    print("write", written, text);
    print("drop", dropped, text);
    return text.append(END + "\n").toString().getBytes(UTF_8);
  }

  private static void print(String word, Map<String, String> byPath, StringBuilder text) {
    byPath.forEach(
        (path, value) ->
            text.append(word + " " + Names.escape(path) + " " + Names.escape(value) + "\n"));
  }

  static AppendEntry read(Location file) throws IOException {
    List<String> lines = file.readText().lines().toList();
    if (lines.indexOf(HEAD) != 0 || lines.indexOf(END) != lines.size() - 1) {
      throw unknown(file);
    }
    AppendEntry entry =
        new AppendEntry(
            Long.parseLong(file.name()),
            new ArrayList<>(),
            new ArrayList<>(),
            new LinkedHashMap<>(),
            new LinkedHashMap<>(),
            new LinkedHashMap<>());
    for (String line : lines.subList(1, lines.size() - 1)) {
      String[] fields = line.split(" ", -1);
      if (!LINE.matcher(line).matches()) {
        throw unknown(file);
      }
      String path = Names.unescape(fields[1]);
      if (("/" + path + "/").contains("/../")) {
        throw unknown(file);
      }
      switch (fields[0]) {
        case "record" -> entry.record.add(path);
        case "before" -> entry.before.add(path);
        case "add" -> entry.added.put(path, Names.unescape(fields[2]));
        case "write" -> entry.written.put(path, Names.unescape(fields[2]));
        default -> entry.dropped.put(path, Names.unescape(fields[2]));
      }
    }
    return entry;
  }

  private static BadInputException unknown(Location file) {
    return new BadInputException(
        file + " is damaged, or from a later release; upgrade, or restore it from a copy");
  }
}
