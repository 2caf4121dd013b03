package dev.divvy.eventlog;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One run of a Spark program, as its events have described it so far. */
final class Application {
  /** The releases whose plans and metrics are tested, and on which Divvy's extension runs. */
  private static final Pattern KNOWN_SPARK = Pattern.compile("(3\\.5|4\\.[0-3])\\..*");

  private static final Pattern ACCELERATED =
      Pattern.compile("(Execute )?(Gpu|Photon|Comet).*|\\w+Transformer\\b.*");

  String sparkVersion = "";
  boolean isPython;
  boolean hasEnded;
  final Failures failures = new Failures();
  final Cores executors = new Cores();

  private final Map<Integer, SparkStage> stages = new LinkedHashMap<>();
  private final Map<Long, SparkStage> byLastRdd = new HashMap<>();
  private final Map<Long, Query> running = new HashMap<>();
  private final Set<Long> cachedRdds = new HashSet<>();
  private SparkSettings settings = SparkSettings.DEFAULT;
  private boolean lacksEvents;
  private long start = Long.MAX_VALUE;
  private long end;
  private int cores;

  /** A SQL execution. Only its last plan tells what was really run. */
  private static final class Query {
    final List<SparkStage> stages = new ArrayList<>();
    final Map<Long, Long> measured = new HashMap<>();
    JsonObject plan = JsonObject.EMPTY;
    JsonObject changedSettings = JsonObject.EMPTY;
    String line = "";

    /** Gives each stage the fragment that most of its tasks' metrics belong to. */
    void finish() {
      Map<Long, List<Fragment>> byMetric =
          stages.isEmpty() ? Map.of() : Fragment.cut(plan, measured);
      boolean isAccelerated = !stages.isEmpty() && isAccelerated(plan);
      for (SparkStage stage : stages) {
        stage.settings = stage.settings.with(changedSettings);
        stage.isAccelerated = isAccelerated;
        Map<Fragment, Integer> votes = new LinkedHashMap<>();
        stage
            .metricIds()
            .forEach(
                id ->
                    byMetric
                        .getOrDefault(id, List.of())
                        .forEach(fragment -> votes.merge(fragment, 1, Integer::sum)));
        stage.sql =
            votes.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(Fragment.NONE);
      }
    }

    private static boolean isAccelerated(JsonObject node) {
      return ACCELERATED.matcher(node.text("nodeName")).matches()
          || node.list("children", JsonObject.class).stream().anyMatch(Query::isAccelerated);
    }
  }

  void logStarted(JsonObject event) {
    if (!stages.isEmpty()) {
      throw new BadInputException(
          "the log holds more than one run of an application; name the file of one attempt");
    }
    versionNamed(event);
  }

  /** Databricks does so at the start of each part of a log. */
  void versionNamed(JsonObject event) {
    sparkVersion = event.text("Spark Version");
  }

  void started(JsonObject event) {
    start = event.number("Timestamp");
  }

  void configured(JsonObject event) {
    settings = settings.with(event.child("Spark Properties"));
    isPython |=
        event
            .child("System Properties")
            .text("sun.java.command")
            .matches("(?s).*(pyspark-shell|\\.py\\b).*");
  }

  void stageSubmitted(JsonObject event) {
    JsonObject info = event.child("Stage Info");
    int id = (int) info.number("Stage ID");
    if (stages.containsKey(id)) {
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
            id,
            info,
            new CallSites(line, properties.text("divvy.calls").intern()),
            settings.with(properties));
    stage.cores = slots(executors.now());
    stage.joinsFiles = properties.text("spark.job.description").startsWith(Extension.JOIN_JOB);
    stage.rdds.stream()
        .filter(Rdd::isPersisted)
        .forEach(rdd -> stage.readsCache |= !cachedRdds.add(rdd.id()));
    if (stage.joinsFiles && query != null) {
      query.stages.forEach(earlier -> earlier.isJoinedLater = true);
    }
    stages.put(stage.id, stage);
    if (query != null) {
      query.stages.add(stage);
    }
    // A stage that is skipped has another number than the one that did its work, but the same RDDs.
    Set<Long> own = stage.rdds.stream().map(Rdd::id).collect(Collectors.toSet());
    stage.rdds.stream()
        .flatMap(rdd -> rdd.parents().stream())
        .filter(parent -> !own.contains(parent))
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
    lacksEvents |= !stages.containsKey(task.stage);
    SparkStage stage =
        stages.computeIfAbsent(
            task.stage,
            id -> new SparkStage(id, JsonObject.EMPTY, new CallSites("", ""), settings));
    stage.add(task);
    stage.cores = Math.max(stage.cores, slots(executors.now()));
    end = Math.max(end, task.end);
  }

  private int slots(long cpus) {
    return (int) (cpus / settings.cpusPerTask());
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
    failures.queryEnded(event);
    running.remove(event.number("executionId"));
  }

  private Optional<Query> queryOf(JsonObject event) {
    return Optional.ofNullable(running.get(event.number("executionId")));
  }

  void ended(JsonObject event) {
    hasEnded = true;
    end = Math.max(end, event.number("Timestamp"));
    failures.applicationEnded(event);
  }

  /** After the last event. */
  void finish() {
    running.values().forEach(Query::finish);
    stages.values().removeIf(stage -> stage.tasks.isEmpty());
    int declared = slots(executors.most());
    cores = Math.max(1, Math.max(declared, Cores.mostAtOnce(stages())));
    for (SparkStage stage : stages()) {
      // Where more tasks ran than the log has cores for, it lacks some executors.
      stage.cores = cores > declared || stage.cores == 0 ? cores : stage.cores;
      stage.settings = isKnown() ? stage.settings : stage.settings.withoutExtension();
    }
  }

  Collection<SparkStage> stages() {
    return stages.values();
  }

  int cores() {
    return cores;
  }

  /** From its start to its end, with the time in which no stage ran; 0 if the log does not say. */
  long lifetime() {
    return Math.max(0, end - start);
  }

  private boolean isKnown() {
    return KNOWN_SPARK.matcher(sparkVersion).matches();
  }

  /** Why the lack of a finding proves little. */
  List<String> caveats() {
    List<String> caveats = new ArrayList<>(failures.caveats());
    if (!isKnown()) {
      caveats.add(
          (sparkVersion.matches("[\\w.+-]{1,40}")
                  ? "the log is from Spark " + sparkVersion
                  : "the log does not name its Spark")
              + ", and Divvy knows 3.5 to 4.3");
    }
    long accelerated = stages().stream().filter(stage -> stage.isAccelerated).count();
    if (accelerated > 0) {
      caveats.add(
          Amounts.count(accelerated, "stage")
              + " ran on an engine that Divvy does not know, such as Photon or a GPU");
    }
    if (lacksEvents) {
      caveats.add(
          "the log lacks the start of some stages; if it has several parts, name their folder");
    }
    if (!hasEnded) {
      caveats.add("the log is incomplete, since it stops before the application's end");
    }
    if (stages.isEmpty()) {
      caveats.add("no task has finished");
    }
    return caveats;
  }
}
