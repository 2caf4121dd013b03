package dev.divvy.table.internal.scan;

import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Tells of the names that an input lacks, since each may be a slip. */
final class AbsentColumns {
  private static final int MAX_NAMED = 10;

  private AbsentColumns() {}

  /** Takes the declared names that no file has, and all columns that the table has. */
  static Finding added(List<String> absent, List<Column> all) {
    return new Finding(
        Finding.Kind.ABSENT_COLUMNS,
        "not in the input, and added as null: " + listed(absent, TargetSchema.pathsOf(all)));
  }

  /** The same for the names that were to be dropped. */
  static Finding notDropped(List<String> absent, List<Column> all) {
    return new Finding(
        Finding.Kind.NOTHING_TO_DROP,
        "not in these files, and so not dropped: " + listed(absent, ColumnNames.of(all)));
  }

  /** The names that are near another come first, so that none of them is cut off. */
  private static String listed(List<String> absent, List<String> all) {
    List<String> others = ColumnNames.without(all, absent);
    return absent.stream()
            .map(
                name ->
                    "'"
                        + name
                        + "'"
                        + nearest(name, others)
                            .map(near -> " (did you mean '" + near + "'?)")
                            .orElse(""))
            .sorted(Comparator.comparing(text -> !text.endsWith(")")))
            .limit(MAX_NAMED)
            .collect(Collectors.joining(", "))
        + (absent.size() > MAX_NAMED ? " and " + (absent.size() - MAX_NAMED) + " more" : "");
  }

  private static Optional<String> nearest(String name, List<String> others) {
    String folded = ColumnNames.fold(name);
    int most = folded.length() - folded.lastIndexOf('.') <= 6 ? 1 : 2;
    ToIntFunction<String> edits = other -> edits(folded, ColumnNames.fold(other));
    return others.stream()
        .filter(other -> Math.abs(other.length() - name.length()) <= most)
        .filter(other -> edits.applyAsInt(other) <= Math.min(most, name.length() - 1))
        .min(Comparator.comparingInt(edits))
        .or(() -> others.stream().filter(other -> other.endsWith("." + name)).findFirst());
  }

  /** How many letters have to be added, removed, replaced or swapped with a neighbour. */
  private static int edits(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replaced = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
