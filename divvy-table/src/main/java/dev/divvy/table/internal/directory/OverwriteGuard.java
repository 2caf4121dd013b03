package dev.divvy.table.internal.directory;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.text.FirstLines;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.JsonValues;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Tells the data files that {@code --overwrite} may replace from anything else. The suffix says it,
 * but for {@code .json}, which settings and other documents have too.
 */
final class OverwriteGuard {

  private static final Pattern PART = Pattern.compile("part-\\d.*");

  private OverwriteGuard() {}

  /** For a file in the output's folder, where a lone object is a record only under a key. */
  static boolean isFound(InputFile file) {
    return isPart(file) || isData(file, !file.folders().isEmpty());
  }

  /** Whether a file has the name that Divvy and Spark give by default. */
  static boolean isPart(InputFile file) {
    return PART.matcher(file.fileName()).matches() && Suffix.of(file.name()).isPresent();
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
    List<String> lines = FirstLines.of(file, 2);
    if (lines.isEmpty()) {
      return true;
    }
    Object first = JsonValues.parse(lines.get(0));
    return lines.size() > 1
        ? first != null
        : oneIsEnough
            && first instanceof Map<?, ?>
            && !FileKinds.isNamedLikeDocument(file)
            && FirstLines.record(file).matches("(?s).*[\r\n]");
  }
}
