package dev.divvy.table.internal.write;

import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/** What a write chose and what it made, as {@code WriteResult} describes it. */
public record WriteReport(
    Choice choice,
    InputReport input,
    String format,
    List<FileSummary> output,
    long shuffledRows,
    OptionalLong replacedRows,
    List<Lookup> lookups) {
  /** How rows were divided among files, and why. */
  public record Choice(Strategy strategy, String reason) {
    /** Several folders' as one, which names the costliest. */
    static Choice of(List<Choice> folders) {
      Choice costliest = Collections.max(folders, Comparator.comparing(Choice::strategy));
      long alike = folders.stream().filter(folder -> folder.strategy == costliest.strategy).count();
      return folders.size() == 1
          ? costliest
          : new Choice(
              costliest.strategy,
              "in "
                  + Amounts.number(alike)
                  + " of "
                  + Amounts.count(folders.size(), "folder")
                  + "; in the first, "
                  + costliest.reason);
    }
  }
}
