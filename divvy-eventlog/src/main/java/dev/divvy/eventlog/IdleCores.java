package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Finds why a stage has left cores idle, other than by its keys. */
record IdleCores(SparkStage stage, JobContext job) {
  /**
   * The log does not tell the work before a coalesce from the write after it, which stays in few
   * tasks.
   */
  private static final double SHARE_BEFORE_COALESCE = 0.8;

  /** A stage that could keep this share of the cores busy is wide enough. */
  private static final double ENOUGH = 0.7;

  /**
   * A row that takes so many milliseconds is being worked on, even if the plan does not show by
   * what.
   */
  private static final double COSTLY_ROW = 0.05;

  /** What the task that has a row still spends on it after a repartition, in milliseconds. */
  private static final double SENDING_A_ROW = 1e-3;

  private boolean isNarrow(double width) {
    return width < ENOUGH * job.cores();
  }

  Optional<Diagnosis> ofCoalesce() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    String call = "coalesce(" + tasks + ")";
    String inFew = " run in " + Amounts.count(tasks, "task");
    String replacing = "replace it with repartition(" + tasks + ")";
    Operator coalesce = sql.find("Coalesce").orElse(null);
    if (!isNarrow(tasks)) {
      return Optional.empty();
    } else if (coalesce == null) {
      // The log does not show on which side of an RDD's coalesce the work is.
      return stage
          .rdd(this::narrowsWork)
          .map(
              rdd ->
                  lost(
                      call,
                      rdd.callSite(),
                      "made its whole stage" + inFew,
                      replacing + ", after the heavy steps"));
    } else if (sql.after(coalesce).stream().anyMatch(Operator::computes)) {
      return Optional.of(
          lost(
              call,
              "",
              "made the work after it" + inFew,
              replacing + ", and move that to just before the write"));
    }
    return Optional.of(lost(call, "", "made the work before it" + inFew, replacing))
        .filter(any -> sql.before(coalesce).stream().anyMatch(Operator::computes));
  }

  private Diagnosis lost(String call, String site, String cause, String fix) {
    return new Diagnosis(
        Finding.Kind.LOST_PARALLELISM,
        call,
        site,
        cause,
        fix,
        Amounts.count(stage.tasks.size(), "task")
            + " ran for "
            + Amounts.time(stage.millis())
            + " on "
            + Amounts.count(job.cores(), "core"),
        job.gainOfSpreading(stage, SHARE_BEFORE_COALESCE * stage.millis(), stage.tasks.size()));
  }

  private boolean narrowsWork(Rdd rdd) {
    return rdd.name().equals("CoalescedRDD")
        && stage.rdds.stream()
            .anyMatch(
                parent ->
                    rdd.parents().contains(parent.id())
                        && parent.partitions() > rdd.partitions()
                        && !parent.parents().isEmpty());
  }

  /** Rows may be gathered to be written, but not to be worked on. */
  Optional<Diagnosis> ofGathering() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    if (!isNarrow(tasks)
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
    if (!isNarrow(tasks)
        || sql.inputs.isEmpty()
        || sql.find("Coalesce").isPresent()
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
                    && found.millis() >= Diagnosis.BEYOND_DOUBT);
  }

  Optional<Diagnosis> ofUnsplittableInput() {
    Fragment sql = stage.sql;
    Distribution bytes = stage.spread(task -> task.inputBytes);
    Distribution rows = stage.spread(task -> task.inputRows);
    Operator scan =
        sql.operators.stream()
            .filter(
                operator ->
                    operator.metrics().containsKey("size of files read")
                        && !operator.text().contains("Bucketed: true"))
            .findFirst()
            .orElse(null);
    boolean isFixed =
        stage.isSpreadNext()
            && (scan == null || sql.after(scan).stream().noneMatch(Operator::computes));
    if (isFixed
        || !isNarrow(rows.width())
        || sql.find("Coalesce").isPresent()
        || sql.find("Limit").isPresent()
        || stage.rdd(rdd -> rdd.name().equals("CoalescedRDD")).isPresent()) {
      return Optional.empty();
    }
    String evidence =
        "one task read "
            + Amounts.share(rows.most(), rows.total())
            + " of the rows, in "
            + Amounts.time(rows.largest().run);
    String spreading = ", or add repartition(" + job.enoughPartitions() + ") right after the read";
    double gain = job.gainOfSpreading(stage, (double) rows.largest().run, rows.width());
    if (scan == null) {
      // Hadoop gives a file that can be split at least two tasks.
      return stage
          .rdd(Rdd::readsFiles)
          .filter(rdd -> bytes.most() > 256 << 20 || (bytes.tasks() == 1 && bytes.most() > 1 << 20))
          .map(
              rdd ->
                  new Diagnosis(
                      Finding.Kind.UNSPLITTABLE_INPUT,
                      rdd.method() + "(…)",
                      rdd.callSite(),
                      "read a file that only one task can read, such as gzip",
                      "cut the input into more files with 'divvy rebalance'" + spreading,
                      evidence,
                      gain));
    }
    long split =
        Math.min(
            stage.settings.maxPartitionBytes(),
            Math.max(
                stage.settings.openCost(), sql.measured(scan, "size of files read") / job.cores()));
    boolean isColumnar = scan.name().matches("(?i)Scan (parquet|orc)\\b.*");
    // Of a columnar file that Spark has split, only the part with the row group has rows. A pushed
    // filter can empty parts too.
    boolean isOnePiece =
        isColumnar
            ? rows.filled() < rows.tasks() && scan.text().contains("PushedFilters: []")
            : bytes.most() > 1.5 * split;
    return Optional.of(
            new Diagnosis(
                Finding.Kind.UNSPLITTABLE_INPUT,
                SmallFiles.readCall(scan),
                "",
                !isOnePiece
                    ? "read too few files to use all cores, and Spark did not split them"
                    : isColumnar
                        ? "read a file with too few row groups to be split"
                        : "read a gzip or multi-line file, which only one task can read",
                "cut the input into more files with 'divvy rebalance'" + spreading,
                evidence,
                gain))
        .filter(
            any ->
                isOnePiece
                    || (gain >= Diagnosis.BEYOND_DOUBT
                        && isNarrow(stage.tasks.size())
                        && sql.after(scan).stream().anyMatch(Operator::computes)));
  }

  Optional<Diagnosis> ofFilter() {
    Fragment sql = stage.sql;
    Operator filter =
        sql.operators.stream()
            .filter(operator -> operator.name().equals("Filter"))
            .filter(operator -> leavesFew(stage.spread(rowsOf(operator))))
            .reduce((later, earlier) -> earlier)
            .orElse(null);
    ToLongFunction<TaskMetrics> left =
        filter != null ? rowsOf(filter) : task -> task.outputRows + task.shuffleWriteBytes;
    Distribution rows = stage.spread(left);
    boolean isFixed =
        stage.isSpreadNext()
            && (filter == null || sql.after(filter).stream().noneMatch(Operator::computes));
    Distribution read = stage.spread(task -> task.inputRows + task.shuffleReadRows);
    if (isFixed
        || (stage.isSql() && filter == null)
        || !leavesFew(rows)
        || (filter == null && isNarrow(read.width()))) {
      return Optional.empty();
    }
    long withoutRows =
        (long)
            stage.tasks.stream()
                .filter(task -> left.applyAsLong(task) == 0)
                .mapToLong(task -> task.run)
                .average()
                .orElse(0);
    return Optional.of(
        new Diagnosis(
            Finding.Kind.EMPTY_PARTITIONS,
            filter == null || filter.columns().isEmpty()
                ? "filter(…)"
                : "filter(… " + String.join(", ", filter.columns()) + " …)",
            stage.rdd(rdd -> rdd.method().equals("filter")).map(Rdd::callSite).orElse(""),
            "left rows in only "
                + rows.filled()
                + " of "
                + Amounts.count(rows.tasks(), "partition"),
            "add repartition(" + job.enoughPartitions() + ") after it",
            "the fullest task took "
                + Amounts.time(rows.largest().run)
                + ", and an empty one "
                + Amounts.time(withoutRows),
            job.gainOfSpreading(
                stage,
                Math.max(
                    0,
                    rows.largest().run
                        - withoutRows
                        - (filter == null ? 0 : SENDING_A_ROW * rows.most())),
                rows.width())));
  }

  private static ToLongFunction<TaskMetrics> rowsOf(Operator operator) {
    long id = operator.metrics().getOrDefault("number of output rows", -1L);
    return task -> task.metric(id);
  }

  private boolean leavesFew(Distribution rows) {
    return rows.filled() > 0 && 2 * rows.filled() <= rows.tasks() && isNarrow(rows.width());
  }
}
