package dev.divvy.report;

import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * What one action did. Its text is meant to be printed.
 *
 * @param stages in the order in which they ran
 * @param decisions one for each {@code rebalance}
 * @param findings what is wrong, each with its remedy; a healthy job has none
 * @param failure what ended the action early; the stages are then those before it
 */
public record Report(
    String action,
    Duration time,
    List<Stage> stages,
    List<Decision> decisions,
    List<Finding> findings,
    Optional<String> failure) {
  public long shuffledRows() {
    return stages.stream().mapToLong(Stage::shuffledRows).sum();
  }

  public long spilledRows() {
    return stages.stream().mapToLong(Stage::spilledRows).sum();
  }

  /** The same as one web page that needs no other file, with charts of sizes and task times. */
  public String toHtml() {
    HtmlPage page = new HtmlPage(action);
    failure.ifPresent(cause -> page.fact("Failure", cause));
    for (Decision decision : decisions) {
      page.fact("Decision", decision.toString())
          .chart("Before", decision.rowsBefore(), index -> "partition " + index)
          .chart("After", decision.rowsAfter(), index -> "partition " + index);
    }
    return page.findings(findings, Remedy::inCode).stages(this).toHtml();
  }

  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n  ");
    lines.add(
        action
            + (failure.isPresent() ? " failed after " : " took ")
            + Amounts.number(time.toMillis())
            + " ms: "
            + Amounts.count(shuffledRows(), "row")
            + " shuffled, "
            + Amounts.number(spilledRows())
            + " spilled");
    failure.ifPresent(lines::add);
    for (int i = 0; i < stages.size(); i++) {
      lines.add("stage " + (i + 1) + ", " + stages.get(i));
    }
    Map<String, Integer> alike = new LinkedHashMap<>();
    decisions.forEach(decision -> alike.merge(decision.toString(), 1, Integer::sum));
    alike.forEach(
        (decision, times) ->
            lines.add(
                "rebalance: "
                    + decision
                    + (times > 1 ? " (" + Amounts.number(times) + " times)" : "")));
    findings.forEach(finding -> lines.add(TerminalEscaper.line(finding.toString())));
    return TerminalEscaper.text(lines.toString());
  }
}
