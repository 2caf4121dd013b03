package dev.divvy.eventlog;

import dev.divvy.error.BadInputException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One run of a Spark program, as its events have described it so far. */
final class Application {
  String sparkVersion = "";
  boolean isPython;
  boolean hasEnded;

  private final Map<Integer, SparkStage> stages = new LinkedHashMap<>();
  private final Map<Long, SparkStage> byLastRdd = new HashMap<>();
  private final Map<Long, Query> running = new HashMap<>();
  private final Map<String, Long> coresOfExecutors = new HashMap<>();
  private SparkSettings settings = SparkSettings.DEFAULT;
  private long coresNow;
  private long mostCores;

  /** A SQL execution. Only its last plan tells what was really run. */
  private static final class Query {
    final List<SparkStage> stages = new ArrayList<>();
    final Map<Long, Long> measured = new HashMap<>();
    JsonObject plan = JsonObject.EMPTY;
    JsonObject changedSettings = JsonObject.EMPTY;
    String line = "";

    /** Gives each stage the fragment that its tasks' metrics belong to. */
    void finish() {
      Map<Long, Fragment> byMetric = stages.isEmpty() ? Map.of() : Fragment.cut(plan, measured);
      for (SparkStage stage : stages) {
        stage.settings = stage.settings.with(changedSettings);
        stage.sql =
            stage.tasks.stream()
                .flatMapToLong(TaskMetrics::metricIds)
                .mapToObj(byMetric::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(Fragment.NONE);
      }
    }
  }

  void logStarted(JsonObject event) {
    if (!stages.isEmpty()) {
      throw new BadInputException(
          "the log holds more than one run of an application; name the file of one attempt");
    }
    sparkVersion = event.text("Spark Version");
  }

  void configured(JsonObject event) {
    settings = settings.with(event.child("Spark Properties"));
    isPython |=
        event
            .child("System Properties")
            .text("sun.java.command")
            .matches("(?s).*(pyspark-shell|\\.py\\b).*");
  }

  void executorAdded(JsonObject event) {
    executorRemoved(event);
    coresOfExecutors.put(
        event.text("Executor ID"), event.child("Executor Info").number("Total Cores"));
    coresNow += event.child("Executor Info").number("Total Cores");
    mostCores = Math.max(mostCores, coresNow);
  }

  void executorRemoved(JsonObject event) {
    coresNow -= Objects.requireNonNullElse(coresOfExecutors.remove(event.text("Executor ID")), 0L);
  }

  void stageSubmitted(JsonObject event) {
    JsonObject info = event.child("Stage Info");
    if (stages.containsKey((int) info.number("Stage ID"))) {
      return;
    }
    JsonObject properties = event.child("Properties");
    String queryId = properties.text("spark.sql.execution.id");
    Query query = queryId.matches("\\d{1,18}") ? running.get(Long.parseLong(queryId)) : null;
    String line =
        query != null && !query.line.isEmpty()
            ? query.line
            : CallSites.lineOf(info.text("Stage Name"), info.text("Details"));
    SparkStage stage =
        new SparkStage(
            info, new CallSites(line, properties.text("divvy.calls").intern()), settings);
    stages.put(stage.id, stage);
    if (query != null) {
      query.stages.add(stage);
    }
    // A stage that is skipped has another number than the one that did its work, but the same RDDs.
    Set<Long> own = stage.rdds.stream().map(Rdd::id).collect(Collectors.toSet());
    stage.rdds.stream()
        .flatMap(rdd -> rdd.parents().stream())
        .filter(id -> !own.contains(id))
        .distinct()
        .map(byLastRdd::get)
        .filter(Objects::nonNull)
        .forEach(
            parent -> {
              stage.parents.add(parent);
              parent.children.add(stage);
            });
    own.stream().max(Long::compare).ifPresent(last -> byLastRdd.put(last, stage));
  }

  void taskEnded(TaskMetrics task) {
    SparkStage stage = stages.get(task.stage);
    if (stage != null) {
      stage.add(task);
    }
  }

  void queryStarted(JsonObject event) {
    Query query = new Query();
    query.plan = event.child("sparkPlanInfo");
    query.changedSettings = event.child("modifiedConfigs");
    query.line = CallSites.lineOf(event.text("description"), event.text("details"));
    running.put(event.number("executionId"), query);
  }

  void queryPlanned(JsonObject event) {
    queryOf(event).ifPresent(query -> query.plan = event.child("sparkPlanInfo"));
  }

  void queryMeasured(JsonObject event) {
    for (List<?> update : event.list("accumUpdates", List.class)) {
      if (update.size() == 2
          && update.get(0) instanceof Number id
          && update.get(1) instanceof Number value) {
        queryOf(event).ifPresent(query -> query.measured.put(id.longValue(), value.longValue()));
      }
    }
  }

  void queryEnded(JsonObject event) {
    queryOf(event).ifPresent(Query::finish);
    running.remove(event.number("executionId"));
  }

  private Optional<Query> queryOf(JsonObject event) {
    return Optional.ofNullable(running.get(event.number("executionId")));
  }

  @SuppressWarnings("unused") // Every handler takes its event.
  void ended(JsonObject event) {
    hasEnded = true;
  }

  /** After the last event. */
  void finish() {
    running.values().forEach(Query::finish);
    stages.values().removeIf(stage -> stage.tasks.isEmpty());
  }

  Collection<SparkStage> stages() {
    return stages.values();
  }

  int cores() {
    return (int) Math.max(1, mostCores / settings.cpusPerTask());
  }

  /** The time during which any stage ran. */
  long busyMillis() {
    long busy = 0;
    long reached = 0;
    for (SparkStage stage :
        stages().stream().sorted(Comparator.comparingLong(each -> each.start)).toList()) {
      busy += Math.max(0, stage.end - Math.max(reached, stage.start));
      reached = Math.max(reached, stage.end);
    }
    return busy;
  }
}
