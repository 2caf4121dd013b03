package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Finds why a stage has left cores idle, other than by its keys. */
record IdleCores(SparkStage stage, Setting on) {
  /**
   * The log does not tell the work before a coalesce from the write after it, which stays in few
   * tasks.
   */
  private static final double SHARE_BEFORE_COALESCE = 0.8;

  /** A stage that could keep this share of the cores busy is wide enough. */
  private static final double ENOUGH = 0.7;

  private boolean isNarrow(double width) {
    return width < ENOUGH * on.cores();
  }

  Optional<Diagnosis> ofCoalesce() {
    Fragment sql = stage.sql;
    int tasks = stage.tasks.size();
    Optional<String> site =
        sql.find("Coalesce")
            .filter(coalesce -> sql.before(coalesce).stream().anyMatch(Operator::computes))
            .map(coalesce -> "")
            .or(() -> stage.rdd(this::narrowsWork).map(Rdd::callSite));
    return site.filter(any -> isNarrow(tasks))
        .map(
            where ->
                new Diagnosis(
                    Finding.Kind.LOST_PARALLELISM,
                    "coalesce(" + tasks + ")",
                    where,
                    "made the work before it run in " + Amounts.count(tasks, "task"),
                    "use repartition(" + tasks + ")",
                    fewTasks(),
                    on.gainOfSpreading(stage, SHARE_BEFORE_COALESCE * stage.millis(), tasks)));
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

  private String fewTasks() {
    return Amounts.count(stage.tasks.size(), "task")
        + " ran for "
        + Amounts.time(stage.millis())
        + " on "
        + Amounts.count(on.cores(), "core");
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
    double gain = on.gainOfSpreading(stage, SHARE_BEFORE_COALESCE * stage.millis(), tasks);
    if (how.isAsked() && how.count() == tasks) {
      return Optional.of(
          new Diagnosis(
              Finding.Kind.LOST_PARALLELISM,
              on.repartition(how),
              "",
              "made the work after it run in " + Amounts.count(tasks, "task"),
              "move it to just before the write, or use repartition(" + on.enoughPartitions() + ")",
              fewTasks(),
              gain));
    }
    return sql.find("Window")
        .filter(window -> how.kind().equals("SinglePartition"))
        .map(
            window ->
                new Diagnosis(
                    Finding.Kind.LOST_PARALLELISM,
                    "Window.orderBy(…)",
                    "",
                    "has no partitionBy, so one task got all rows",
                    "add Window.partitionBy(…), or number the rows with "
                        + on.function("monotonically_increasing_id()"),
                    fewTasks(),
                    gain));
  }

  Optional<Diagnosis> ofUnsplittableInput() {
    Fragment sql = stage.sql;
    Spread bytes = stage.spread(task -> task.inputBytes);
    Spread rows = stage.spread(task -> task.inputRows);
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
    String spreading = ", or add repartition(" + on.enoughPartitions() + ") right after the read";
    double gain = on.gainOfSpreading(stage, (double) rows.largest().run, rows.width());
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
                      "met a file that cannot be split, as gzip cannot",
                      "cut it into several with 'divvy rebalance'" + spreading,
                      evidence,
                      gain));
    }
    long split =
        Math.min(
            stage.settings.maxPartitionBytes(),
            Math.max(
                stage.settings.openCost(), sql.measured(scan, "size of files read") / on.cores()));
    boolean isColumnar = scan.name().matches(".*(parquet|orc).*");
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
                isColumnar
                    ? "met a file with too few row groups to be split"
                    : "met a file that cannot be split, as gzip and multi-line records cannot",
                "cut it into several with 'divvy rebalance'" + spreading,
                evidence,
                gain))
        .filter(any -> isOnePiece);
  }

  Optional<Diagnosis> ofFilter() {
    Fragment sql = stage.sql;
    Operator filter =
        sql.operators.stream()
            .filter(operator -> operator.name().equals("Filter"))
            .filter(operator -> leavesFew(stage.spread(rowsOf(operator))))
            .reduce((later, earlier) -> earlier)
            .orElse(null);
    ToLongFunction<Task> left =
        filter != null ? rowsOf(filter) : task -> task.outputRows + task.shuffleWriteBytes;
    Spread rows = stage.spread(left);
    boolean isFixed =
        stage.isSpreadNext()
            && (filter == null || sql.after(filter).stream().noneMatch(Operator::computes));
    Spread read = stage.spread(task -> task.inputRows + task.shuffleReadRows);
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
            "filter("
                + (filter == null
                    ? "…"
                    : filter.text().replaceFirst("^Filter \\(?(.*?)\\)?$", "$1"))
                + ")",
            stage.rdd(rdd -> rdd.method().equals("filter")).map(Rdd::callSite).orElse(""),
            "left rows in only "
                + rows.filled()
                + " of "
                + Amounts.count(rows.tasks(), "partition"),
            "add repartition(" + on.enoughPartitions() + ") after it",
            "the fullest task took "
                + Amounts.time(rows.largest().run)
                + ", and an empty one "
                + Amounts.time(withoutRows),
            on.gainOfSpreading(stage, (double) (rows.largest().run - withoutRows), rows.width())));
  }

  private static ToLongFunction<Task> rowsOf(Operator operator) {
    long id = operator.metrics().getOrDefault("number of output rows", -1L);
    return task -> task.metric(id);
  }

  private boolean leavesFew(Spread rows) {
    return rows.filled() > 0 && 2 * rows.filled() <= rows.tasks() && isNarrow(rows.width());
  }
}
