package dev.divvy.eventlog;

import dev.divvy.report.Finding;
import dev.divvy.report.Span;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What an event log shows.
 *
 * @param time during which any of its stages ran
 * @param cores the most tasks that it could run at once
 * @param isComplete whether the log goes on to the application's end
 * @param hasFailed whether a job, a query or the application itself has failed
 * @param caveats sentences on why the lack of a problem proves little, such as a failure or an
 *     unknown release of Spark
 * @param problems those whose fix would save most come first; a job with little to gain has none
 * @param timeline when each core ran which stage
 */
public record Advice(
    String sparkVersion,
    Duration time,
    int cores,
    int stages,
    long tasks,
    boolean isComplete,
    boolean hasFailed,
    List<String> caveats,
    List<Problem> problems,
    List<Span> timeline) {
  /**
   * One thing that costs an application time.
   *
   * @param finding its remedy is code in the job's language
   * @param saving an estimate of the most that the remedy would save
   * @param call with its arguments, such as {@code coalesce(1)}
   * @param line of that call or else of its action, if the log has one
   * @param evidence the figures from the log
   * @param stages by Spark's numbers
   */
  public record Problem(
      Finding finding,
      Duration saving,
      String call,
      Optional<String> line,
      String evidence,
      List<Integer> stages) {}

  /** Reads a log: a file, compressed or not, or the folder of a rolling log. */
  public static Advice of(String log) {
    Application application = EventLog.read(log);
    List<Problem> problems = Ranking.of(application);
    return new Advice(
        application.sparkVersion,
        Duration.ofMillis(SparkStage.millisOf(application.stages())),
        application.cores(),
        application.stages().size(),
        application.stages().stream().mapToLong(stage -> stage.tasks.size()).sum(),
        application.hasEnded,
        application.failures.any(),
        List.copyOf(application.caveats()),
        problems,
        Timeline.of(
            application,
            problems.stream()
                .flatMap(problem -> problem.stages().stream())
                .collect(Collectors.toSet())));
  }

  public List<Finding> findings() {
    return problems.stream().map(Problem::finding).toList();
  }
}
