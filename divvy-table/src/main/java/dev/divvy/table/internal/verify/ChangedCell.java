package dev.divvy.table.internal.verify;

import dev.divvy.internal.text.TerminalEscaper;
import java.util.Arrays;
import java.util.List;

/** The two values that one key has in a column, as {@link CellText} writes them. */
record ChangedCell(int column, String inA, String inB) {
  private static final int MAX_SHOWN = 80;

  /** Long values are shown from a little before the first character that differs. */
  String describe() {
    int same = Arrays.mismatch(inA.codePoints().toArray(), inB.codePoints().toArray());
    int skipped = same > MAX_SHOWN / 2 ? same - MAX_SHOWN / 4 : 0;
    return shown(inA, skipped) + " in A and " + shown(inB, skipped) + " in B";
  }

  private static String shown(String value, int skipped) {
    return (skipped > 0 ? "..." : "")
        + TerminalEscaper.abbreviate(
            value.substring(value.offsetByCodePoints(0, skipped)), MAX_SHOWN);
  }

  boolean isEmptyAgainstNull() {
    return List.of(inA, inB).containsAll(List.of("\"\"", "null"));
  }
}
