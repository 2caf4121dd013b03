package dev.divvy.eventlog;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Optional;

/** Finds a stage whose source has too few partitions: files, a database, or a collection. */
record Sources(SparkStage stage, JobContext job) {
  /** A smaller piece is read in a moment, so cutting it is no help. */
  private static final long WORTH_CUTTING = 16 << 20;

  /** With fewer rows, the time goes into the database's query or into one call of a function. */
  private static final long WORTH_DIVIDING = 1_000;

  /** A task that reads so many times its share of a file has read past the end of its split. */
  private static final double OVERRUN = 1.5;

  /** Whether the stage has as many tasks as its source has made partitions, and reads all of it. */
  private boolean followsSource() {
    return !stage.readsCache
        && stage.parents.isEmpty()
        && stage.sql.find("Limit").isEmpty()
        && stage.rdds.stream().noneMatch(rdd -> rdd.name().equals("CoalescedRDD"));
  }

  Optional<Diagnosis> ofDatabase() {
    Distribution rows = stage.spread(task -> task.inputRows);
    double gain = job.gainBeyondStartUp(stage, rows.largest().run, rows.width());
    if (!followsSource()
        || stage.rdds.stream().noneMatch(rdd -> rdd.name().equals("JDBCRDD"))
        || stage.sum(task -> task.inputBytes) > 0
        || !job.isNarrow(rows.width())
        || rows.most() < WORTH_DIVIDING
        || gain < Diagnosis.BEYOND_DOUBT) {
      return Optional.empty();
    }
    boolean isUneven = !job.isNarrow(rows.tasks());
    return Optional.of(
        new Diagnosis(
            Finding.Kind.LOST_PARALLELISM,
            "read.jdbc(…)",
            "",
            isUneven
                ? "divided the table so unevenly that few tasks read most of it"
                : "read the table in " + Amounts.count(rows.tasks(), "task"),
            isUneven
                ? "set lowerBound and upperBound to the range of partitionColumn, or take a column whose values are spread evenly"
                : "give it partitionColumn, lowerBound, upperBound and numPartitions="
                    + job.cores()
                    + ", if the database can serve so many connections",
            "one task read "
                + Amounts.count(rows.most(), "row")
                + " in "
                + Amounts.time(rows.largest().run),
            gain));
  }

  /**
   * Spark counts no elements of a collection. Several slices may have one element each, so they
   * count only if many rows come out.
   */
  Optional<Diagnosis> ofCollection() {
    int tasks = stage.tasks.size();
    TaskMetrics longest = stage.spread(task -> task.run).largest();
    double gain = job.gainBeyondStartUp(stage, longest.run, tasks);
    long written = stage.sum(task -> task.outputRows);
    boolean hasManyRows = stage.rows() >= WORTH_DIVIDING;
    if (!followsSource()
        || !job.isNarrow(tasks)
        || gain < Diagnosis.BEYOND_DOUBT
        || (!hasManyRows && (tasks > 1 || written == 1))
        || stage.rdds.stream().anyMatch(Rdd::isBarrier)) {
      return Optional.empty();
    }
    boolean isRange = hasManyRows && stage.sql.find("Range").isPresent();
    return stage.rdds.stream()
        .filter(rdd -> rdd.name().equals("ParallelCollectionRDD") && rdd.partitions() == tasks)
        .filter(rdd -> isRange || rdd.isUsersCollection())
        .findFirst()
        .map(
            rdd ->
                new Diagnosis(
                    Finding.Kind.LOST_PARALLELISM,
                    isRange ? "range(…)" : "parallelize(…)",
                    isRange ? "" : rdd.callSite(),
                    "made only " + Amounts.count(tasks, "partition") + " for the work after it",
                    "give it "
                        + job.enoughPartitions()
                        + " partitions"
                        + (hasManyRows ? "" : ", if it has so many elements"),
                    "one task ran for "
                        + Amounts.time(longest.run)
                        + " on "
                        + Amounts.count(job.cores(), "core"),
                    gain));
  }

  Optional<Diagnosis> ofFiles() {
    Distribution rows = stage.spread(task -> task.inputRows);
    if (!followsSource() || rows.filled() == 0 || !job.isNarrow(rows.width())) {
      return Optional.empty();
    }
    Fragment sql = stage.sql;
    return sql.operators.stream()
        .filter(each -> each.scan() != null && sql.measured(each, "size of files read") > 0)
        .filter(each -> !each.text().contains("Bucketed: true"))
        .findFirst()
        .flatMap(scan -> ofScan(scan, rows))
        .or(() -> ofHadoopFiles(rows));
  }

  /** {@code textFile} gives a file that can be split at least two tasks. */
  private Optional<Diagnosis> ofHadoopFiles(Distribution rows) {
    long most = stage.spread(task -> task.inputBytes).most();
    return stage
        .rdd(Rdd::readsFiles)
        .filter(any -> !stage.isSpreadNext())
        .filter(
            rdd ->
                most > 256 << 20
                    || (rows.tasks() == 1 && most > 1 << 20 && rdd.method().equals("textFile")))
        .map(
            rdd ->
                unsplit(
                    rdd.method() + "(…)",
                    rdd.callSite(),
                    "read a file that only one task can read, such as gzip",
                    rows,
                    job.gainOfSpreading(stage, (double) rows.largest().run, rows.width())));
  }

  private Optional<Diagnosis> ofScan(Operator operator, Distribution rows) {
    Fragment sql = stage.sql;
    Scan scan = requireNonNull(operator.scan());
    boolean hasWork = sql.after(operator).stream().anyMatch(Operator::computes);
    if (stage.isSpreadNext() && !hasWork) {
      return Optional.empty();
    }
    long most = stage.spread(task -> task.inputBytes).most();
    long size = sql.measured(operator, "size of files read");
    boolean isSplit = rows.tasks() > sql.measured(operator, "number of files read");
    SparkSettings settings = stage.settings;
    long split =
        Math.min(settings.maxPartitionBytes(), Math.max(settings.openCost(), size / job.cores()));
    // Of a columnar file that Spark has split, only the parts with a row group have rows. A filter
    // by value can empty parts too.
    boolean hasFewRowGroups =
        scan.isColumnar()
            && isSplit
            && rows.filled() < rows.tasks()
            && (scan.filters().isEmpty() || most > OVERRUN * size / rows.tasks());
    boolean isCompressed =
        scan.isText() && most > OVERRUN * (isSplit ? settings.maxPartitionBytes() : split);
    if (hasFewRowGroups || isCompressed) {
      return Optional.of(
          unsplit(
              scan.call(),
              "",
              hasFewRowGroups
                  ? "read a file with too few row groups to be split"
                  : "read a gzip or multi-line file, which only one task can read",
              rows,
              job.gainOfSpreading(
                  stage,
                  (double) (rows.largest().run - stage.usualRun(task -> task.inputRows == 0)),
                  rows.width())));
    }
    // A small input with costly work after it. The first task to read from a store is slow anyway.
    double gain =
        job.gainBeyondStartUp(stage, rows.largest().run - Diagnosis.START_UP, rows.width());
    return Optional.of(
            unsplit(
                scan.call(),
                "",
                "made only " + Amounts.count(rows.tasks(), "partition") + " for the work after it",
                rows,
                gain))
        .filter(
            any ->
                hasWork
                    && job.isNarrow(rows.tasks())
                    && rows.most() >= job.enoughPartitions()
                    && gain >= Diagnosis.BEYOND_DOUBT);
  }

  private Diagnosis unsplit(
      String call, String site, String cause, Distribution rows, double gain) {
    return new Diagnosis(
        Finding.Kind.UNSPLITTABLE_INPUT,
        call,
        site,
        cause,
        (rows.largest().inputBytes < WORTH_CUTTING
                ? ""
                : "cut the input into more files with 'divvy rebalance', or ")
            + "add repartition("
            + job.enoughPartitions()
            + ") right after the read",
        "one task read "
            + Amounts.share(rows.most(), rows.total())
            + " of the rows, in "
            + Amounts.time(rows.largest().run),
        gain);
  }
}
