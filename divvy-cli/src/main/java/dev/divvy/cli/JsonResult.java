package dev.divvy.cli;

import dev.divvy.eventlog.Advice;
import dev.divvy.internal.layout.Forecast;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.report.Remedy;
import dev.divvy.table.Comparison;
import dev.divvy.table.FileSet;
import dev.divvy.table.Inspection;
import dev.divvy.table.VacuumResult;
import dev.divvy.table.WriteResult;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Structure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of each result's JSON object. Their names are part of the interface. */
final class JsonResult {
  private JsonResult() {}

  static Map<String, @Nullable Object> of(
      WriteResult result, Forecasts forecasts, Suggestion suggestion) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("strategy", result.strategy().toString());
    json.put("reason", result.reason());
    json.put("input", input(result.input()));
    json.put("output", withLookups(files(result.output()), result.lookups()));
    json.put("shuffledRows", result.shuffledRows());
    json.put(
        "replacedRows",
        result.replacedRows().isPresent() ? result.replacedRows().getAsLong() : null);
    addAdvice(
        json,
        result.input(),
        Suggestion.forCommands(result),
        forecasts,
        remedy -> remedy.rewritesInput() ? null : suggestion.of(remedy));
    if (!result.dropped().isEmpty()) {
      json.put("droppedRows", result.droppedRows());
      json.put("dropped", result.dropped());
    }
    if (result.loadedBefore() > 0) {
      json.put("loadedBefore", result.loadedBefore());
    }
    if (!result.untouched().isEmpty()) {
      json.put(
          "untouched",
          result.untouched().stream()
              .map(
                  file ->
                      new TreeMap<>(Map.of("path", file.path(), "reason", Flags.in(file.text()))))
              .toList());
    }
    return json;
  }

  static Map<String, @Nullable Object> of(
      Inspection found, Forecasts forecasts, Suggestion suggestion) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("input", input(found));
    addAdvice(json, found, found.findings(), forecasts, suggestion::of);
    if (!found.heaviestKeys().isEmpty()) {
      json.put(
          "keys",
          found.heaviestKeys().stream()
              .map(key -> new TreeMap<>(Map.of("key", key.text(), "rows", key.rows())))
              .toList());
    }
    return json;
  }

  static Map<String, @Nullable Object> of(Advice advice) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("sparkVersion", advice.sparkVersion());
    json.put("seconds", advice.time().toMillis() / 1000.0);
    json.put("cores", advice.cores());
    json.put("stages", advice.stages());
    json.put("tasks", advice.tasks());
    json.put("complete", advice.isComplete());
    json.put("failed", advice.hasFailed());
    json.put("caveats", advice.caveats());
    json.put("findings", advice.problems().stream().map(JsonResult::problem).toList());
    return json;
  }

  private static Map<String, @Nullable Object> problem(Advice.Problem problem) {
    Map<String, @Nullable Object> json = finding(problem.finding(), Remedy::inCode);
    json.put("savingSeconds", problem.saving().toMillis() / 1000.0);
    json.put("call", problem.call());
    json.put("line", problem.line().orElse(null));
    json.put("evidence", problem.evidence());
    json.put("stages", problem.stages());
    return json;
  }

  static Map<String, @Nullable Object> of(Comparison result) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("same", result.isSame());
    json.put("rowsOfA", result.rowsOfA());
    json.put("rowsOfB", result.rowsOfB());
    json.put("onlyInA", result.onlyInA());
    json.put("onlyInB", result.onlyInB());
    if (!result.key().isEmpty()) {
      json.put("changed", result.changed());
      json.put("changedByColumn", result.changedByColumn());
      json.put("repeatedKeys", result.repeatedKeys());
    }
    json.put("difference", result.difference().orElse(null));
    json.put("columns", result.columns());
    json.put(
        "findings",
        result.findings().stream().map(found -> finding(found, remedy -> null)).toList());
    return json;
  }

  static Map<String, @Nullable Object> of(VacuumResult result, boolean dryRun) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("dryRun", dryRun);
    json.put("olderThanSeconds", result.olderThan().toSeconds());
    json.put("expiredSnapshots", result.expiredSnapshots());
    json.put("deletedFiles", result.deleted().size());
    json.put("deletedBytes", result.deletedBytes());
    json.put("deleted", result.deleted());
    json.put(
        "findings",
        result.findings().stream().map(found -> finding(found, remedy -> null)).toList());
    return json;
  }

  private static Map<String, @Nullable Object> input(Inspection input) {
    Map<String, @Nullable Object> json = files(input.files());
    json.put("header", input.header());
    json.put("passedOver", input.passedOver());
    input.deadBytes().ifPresent(bytes -> json.put("deadBytes", bytes));
    input
        .structure()
        .ifPresent(
            structure -> {
              json.put("columns", structure.columns().stream().map(JsonResult::column).toList());
              json.put("codecs", structure.codecs());
              json.put("rowGroups", orNull(structure.rowGroups()));
              json.put("sortedBy", structure.sortedBy());
            });
    return withLookups(json, input.lookups());
  }

  private static Map<String, @Nullable Object> column(Structure.ColumnSize column) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("name", column.column().name());
    json.put("type", column.column().type().toString());
    json.put("bytes", orNull(column.bytes()));
    return json;
  }

  private static Map<String, @Nullable Object> withLookups(
      Map<String, @Nullable Object> json, List<Lookup> lookups) {
    if (!lookups.isEmpty()) {
      json.put(
          "lookups",
          lookups.stream()
              .map(
                  lookup ->
                      new TreeMap<>(
                          Map.of(
                              "column",
                              lookup.column(),
                              "shareOfFiles",
                              rounded(lookup.shareOfFiles()),
                              "shareOfRowGroups",
                              rounded(lookup.shareOfRowGroups()))))
              .toList());
    }
    return json;
  }

  private static Map<String, @Nullable Object> files(FileSet set) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("format", set.formatName());
    json.put("rows", set.rows());
    json.put("bytes", orNull(set.bytes()));
    json.put("skew", rounded(set.skew()));
    json.put("partitions", set.files().stream().map(JsonResult::file).toList());
    return json;
  }

  private static Map<String, @Nullable Object> file(FileSet.Entry file) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("path", file.path());
    json.put("rows", file.rows());
    json.put("bytes", orNull(file.bytes()));
    return json;
  }

  private static void addAdvice(
      Map<String, @Nullable Object> json,
      Inspection input,
      List<Finding> findings,
      Forecasts forecasts,
      Function<Remedy, @Nullable String> phrase) {
    json.put("findings", findings.stream().map(finding -> finding(finding, phrase)).toList());
    if (!input.failures().isEmpty()) {
      json.put("error", Flags.in(input.failures().get(0).text()));
      json.put("kind", input.failures().get(0).kind());
      json.put(
          "failures",
          input.failures().stream()
              .map(
                  failure ->
                      new TreeMap<>(
                          Map.of(
                              "kind",
                              failure.kind(),
                              "path",
                              failure.path(),
                              "message",
                              Flags.in(failure.text()))))
              .toList());
    }
    if (!input.schemas().isEmpty()) {
      json.put(
          "schemas",
          input.schemas().stream()
              .map(
                  schema ->
                      new TreeMap<>(
                          Map.of(
                              "columns",
                              schema.columns().stream().map(Column::toString).toList(),
                              "paths",
                              schema.paths())))
              .toList());
    }
    if (!forecasts.ofEachVerb().isEmpty()) {
      json.put("compare", forecasts.ofEachVerb().stream().map(JsonResult::forecast).toList());
    }
  }

  private static Map<String, @Nullable Object> finding(
      Finding finding, Function<Remedy, @Nullable String> phrase) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("kind", finding.kind().toString());
    json.put("message", Flags.in(finding.text()));
    json.put("remedy", finding.remedy() == null ? null : phrase.apply(finding.remedy()));
    return json;
  }

  private static Map<String, @Nullable Object> forecast(Forecast forecast) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("verb", forecast.verb());
    json.put("partitions", forecast.partitions());
    json.put("skew", rounded(forecast.skew()));
    json.put("shuffledRows", forecast.shuffledRows());
    return json;
  }

  private static double rounded(double ratio) {
    return Math.round(ratio * 10_000) / 10_000.0;
  }

  private static @Nullable Long orNull(OptionalLong value) {
    return value.isPresent() ? value.getAsLong() : null;
  }
}
