package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.value.JsonValues;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks at the top of a text file that may be compressed, to tell what it holds. */
public final class FirstLines {
  private static final int FIRST_LOOK = 16 << 10;

  private FirstLines() {}

  private static TextFile open(InputFile file) {
    return TextFile.open(file, UTF_8, false);
  }

  /** The first lines that are not blank. Only the last may be cut short. */
  public static List<String> of(InputFile file, int count) {
    try (TextFile text = open(file)) {
      for (int size = FIRST_LOOK; ; size *= 4) {
        List<String> lines =
            new String(text.head(size), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .limit(count + 1L)
                .toList();
        if (lines.size() > Math.min(count, 1) || text.headIsAll() || size > Syntax.MAX_LOOK_BYTES) {
          return lines.subList(0, Math.min(count, lines.size()));
        }
      }
    }
  }

  /** The text, as far as it is looked at. */
  public static String record(InputFile file) {
    try (TextFile text = TextFile.open(file, UTF_8, true)) {
      return new String(text.head(Syntax.MAX_LOOK_BYTES), UTF_8);
    }
  }

  /** The keys of the first line, if that is a whole JSON object. */
  public static Set<?> keys(InputFile file) {
    List<String> lines = of(file, 1);
    return !lines.isEmpty() && JsonValues.parse(lines.get(0)) instanceof Map<?, ?> members
        ? members.keySet()
        : Set.of();
  }
}
