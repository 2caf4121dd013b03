package dev.divvy.table.internal.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Takes the text of a row, as {@link CellText} writes its cells, apart into that of each column.
 */
final class RowCells {
  private RowCells() {}

  /** The positions of the columns in which two rows differ. */
  static List<Integer> differing(String a, String b) {
    List<String> first = of(a);
    List<String> second = of(b);
    return IntStream.range(0, first.size())
        .filter(i -> !first.get(i).equals(second.get(i)))
        .boxed()
        .toList();
  }

  static List<String> of(String row) {
    List<String> cells = new ArrayList<>();
    boolean isInQuotes = false;
    int start = 0;
    for (int at = 0, depth = 0; at < row.length(); at++) {
      char next = row.charAt(at);
      isInQuotes ^= next == '"';
      depth +=
          isInQuotes ? 0 : next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
      if (next == ',' && !isInQuotes && depth == 0) {
        cells.add(row.substring(start, at));
        start = at + 1;
      }
    }
    cells.add(row.substring(start));
    return cells;
  }
}
