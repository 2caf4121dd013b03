package dev.divvy.report;

import dev.divvy.layout.Amounts;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;

/**
 * What one action did. Its text is meant to be printed.
 *
 * @param stages in the order in which they ran
 * @param decisions one for each {@code rebalance}
 */
public record Report(
    String action,
    Duration time,
    List<Stage> stages,
    List<Decision> decisions,
    List<Finding> findings) {
  public long shuffledRows() {
    return stages.stream().mapToLong(Stage::shuffledRows).sum();
  }

  public long spilledRows() {
    return stages.stream().mapToLong(Stage::spilledRows).sum();
  }

  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n  ");
    lines.add(
        action
            + " took "
            + Amounts.number(time.toMillis())
            + " ms: "
            + Amounts.count(shuffledRows(), "row")
            + " shuffled, "
            + Amounts.number(spilledRows())
            + " spilled");
    for (int i = 0; i < stages.size(); i++) {
      lines.add("stage " + (i + 1) + ", " + stages.get(i));
    }
    decisions.forEach(decision -> lines.add("rebalance: " + decision));
    findings.forEach(finding -> lines.add(finding.toString()));
    return lines.toString();
  }
}
