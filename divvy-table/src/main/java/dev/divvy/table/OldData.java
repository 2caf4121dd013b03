package dev.divvy.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.storage.InputFile;
import dev.divvy.table.format.JsonValues;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.text.Syntax;
import dev.divvy.table.text.TextFile;
import dev.divvy.table.text.TextFiles;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Tells the data files that {@code --overwrite} may replace from anything else. The suffix says it,
 * but for {@code .json}, which settings and other documents have too.
 */
final class OldData {
  private static final int FIRST_LOOK = 64 << 10;
  private static final Pattern PART = Pattern.compile("part-\\d.*");

  private OldData() {}

  /** For a file in the output's folder, where a lone object is a record only under a key. */
  static boolean isFound(InputFile file) {
    return (PART.matcher(file.fileName()).matches() && Suffix.of(file.name()).isPresent())
        || isData(file, !file.folders().isEmpty());
  }

  /** For a file that the user named, which may be the one record of an earlier run. */
  static boolean isNamed(InputFile file) {
    return file.size() == 0 || isData(file, true);
  }

  private static boolean isData(InputFile file, boolean mayHaveOneRecord) {
    return Suffix.of(file.name())
        .filter(suffix -> !suffix.data().equals(".json") || holdsRecords(file, mayHaveOneRecord))
        .isPresent();
  }

  private static boolean holdsRecords(InputFile file, boolean oneIsEnough) {
    String top = topOf(file);
    List<String> lines = firstLines(top);
    if (lines.isEmpty()) {
      return true;
    }
    Object first = JsonValues.parse(lines.get(0));
    return lines.size() > 1
        ? first != null
        : oneIsEnough && first instanceof Map<?, ?> && (top.endsWith("\n") || top.endsWith("\r"));
  }

  /** Enough text to hold the first line and the start of another, if it is a record at all. */
  private static String topOf(InputFile file) {
    try (TextFile text = new TextFiles(List.of(file), UTF_8, true, null).open(0)) {
      for (int size = FIRST_LOOK; ; size *= 2) {
        String top = new String(text.head(size), UTF_8);
        if (text.headIsAll() || size > Syntax.MAX_RECORD_BYTES || firstLines(top).size() > 1) {
          return top;
        }
      }
    }
  }

  private static List<String> firstLines(String text) {
    return text.lines().filter(line -> !line.isBlank()).limit(2).toList();
  }
}
