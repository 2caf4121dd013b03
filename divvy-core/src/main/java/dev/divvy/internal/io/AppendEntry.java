package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One entry of an {@link AppendLog}. After the first line, {@code divvy-append 1} or {@code 2}, it
 * has these:
 *
 * <pre>
 * record    NAME            a file in the log's folder that says what has been loaded
 * before    NAME            the same, should this change be undone
 * add       PATH ID         a staged file that is to become PATH
 * write     PATH CONTENT    a small file that describes the dataset
 * drop      PATH ID         a file of a change that was undone
 * remove    PATH SIZE TIME  an old file that is to be deleted, unless it has changed
 * placed    PATH            a new file that has taken the place of those
 * replaced  NUMBER          the latest entry that changed which files a reader passes over
 * done      ID              a recent change that can no longer be undone
 * end
 * </pre>
 *
 * <p>Fields are separated by one space, and are percent-encoded UTF-8. Paths are relative to the
 * dataset. The last four kinds need version 2, and only an object store has them.
 */
record AppendEntry(
    long number,
    List<String> record,
    List<String> before,
    Map<String, String> added,
    Map<String, String> written,
    Map<String, String> dropped,
    List<Journal.Removal> removed,
    List<String> placed,
    History history) {
  /** What a dataset without a log has. */
  static final AppendEntry NONE = settled(0, List.of(), Map.of(), new History(0, List.of()));

  private static final String HEAD = "divvy-append ";
  private static final String END = "end";
  private static final Pattern LINE =
      Pattern.compile(
          "(record|before|done) [\\w.-]+|(add|write|drop) \\S+ \\S*|placed \\S+"
              + "|remove \\S+ \\d{1,18} -?\\d{1,19}|replaced \\d{1,18}");

  /**
   * What each entry hands on to the next, since older ones are deleted.
   *
   * @param done the latest last. It tells a run that has been overtaken whether its change was
   *     made, even if its files have been replaced since.
   */
  record History(long replaced, List<String> done) {
    private static final int REMEMBERED = 50;

    History replacedAt(long number) {
      return new History(number, done);
    }

    History with(String id) {
      return new History(
          replaced,
          Stream.concat(done.stream(), Stream.of(id))
              .skip(Math.max(0, done.size() + 1 - REMEMBERED))
              .toList());
    }
  }

  private static AppendEntry settled(
      long number, List<String> record, Map<String, String> dropped, History history) {
    return new AppendEntry(
        number, record, List.of(), Map.of(), Map.of(), dropped, List.of(), List.of(), history);
  }

  /** The entry that begins a change after this one. One that adds no file cannot be undone. */
  AppendEntry begin(
      List<String> newRecord,
      Map<String, String> idsByPath,
      Map<String, String> markers,
      List<Journal.Removal> old) {
    AppendEntry intent =
        new AppendEntry(
            number + 1,
            newRecord,
            record,
            idsByPath,
            markers,
            Map.of(),
            old,
            List.of(),
            old.isEmpty() ? history : history.replacedAt(number + 1));
    return idsByPath.isEmpty() ? intent.committedAs(number + 1) : intent;
  }

  boolean isUnfinished() {
    return !added.isEmpty() || !removed.isEmpty() || !written.isEmpty();
  }

  /** Whether it replaces files, and the old ones still count. */
  boolean isTentative() {
    return !added.isEmpty() && !removed.isEmpty();
  }

  /** What {@link History#done} knows the change by that this entry begins. */
  String id() {
    Stream<String> paths =
        added.isEmpty()
            ? removed.stream().map(old -> old.path() + old.modified())
            : added.keySet().stream();
    return UUID.nameUUIDFromBytes(Names.toBytes(paths.sorted().collect(Collectors.joining("\n"))))
        .toString();
  }

  /** The entry that follows a tentative one when the new files count instead. */
  AppendEntry committed() {
    return committedAs(number + 1);
  }

  private AppendEntry committedAs(long next) {
    return new AppendEntry(
        next,
        record,
        List.of(),
        Map.of(),
        written,
        Map.of(),
        removed,
        List.copyOf(added.keySet()),
        history.replacedAt(next).with(id()));
  }

  /**
   * The entry that follows this one when nothing is left to do.
   *
   * @param hasRivals whether other runs can go on before this one has learned the outcome
   */
  AppendEntry finished(boolean hasRivals) {
    return settled(
        number + 1, record, Map.of(), hasRivals && !added.isEmpty() ? history.with(id()) : history);
  }

  /** The entry that follows it when the new files cannot stay. */
  AppendEntry undone() {
    return settled(
        number + 1, before, added, removed.isEmpty() ? history : history.replacedAt(number + 1));
  }

  byte[] toBytes() {
    StringBuilder text = new StringBuilder(HEAD + (history.equals(NONE.history) ? "1\n" : "2\n"));
    record.forEach(name -> text.append("record " + name + "\n"));
    before.forEach(name -> text.append("before " + name + "\n"));
    print("add", added, text);
    print("write", written, text);
    print("drop", dropped, text);
    for (Journal.Removal old : removed) {
      text.append("remove " + Names.escape(old.path()) + " " + old.size() + " " + old.modified());
      text.append('\n');
    }
    placed.forEach(path -> text.append("placed " + Names.escape(path) + "\n"));
    if (history.replaced() > 0) {
      text.append("replaced " + history.replaced() + "\n");
    }
    history.done().forEach(id -> text.append("done " + id + "\n"));
    return text.append(END + "\n").toString().getBytes(UTF_8);
  }

  private static void print(String word, Map<String, String> byPath, StringBuilder text) {
    byPath.forEach(
        (path, value) ->
            text.append(word + " " + Names.escape(path) + " " + Names.escape(value) + "\n"));
  }

  static AppendEntry read(Location file) throws IOException {
    List<String> lines = file.readText().lines().toList();
    if (lines.size() < 2
        || !lines.get(0).matches(HEAD + "[12]")
        || lines.indexOf(END) != lines.size() - 1) {
      throw unknown(file);
    }
    List<String> record = new ArrayList<>();
    List<String> before = new ArrayList<>();
    Map<String, String> added = new LinkedHashMap<>();
    Map<String, String> written = new LinkedHashMap<>();
    Map<String, String> dropped = new LinkedHashMap<>();
    List<Journal.Removal> removed = new ArrayList<>();
    List<String> placed = new ArrayList<>();
    List<String> done = new ArrayList<>();
    long replaced = 0;
    try {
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
          case "record" -> record.add(path);
          case "before" -> before.add(path);
          case "add" -> added.put(path, Names.unescape(fields[2]));
          case "write" -> written.put(path, Names.unescape(fields[2]));
          case "drop" -> dropped.put(path, Names.unescape(fields[2]));
          case "remove" ->
              removed.add(
                  new Journal.Removal(path, Long.parseLong(fields[2]), Long.parseLong(fields[3])));
          case "placed" -> placed.add(path);
          case "replaced" -> replaced = Long.parseLong(fields[1]);
          default -> done.add(path);
        }
      }
    } catch (IllegalArgumentException e) {
      throw unknown(file);
    }
    return new AppendEntry(
        Long.parseLong(file.name()),
        record,
        before,
        added,
        written,
        dropped,
        removed,
        placed,
        new History(replaced, done));
  }

  private static BadInputException unknown(Location file) {
    return new BadInputException(
        file + " is damaged, or from a later release; upgrade, or restore it from a copy");
  }
}
