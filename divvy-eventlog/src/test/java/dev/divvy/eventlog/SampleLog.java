package dev.divvy.eventlog;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes the events that Spark would log for a job of any length. Its JSON has single quotes, and
 * its stages run one after another.
 */
final class SampleLog {
  private final List<String> events = new ArrayList<>();
  private final int cores;
  private int query = -1;
  private int stages;
  private int rdds;
  private long now;

  /** A task's milliseconds, its further metrics, and what it adds to those of SQL operators. */
  record Task(long run, List<String> metrics, List<String> updates) {
    static Task of(long run) {
      return new Task(run, List.of(), List.of());
    }

    Task reads(long rows, long bytes) {
      return with("'Input Metrics':{'Records Read':%d,'Bytes Read':%d}".formatted(rows, bytes));
    }

    Task fetches(long rows, long bytes) {
      return with(
          "'Shuffle Read Metrics':{'Total Records Read':%d,'Local Bytes Read':%d}"
              .formatted(rows, bytes));
    }

    Task writes(long rows, long bytes) {
      return with(
          "'Output Metrics':{'Records Written':%d,'Bytes Written':%d}".formatted(rows, bytes));
    }

    Task with(String metric) {
      return new Task(run, plus(metrics, metric), updates);
    }

    Task counts(int metric, long rows) {
      return new Task(
          run,
          metrics,
          plus(
              updates,
              "{'ID':%d,'Name':'number of output rows','Update':'%d'}".formatted(metric, rows)));
    }

    private static List<String> plus(List<String> list, String last) {
      List<String> longer = new ArrayList<>(list);
      longer.add(last);
      return longer;
    }
  }

  SampleLog(String version, int cores, String settings) {
    this.cores = cores;
    event("LogStart", "'Spark Version':'" + version + "'");
    event("EnvironmentUpdate", "'Spark Properties':{" + settings + "}");
    event("ExecutorAdded", "'Executor ID':'1','Executor Info':{'Total Cores':" + cores + "}");
  }

  SampleLog event(String kind, String members) {
    events.add("{'Event':'SparkListener" + kind + "'," + members + "}");
    return this;
  }

  SampleLog without(String kind) {
    events.removeIf(event -> event.startsWith("{'Event':'SparkListener" + kind));
    return this;
  }

  /** An operator that counts its rows in a metric of that id, and is named by its first word. */
  static String node(String text, int metric, String... children) {
    String name = text.replaceFirst("^(Execute \\w+|\\w+).*", "$1");
    return "{'nodeName':'%s','simpleString':'%s','metrics':[{'name':'number of output rows','accumulatorId':%d}],'children':[%s]}"
        .formatted(name, text, metric, String.join(",", children));
  }

  /** Its rows are metric 1, its files 2 and their size 3. */
  static String scan(String name, String pushed) {
    return """
        {'nodeName':'%s','simpleString':'FileScan [k#1]','children':[],\
        'metadata':{'Location':'InMemoryFileIndex[/secret]','PushedFilters':'[%s]','ReadSchema':'struct<k:int>'},\
        'metrics':[{'name':'number of output rows','accumulatorId':1},\
        {'name':'number of files read','accumulatorId':2},{'name':'size of files read','accumulatorId':3}]}"""
        .formatted(name, pushed);
  }

  SampleLog query(String plan) {
    return event("SQLExecutionStart", "'executionId':" + ++query + ",'sparkPlanInfo':" + plan);
  }

  SampleLog files(long count, long size) {
    return event(
        "DriverAccumUpdates",
        "'executionId':%d,'accumUpdates':[[2,%d],[3,%d]]".formatted(query, count, size));
  }

  static String rdd(String name, String method, int partitions) {
    return "'Name':'%s','Scope':'{\\'name\\':\\'%s\\'}','Callsite':'%s at Job.scala:7','Number of Partitions':%d"
        .formatted(name, method, method, partitions);
  }

  SampleLog stage(List<Task> tasks, String... chain) {
    return stage("", tasks, chain);
  }

  /** Each RDD is the parent of the next, and one that reads a shuffle follows the last stage. */
  SampleLog stage(String properties, List<Task> tasks, String... chain) {
    String infos =
        Arrays.stream(chain)
            .map(
                rdd ->
                    "{'RDD ID':%d,'Parent IDs':[%s],%s}"
                        .formatted(
                            ++rdds,
                            rdd.equals(chain[0]) && !rdd.contains("Shuffled") ? "" : rdds - 1,
                            rdd))
            .collect(joining(","));
    event(
        "StageSubmitted",
        "'Stage Info':{'Stage ID':%d,'Number of Tasks':%d,'RDD Info':[%s]},'Properties':{%s'spark.sql.execution.id':'%d'}"
            .formatted(stages, tasks.size(), infos, properties, query));
    long[] freeAt = IntStream.range(0, cores).mapToLong(core -> now).toArray();
    for (int index = 0; index < tasks.size(); index++) {
      Task task = tasks.get(index);
      Arrays.sort(freeAt);
      // The driver notes a task's end after it has given the core away.
      event(
          "TaskEnd",
          "'Stage ID':%d,'Task End Reason':{'Reason':'Success'},'Task Info':{'Index':%d,'Launch Time':%d,'Finish Time':%d,'Accumulables':[%s]},'Task Metrics':{%s}"
              .formatted(
                  stages,
                  index,
                  freeAt[0],
                  freeAt[0] + task.run() + 3,
                  String.join(",", task.updates()),
                  String.join(",", task.with("'Executor Run Time':" + task.run()).metrics())));
      freeAt[0] += task.run();
      now = Math.max(now, freeAt[0]);
    }
    stages++;
    return this;
  }

  Advice advice(Path folder) throws IOException {
    String text = String.join("\n", events) + "\n{'Event':'SparkListenerApplicationEnd'}\n";
    return Advice.of(Files.writeString(folder.resolve("log"), text.replace('\'', '"')).toString());
  }
}
