package dev.divvy.eventlog;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells where Divvy's extension for Spark would mend a stage's write, and how to turn it on. */
record Extension(SparkStage stage) {
  static final String CLASS = "dev.divvy.spark.DivvyExtensions";

  /** How the description of the job starts in which it joins files. */
  static final String JOIN_JOB = "Divvy: join";

  private static final Pattern FORMAT = Pattern.compile(", (Parquet|CSV|JSON), ");
  private static final Pattern OBSTACLE = Pattern.compile("(?i)bucket columns|maxRecordsPerFile");

  /**
   * The setting, if it would drop a {@code coalesce} or an exchange from before the write. It keeps
   * an exchange before partition folders.
   */
  Optional<String> inPlaceOf(Operator step) {
    Fragment sql = stage.sql;
    boolean isExchange = sql.inputs.contains(step);
    return isExchange && (hasFolders() || !step.partitioning().dealsOut())
        ? Optional.empty()
        : setting().filter(any -> isOnlyTheWrite(isExchange ? sql.operators : sql.after(step)));
  }

  /** The setting, if it would join small files. It keeps those that the job has keyed or sorted. */
  Optional<String> ofSmallFiles() {
    Fragment sql = stage.sql;
    return setting()
        .filter(any -> sql.inputs.stream().noneMatch(input -> input.partitioning().isAsked()))
        .filter(any -> sql.find("Coalesce").isEmpty())
        .filter(any -> hasFolders() || sql.find("Sort").isEmpty());
  }

  private Optional<String> setting() {
    return stage
        .sql
        .find("InsertIntoHadoopFsRelationCommand")
        .filter(write -> FORMAT.matcher(write.text()).find())
        .filter(write -> !OBSTACLE.matcher(write.text()).find())
        .filter(any -> stage.settings.admitsExtension())
        .map(
            any ->
                "run the unchanged job with --jars divvy-all.jar --conf spark.sql.extensions="
                    + CLASS
                    + (stage.settings.hasExtensions() ? " (after its others and a comma)" : ""));
  }

  private boolean hasFolders() {
    return stage.sql.operators.stream()
        .anyMatch(each -> stage.sql.measured(each, "number of dynamic part") > 0);
  }

  /** For partition folders, Spark itself adds a sort, and turns empty keys into null. */
  private boolean isOnlyTheWrite(List<Operator> steps) {
    return steps.stream()
        .allMatch(
            step ->
                step.name().matches("Execute .*|WriteFiles|AQEShuffleRead")
                    || (hasFolders() && step.name().equals("Sort"))
                    || (step.text().contains("empty2null(") && !step.computes()));
  }
}
