package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Optional;

/** Finds the coalesce or the shuffle that has left a stage fewer tasks than cores. */
record IdleCores(SparkStage stage, JobContext job) {
  /**
   * The log does not tell the work before a coalesce from the write after it, which stays in few
   * tasks.
   */
  private static final double SHARE_BEFORE_COALESCE = 0.8;

  /**
   * A row that takes so many milliseconds is being worked on, even if the plan does not show by
   * what.
   */
  private static final double COSTLY_ROW = 0.05;

  /** With fewer rows, a write's time goes into creating and committing its files. */
  private static final long LONG_WRITE = 10_000;

  Optional<Diagnosis> ofCoalesce() {
    Rdd rdd = narrowing().orElse(null);
    if (rdd == null) {
      return Optional.empty();
    }
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    String call = "coalesce(" + tasks + ")";
    String inFew = " run in " + Amounts.count(tasks, "task");
    String replacing = "replace it with repartition(" + tasks + ")";
    Operator coalesce = sql.find("Coalesce").orElse(null);
    if (coalesce == null) {
      // The log does not show on which side of an RDD's coalesce the work is.
      return Optional.of(
              lost(
                  call,
                  rdd.callSite(),
                  "made its whole stage" + inFew,
                  replacing + ", after the heavy steps"))
          .filter(any -> !stage.isSql() && !stage.parentOf(rdd).parents().isEmpty());
    } else if (sql.after(coalesce).stream().anyMatch(Operator::computes)) {
      return Optional.of(
          lost(
              call,
              "",
              "made the work after it" + inFew,
              replacing + ", and move that to just before the write"));
    }
    String fix =
        new Extension(stage).inPlaceOf(coalesce).map(on -> on + "; or ").orElse("") + replacing;
    return Optional.of(lost(call, "", "made the work before it" + inFew, fix))
        .filter(
            any -> !stage.readsCache && sql.before(coalesce).stream().anyMatch(Operator::computes));
  }

  /** The coalesce that has left the stage with few tasks, where it would have had more. */
  private Optional<Rdd> narrowing() {
    return stage.rdds.stream()
        .filter(rdd -> rdd.name().equals("CoalescedRDD") && rdd.partitions() == stage.tasks.size())
        .filter(
            rdd ->
                job.isNarrow(rdd.partitions())
                    && stage.parentOf(rdd).partitions() > rdd.partitions())
        .findFirst();
  }

  /** A stage that does nothing but write files, in so few tasks that it takes long. */
  Optional<Diagnosis> ofWrite() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    Distribution bytes = stage.spread(task -> task.outputBytes);
    double gain = job.gainBeyondStartUp(stage, bytes.largest().run, bytes.width());
    if (!job.isNarrow(bytes.width())
        || bytes.total() == 0
        || stage.rows() < LONG_WRITE
        || gain < Diagnosis.BEYOND_DOUBT) {
      return Optional.empty();
    }

    Operator exchange =
        sql.inputs.size() == 1 && sql.inputs.get(0).partitioning().isAsked()
            ? sql.inputs.get(0)
            : null;
    Optional<Rdd> repartitioned = stage.rdd(Rdd::isOfRepartition);
    String call;
    String more = "raise its " + tasks + " to " + job.cores();
    Optional<String> setting = Optional.empty();
    if (narrowing().isPresent()) {
      call = "coalesce(" + tasks + ")";
      setting = sql.find("Coalesce").flatMap(new Extension(stage)::inPlaceOf);
    } else if (exchange != null
        && job.isNarrow(tasks)
        && exchange.partitioning().count() == tasks) {
      call = job.repartition(exchange.partitioning());
      // The tasks before the shuffle would do the writing.
      setting =
          new Extension(stage)
              .inPlaceOf(exchange)
              .filter(
                  any -> stage.parents.stream().allMatch(parent -> parent.tasks.size() > tasks));
    } else if (exchange != null
        && exchange.partitioning().isByHash()
        && sql.operators.stream().noneMatch(Operator::computes)) {
      call = job.repartition(exchange.partitioning());
      more =
          "give it a count of " + job.enoughPartitions() + " and a further column with many values";
    } else if (repartitioned.isPresent() && job.isNarrow(tasks)) {
      call = "repartition(" + tasks + ")";
    } else {
      return Optional.empty();
    }
    return Optional.of(
        new Diagnosis(
            Finding.Kind.LOST_PARALLELISM,
            call,
            repartitioned.or(this::narrowing).map(Rdd::callSite).orElse(""),
            job.isNarrow(bytes.filled())
                ? "made the write run in " + Amounts.count(bytes.filled(), "task")
                : "left "
                    + Amounts.share(bytes.most(), bytes.total())
                    + " of the write to one task",
            setting.map(on -> on + "; or, ").orElse("") + "if more files will do, " + more,
            Amounts.count(bytes.filled(), "task")
                + " wrote "
                + Amounts.bytes(bytes.total())
                + " in "
                + Amounts.time(stage.millis())
                + " on "
                + Amounts.count(job.cores(), "core"),
            gain));
  }

  private Diagnosis lost(String call, String site, String cause, String fix) {
    int tasks = stage.tasks.size();
    // Without a coalesce, the work has only as many tasks as the steps before it have.
    int wider = narrowing().map(rdd -> stage.parentOf(rdd).partitions()).orElse(job.cores());
    return new Diagnosis(
        Finding.Kind.LOST_PARALLELISM,
        call,
        site,
        cause,
        fix,
        Amounts.count(tasks, "task")
            + " ran for "
            + Amounts.time(stage.millis())
            + " on "
            + Amounts.count(job.cores(), "core"),
        job.gainOfSpreading(
            stage,
            SHARE_BEFORE_COALESCE * stage.spread(task -> task.end - task.start).most(),
            tasks * Math.max(1, (double) job.cores() / wider)));
  }

  /** Rows may be gathered to be written, but not to be worked on. */
  Optional<Diagnosis> ofGathering() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    if (!job.isNarrow(tasks)
        || sql.inputs.size() != 1
        || sql.operators.stream().noneMatch(Operator::computes)) {
      return Optional.empty();
    }
    Operator.Partitioning how = sql.inputs.get(0).partitioning();
    String inFew = "made the work after it run in " + Amounts.count(tasks, "task");
    String spreading = "repartition(" + job.enoughPartitions() + ")";
    if (how.isAsked() && how.count() == tasks) {
      return Optional.of(
          lost(
              job.repartition(how),
              "",
              inFew,
              "move it to just before the write, or use " + spreading));
    } else if (how.kind().equals("SinglePartition")) {
      return sql.find("Window")
          .map(
              window ->
                  lost(
                      "Window.orderBy(…)",
                      "",
                      "has no partitionBy, so one task got all rows",
                      "add Window.partitionBy(…); or, if unique numbers with gaps will do, use "
                          + job.function("monotonically_increasing_id()")));
    }
    return Optional.empty();
  }

  /**
   * Spark sizes a shuffle by its settings and its bytes, and does not know what its rows will cost.
   */
  Optional<Diagnosis> ofFewShufflePartitions() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    if (!job.isNarrow(tasks)
        || sql.inputs.isEmpty()
        || sql.find("Coalesce").isPresent()
        || stage.rows() < job.enoughPartitions()
        || (sql.operators.stream().noneMatch(Operator::computes)
            && stage.sum(task -> task.run) < COSTLY_ROW * stage.rows())) {
      return Optional.empty();
    }
    Operator.Partitioning how = sql.inputs.get(0).partitioning();
    String inFew = " so the work after it ran in " + Amounts.count(tasks, "task");
    return Optional.of(
            how.count() == tasks
                ? lost(
                    "the shuffle",
                    "",
                    "has as few partitions as spark.sql.shuffle.partitions says," + inFew,
                    "set spark.sql.shuffle.partitions to at least " + job.enoughPartitions())
                : lost(
                    "the shuffle",
                    "",
                    "had so few bytes that Spark merged its partitions," + inFew,
                    "add repartition("
                        + job.enoughPartitions()
                        + ") before the heavy step, or set spark.sql.adaptive.coalescePartitions.enabled to false"))
        .filter(
            found ->
                !how.kind().equals("SinglePartition")
                    && !how.isAsked()
                    && !how.origin().isEmpty()
                    && (how.count() == tasks || sql.readsShuffle("coalesced"))
                    && found.millis() >= Diagnosis.BEYOND_DOUBT);
  }
}
