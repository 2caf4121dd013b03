package dev.divvy.spark;

import dev.divvy.report.Stage;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.CollectionAccumulator;

/** What the tasks of one job have sent back, put together as the stages of a report. */
final class StageLog {
  /** The stage of work that is too slight, or too internal, to be reported. */
  private static final int UNREPORTED = -1;

  private record Declared(String name, boolean shuffles) {}

  private final CollectionAccumulator<SparkTask.Done> records;
  private final List<Declared> declared = new ArrayList<>();

  StageLog(JavaSparkContext context) {
    this.records = context.sc().collectionAccumulator();
  }

  SparkTask.Log stage(String name, boolean shuffles) {
    declared.add(new Declared(name, shuffles));
    return new SparkTask.Log(declared.size() - 1, records);
  }

  SparkTask.Log unreported() {
    return new SparkTask.Log(UNREPORTED, records);
  }

  /** For each stage, one record a partition, however often its task ran. */
  private Map<Integer, Map<Integer, SparkTask.Done>> byStage() {
    Map<Integer, Map<Integer, SparkTask.Done>> stages = new TreeMap<>();
    records
        .value()
        .forEach(
            task ->
                stages
                    .computeIfAbsent(task.stage(), first -> new TreeMap<>())
                    .putIfAbsent(task.partition(), task));
    stages.remove(UNREPORTED);
    return stages;
  }

  List<Stage> stages() {
    List<Stage> stages = new ArrayList<>();
    byStage()
        .forEach(
            (index, tasks) -> {
              List<Stage.Work> work =
                  tasks.values().stream()
                      .map(
                          task ->
                              new Stage.Work(
                                  task.partition(), task.rows(), Duration.ofNanos(task.nanos())))
                      .toList();
              long shuffled =
                  declared.get(index).shuffles()
                      ? work.stream().mapToLong(Stage.Work::rows).sum()
                      : 0;
              stages.add(
                  new Stage(
                      declared.get(index).name(),
                      work,
                      shuffled,
                      tasks.values().stream().mapToLong(SparkTask.Done::spilledRows).sum()));
            });
    return stages;
  }

  List<Serializable> notes() {
    return byStage().values().stream()
        .flatMap(
            tasks ->
                tasks.values().stream()
                    .flatMap(task -> task.notes().stream())
                    .sorted(Comparator.comparingInt(SparkTask.Note::rank)))
        .map(SparkTask.Note::value)
        .toList();
  }
}
