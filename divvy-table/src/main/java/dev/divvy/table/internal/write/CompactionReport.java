package dev.divvy.table.internal.write;

import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.spi.FileFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers what a compaction has done to each group of files. */
public final class CompactionReport {
  private record Outcome(List<String> replaced, WriteReport report) {}

  private final List<Outcome> outcomes = new ArrayList<>();
  final Map<String, String> untouched = new LinkedHashMap<>();
  final Set<String> passedOver = new LinkedHashSet<>();
  final List<Finding> findings = new ArrayList<>();
  final List<Failure> failures = new ArrayList<>();
  String format = FileFormats.defaultFormat().toString();

  CompactionReport() {}

  void add(FileGroup group, WriteReport report) {
    outcomes.add(new Outcome(group.names(), report));
  }

  int size() {
    return outcomes.size();
  }

  /** Forgets what was written in the place of some files. */
  void retract(Set<String> files) {
    outcomes.removeIf(outcome -> files.contains(outcome.replaced().get(0)));
  }

  /** The name of each file that was left as it is, with the reason. */
  public Map<String, String> untouched() {
    Map<String, String> left = new LinkedHashMap<>(untouched);
    for (Outcome outcome : outcomes) {
      outcome.replaced().forEach(left::remove);
      outcome.report().output().forEach(file -> left.remove(file.path()));
    }
    return left;
  }

  /** Why some groups stayed as they were. */
  public List<Failure> failures() {
    return failures;
  }

  /** All groups as one write. A file that was written and then read again is in neither list. */
  public WriteReport toWrite() {
    Map<String, FileSummary> inputs = new LinkedHashMap<>();
    Map<String, FileSummary> outputs = new LinkedHashMap<>();
    for (Outcome outcome : outcomes) {
      for (FileSummary file : outcome.report().input().files()) {
        if (outputs.remove(file.path()) == null) {
          inputs.put(file.path(), file);
        }
      }
      outcome.report().output().forEach(file -> outputs.put(file.path(), file));
    }
    List<WriteReport> reports = outcomes.stream().map(Outcome::report).toList();
    List<InputReport> parts = reports.stream().map(WriteReport::input).toList();
    InputReport all =
        InputReport.join(
            format,
            parts,
            List.copyOf(passedOver),
            Stream.concat(
                    parts.stream().flatMap(part -> part.findings().stream()), findings.stream())
                .toList());
    List<WriteReport.Choice> choices =
        reports.stream()
            .map(WriteReport::choice)
            .filter(choice -> !choice.equals(Rewrite.UNCHANGED))
            .toList();
    return new WriteReport(
        choices.isEmpty() ? Rewrite.UNCHANGED : WriteReport.Choice.of(choices),
        new InputReport(
            format,
            List.copyOf(inputs.values()),
            all.header(),
            all.passedOver(),
            all.findings(),
            all.lookups()),
        format,
        List.copyOf(outputs.values()),
        reports.stream().mapToLong(WriteReport::shuffledRows).sum(),
        OptionalLong.of(0),
        Lookup.join(reports.stream().flatMap(report -> report.lookups().stream()).toList()));
  }
}
