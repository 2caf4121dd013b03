package dev.divvy.cli;

import dev.divvy.internal.layout.Forecast;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.layout.Strategy;
import dev.divvy.table.FileSet;
import dev.divvy.table.WriteResult;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The three verbs side by side, on the user's files.
 *
 * @param folder the largest partition folder, which then stands for all; or empty
 */
record Forecasts(String folder, List<Forecast> ofEachVerb) {
  static final Forecasts NONE = new Forecasts("", List.of());

  /** With one file to make, every verb does the same, so a small input is tried with a few. */
  private static final int MIN_FILES = 4;

  /** Without a count, tries as many files as the default size would make. */
  static Forecasts of(FileSet input, @Nullable Integer count) {
    return largestFolder(input)
        .map(
            folder -> {
              FileSet files = folder.getValue();
              long bySize = Verbs.countFor(files.bytes().orElse(0));
              long wanted =
                  count != null ? count : Math.min(files.rows(), Math.max(MIN_FILES, bySize));
              return new Forecasts(
                  folder.getKey(),
                  Forecast.ofEachVerb(files.rowsOfEach(), Layout.checkCount(wanted)));
            })
        .orElse(NONE);
  }

  /** What a rebalance has planned, beside what the other two would make of as many files. */
  static Forecasts beside(WriteResult planned) {
    Map.Entry<String, FileSet> folder = largestFolder(planned.input().files()).orElse(null);
    if (folder == null || planned.strategy() == Strategy.SHUFFLE) {
      return NONE;
    }
    Map<String, FileSet> written = planned.output().byKeyFolder();
    FileSet input = written.size() == 1 ? planned.input().files() : folder.getValue();
    return written.entrySet().stream()
        .filter(
            made -> written.size() == 1 || keysOf(made.getKey()).equals(keysOf(folder.getKey())))
        .findFirst()
        .map(
            made ->
                new Forecasts(
                    written.size() == 1 ? "" : folder.getKey(),
                    Forecast.beside(
                        input.rowsOfEach(), made.getValue().rowsOfEach(), planned.shuffledRows())))
        .orElse(NONE);
  }

  private static Optional<Map.Entry<String, FileSet>> largestFolder(FileSet input) {
    return input.byKeyFolder().entrySet().stream()
        .max(Comparator.comparingLong(folder -> folder.getValue().rows()))
        .filter(folder -> folder.getValue().rows() > 0);
  }

  private static String keysOf(String folder) {
    return folder.replaceFirst("(?s)^.*?((?:[^/=]+=[^/]*/)+)$", "$1");
  }
}
