package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Finds a stage in which most tasks have no rows to work on. */
record EmptyPartitions(SparkStage stage, JobContext job) {
  /** What the task that has a row still spends on it after a repartition, in milliseconds. */
  private static final double SENDING_A_ROW = 1e-3;

  /** Spark and a Python worker need far fewer milliseconds for a task without rows. */
  private static final long COSTLY_SET_UP = 250;

  /** The most that a task is taken to wait for a store, in milliseconds. */
  private static final double OPENING = 500;

  private static final double FETCHING_A_BYTE = 5e-5;

  Optional<Diagnosis> ofFilter() {
    Fragment sql = stage.sql;
    Operator filter =
        sql.operators.stream()
            .filter(each -> each.name().equals("Filter") && empties(rowsInto(each), each::rowsIn))
            .reduce((later, earlier) -> earlier)
            .orElse(null);
    boolean isFixed =
        stage.isSpreadNext()
            && (filter == null || sql.after(filter).stream().noneMatch(Operator::computes));
    if (isFixed || (filter == null && !isEmptiedAsRdd())) {
      return Optional.empty();
    }
    ToLongFunction<TaskMetrics> left = filter != null ? filter::rowsIn : TaskMetrics::produced;
    Distribution rows = stage.spread(left);
    long withoutRows = stage.usualRun(task -> left.applyAsLong(task) == 0);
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
                rows.largest().run
                    - withoutRows
                    - (filter == null ? 0 : SENDING_A_ROW * rows.most()),
                rows.width())));
  }

  /**
   * Python's steps all look like one. A collection's elements are not counted, but they are dealt
   * out evenly, so every task had some if more rows came out than there are tasks.
   */
  private boolean isEmptiedAsRdd() {
    boolean hasCollection = stage.rdd(Rdd::isUsersCollection).isPresent();
    return stage.rdd(rdd -> rdd.method().equals("filter") || rdd.isPython()).isPresent()
        && empties(
            hasCollection && stage.rows() >= stage.tasks.size() ? task -> 1 : TaskMetrics::rowsRead,
            TaskMetrics::produced);
  }

  /** Whether a step got rows in enough tasks, and left some in at most half of those. */
  private boolean empties(ToLongFunction<TaskMetrics> before, ToLongFunction<TaskMetrics> after) {
    Distribution got = stage.spread(before);
    Distribution left = stage.spread(after);
    return left.filled() > 0
        && 2 * left.filled() <= got.filled()
        && job.isNarrow(left.width())
        && !job.isNarrow(got.width());
  }

  private ToLongFunction<TaskMetrics> rowsInto(Operator operator) {
    return stage.sql.before(operator).stream()
        .filter(Operator::countsRows)
        .findFirst()
        .<ToLongFunction<TaskMetrics>>map(source -> source::rowsIn)
        .orElse(TaskMetrics::rowsRead);
  }

  /** A function of a whole partition that takes its time even where there is no row. */
  Optional<Diagnosis> ofSetUp() {
    Optional<Operator> planned =
        stage.sql.operators.stream()
            .filter(each -> each.name().matches("MapPartitions|(Python)?MapIn(Pandas|Arrow)"))
            .findFirst();
    Optional<Rdd> rdd = stage.rdds.stream().filter(Rdd::mapsPartitions).findFirst();
    // The first task on each core is slow for other reasons.
    if ((planned.isEmpty() && rdd.isEmpty() && !stage.isForEachPartition)
        || stage.tasks.size() < 3 * job.cores()
        || stage.rdds.stream().anyMatch(each -> each.method().endsWith("EvalPython"))) {
      return Optional.empty();
    }
    String call =
        planned
            .map(each -> each.name().replaceFirst("(Python)?Map", "map"))
            .orElse(stage.isForEachPartition ? "foreachPartition" : "mapPartitions");
    return planned
        .map(each -> Stream.of(rowsInto(each)))
        .orElseGet(this::rowsIntoRdd)
        .flatMap(rows -> ofSetUp(call, rdd.map(Rdd::callSite).orElse(""), rows).stream())
        .findFirst();
  }

  /** The measures that may show which tasks had rows for an RDD's function. */
  private Stream<ToLongFunction<TaskMetrics>> rowsIntoRdd() {
    // The tasks of a DataFrame's RDD count the rows of its operators, though no plan is logged.
    Stream<ToLongFunction<TaskMetrics>> ofOperators =
        stage.isSql() ? Stream.empty() : stage.metricIds().mapToObj(id -> task -> task.metric(id));
    boolean isFiltered = stage.rdd(rdd -> rdd.method().equals("filter")).isPresent();
    return Stream.concat(
        ofOperators,
        isFiltered
            ? Stream.of(TaskMetrics::rowsRead, TaskMetrics::produced)
            : Stream.of(TaskMetrics::rowsRead));
  }

  private Optional<Diagnosis> ofSetUp(String call, String site, ToLongFunction<TaskMetrics> rows) {
    boolean countsInput = stage.sum(TaskMetrics::rowsRead) > 0;
    List<Double> setUps =
        stage.tasks.stream()
            .filter(task -> rows.applyAsLong(task) == 0)
            .map(task -> task.run - reading(task, countsInput))
            .sorted(Comparator.naturalOrder())
            .toList();
    int filled = stage.tasks.size() - setUps.size();
    if (filled == 0 || filled >= setUps.size()) {
      return Optional.empty();
    }
    double setUp = setUps.get(setUps.size() / 4);
    int wanted = Math.max(filled, job.cores());
    double gain =
        Math.min(setUp * (stage.tasks.size() - wanted) / job.cores(), stage.millis() - setUp);
    return Optional.of(
            new Diagnosis(
                Finding.Kind.EMPTY_PARTITIONS,
                call + "(…)",
                site,
                "ran its set-up in "
                    + Amounts.count(stage.tasks.size(), "partition")
                    + ", and only "
                    + Amounts.number(filled)
                    + " had rows",
                "return before the set-up if the partition is empty, or add repartition("
                    + wanted
                    + ") before it",
                "a task without rows still took " + Amounts.time((long) setUp),
                gain))
        .filter(any -> setUp >= COSTLY_SET_UP && gain >= Diagnosis.BEYOND_DOUBT);
  }

  /** The most that a task may have spent on reading rows and on filtering them out. */
  private static double reading(TaskMetrics task, boolean countsInput) {
    boolean hadNoRows = countsInput && task.rowsRead() == 0;
    return (hadNoRows ? 0 : Math.min(task.cpu, task.run))
        + task.shuffleWait
        + (task.inputBytes > 0 ? OPENING + FETCHING_A_BYTE * task.inputBytes : 0);
  }
}
