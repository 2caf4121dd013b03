package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds what is wrong with the shuffle that a stage reads. Skew is judged by rows and bytes, since
 * the first tasks are always slow.
 */
record Shuffles(SparkStage stage, JobContext job) {
  private static final int HOT = 3;
  private static final int DEFAULT_PARTITIONS = 200;
  private static final long MAX_BROADCAST = 100 << 20;

  /** What Spark spends on one core beyond the waits that it measures, in milliseconds. */
  private static final double SHUFFLING_A_ROW = 4e-4;

  private static final double SHUFFLING_A_BYTE = 8e-6;
  private static final double SPILLING_A_BYTE = 1.1e-5;

  /** A Python RDD is shuffled as batches of 10 rows, each of which is pickled too. */
  private static final int COST_OF_A_BATCH = 30;

  private Optional<Operator.Partitioning> byKey() {
    return stage.sql.inputs.stream()
        .map(Operator::partitioning)
        .filter(how -> how.isByHash() && !how.spreads())
        .findFirst();
  }

  private Optional<Operator.Partitioning> asked() {
    return stage.sql.inputs.stream()
        .map(Operator::partitioning)
        .filter(Operator.Partitioning::isAsked)
        .findFirst();
  }

  private Optional<Rdd> keyedRdd() {
    return stage.rdd(
        rdd ->
            rdd.name().matches("ShuffledRDD|CoGroupedRDD")
                && !rdd.isOfRepartition()
                && !rdd.method().startsWith("sortBy"));
  }

  /** The user's call that has brought the rows of a key together. */
  private String call() {
    Fragment sql = stage.sql;
    return byKey()
        .map(
            how ->
                how.isAsked()
                    ? job.repartition(how)
                    : (sql.find("Join").isPresent()
                            ? "join(…, "
                            : sql.find("Window").isPresent() ? "Window.partitionBy(" : "groupBy(")
                        + how.keys().replaceAll("\\b(\\w+)\\b(?=, |$)", "\"$1\"")
                        + ")")
        .or(() -> keyedRdd().map(rdd -> rdd.method() + "(…)"))
        .orElse("the shuffle");
  }

  private String site() {
    return keyedRdd().map(Rdd::callSite).orElse("");
  }

  /**
   * A shuffle that is read locally is not divided by key. One task for each key is just what a
   * write into partition folders wants.
   */
  private boolean isKeyedForWork() {
    return (byKey().isPresent() || keyedRdd().isPresent())
        && stage.sql.find("Coalesce").isEmpty()
        && !stage.sql.readsShuffle("local")
        && !(stage.sql.find("WriteFiles").isPresent()
            && byKey().orElseThrow().isAsked()
            && stage.sql.operators.stream().noneMatch(Operator::computes));
  }

  Optional<Diagnosis> ofFewKeys() {
    Distribution bytes = stage.spread(task -> task.shuffleReadBytes);
    int partitions = byKey().map(Operator.Partitioning::count).orElse(bytes.tasks());
    // Tasks are not partitions where adaptive execution has merged some. Newer releases count the
    // empty ones, and of the others nothing is known.
    long filled =
        stage
            .sql
            .find("AQEShuffleRead")
            .map(read -> partitions - stage.sql.measured(read, "number of empty partitions"))
            .orElse((long) (bytes.tasks() == partitions ? bytes.filled() : partitions));
    if (!isKeyedForWork()
        || filled == 0
        || 4 * filled > partitions
        || filled >= job.enoughPartitions()) {
      return Optional.empty();
    }
    String fix =
        byKey()
            .filter(Operator.Partitioning::isAsked)
            .map(
                how ->
                    "drop the key, as in repartition("
                        + Math.max(how.count(), job.enoughPartitions())
                        + "), or add a column with many values to it")
            .orElseGet(this::fixOfSkew);
    return Optional.of(
        new Diagnosis(
            Finding.Kind.FEW_KEYS,
            call(),
            site(),
            "has so few keys that only "
                + filled
                + " of "
                + Amounts.count(partitions, "partition")
                + " got rows",
            fix,
            "the largest task read "
                + Amounts.share(bytes.most(), bytes.total())
                + " of the shuffle, in "
                + Amounts.time(bytes.largest().run),
            Math.min(job.idleMillis(stage), beyondTheQuickest(bytes.largest()))));
  }

  /** What a task took longer than the quickest, which had to start up too. */
  private double beyondTheQuickest(TaskMetrics task) {
    long quickest = stage.tasks.stream().mapToLong(each -> each.run).min().orElseThrow();
    return task.run - Math.min(quickest, stage.tasks.size() > 1 ? Diagnosis.START_UP : 0);
  }

  Optional<Diagnosis> ofHotKey() {
    Distribution bytes = stage.spread(task -> task.shuffleReadBytes);
    Distribution rows = stage.spread(task -> task.shuffleReadRows);
    // The rows of one key compress well, so bytes alone can hide it.
    Distribution worse = stage.isSql() && rows.width() < bytes.width() ? rows : bytes;
    boolean isJoinedBySpark = stage.sql.find("AQEShuffleRead").isPresent();
    // Merging fills one task up to a size, and gives the next one whatever is left.
    boolean isFullBesideTheRest =
        stage.sql.readsShuffle("coalesced")
            && worse.tasks() == 2
            && worse.largest().partition == 0
            && bytes.most() < 1.5 * stage.settings.advisoryBytes();
    if (!isKeyedForWork()
        || isFullBesideTheRest
        || worse.filled() < 2
        || worse.most() < HOT * worse.usual()
        || worse.width() > (isJoinedBySpark ? 0.8 : 1.5) * job.cores()) {
      return Optional.empty();
    }
    return Optional.of(
        new Diagnosis(
            Finding.Kind.HOT_KEY,
            call(),
            site(),
            "has a key so common that one task got "
                + Amounts.share(worse.most(), worse.total())
                + " of the rows",
            fixOfSkew(),
            "that task had "
                + Amounts.number(worse.most() / worse.usual())
                + " times as much as a typical one, and took "
                + Amounts.time(worse.largest().run),
            job.gainOfSpreading(stage, beyondTheQuickest(worse.largest()), 1)));
  }

  private String fixOfSkew() {
    if (!stage.isSql()) {
      return "use reduceByKey or aggregateByKey where you can, or add a random part to the key and combine twice";
    } else if (stage.sql.find("Join").isPresent() && !byKey().orElseThrow().isAsked()) {
      return broadcastSide()
          .orElse("filter out null keys first, or add a salt to the key on both sides");
    }
    return "add a column with many values to the key, or handle the common key by itself";
  }

  /** Spark cannot broadcast a side whose unmatched rows the join keeps. */
  private Optional<String> broadcastSide() {
    List<Operator> sides = stage.sql.inputs;
    String join = stage.sql.find("Join").orElseThrow().text();
    return stage.parents.stream()
        .filter(parent -> sides.size() == 2 && sides.contains(parent.sql.output))
        .min(Comparator.comparingLong(parent -> parent.sum(task -> task.shuffleWriteBytes)))
        .flatMap(
            smaller -> {
              long bytes = smaller.sum(task -> task.shuffleWriteBytes);
              boolean isLeft = sides.indexOf(smaller.sql.output) == 0;
              return bytes > MAX_BROADCAST
                      || join.matches(
                          isLeft
                              ? "(?s).*(FullOuter|Left(Outer|Semi|Anti)).*"
                              : "(?s).*(Full|Right)Outer.*")
                  ? Optional.empty()
                  : Optional.of(
                      "wrap the "
                          + (isLeft ? "left" : "right")
                          + " side of the join, which has "
                          + Amounts.bytes(bytes)
                          + ", in "
                          + job.function("broadcast(…)"));
            });
  }

  /** Starting a task costs some milliseconds, even if it gets no row. */
  Optional<Diagnosis> ofTooManyPartitions() {
    Distribution bytes = stage.spread(task -> task.shuffleReadBytes);
    double wasted =
        (double) stage.sum(task -> task.shuffleReadBytes == 0 ? task.end - task.start : 0)
            / job.cores();
    if (!isKeyedForWork()
        || bytes.tasks() <= DEFAULT_PARTITIONS
        || 4 * bytes.filled() > bytes.tasks()
        || wasted < Diagnosis.BEYOND_DOUBT) {
      return Optional.empty();
    }
    int wanted = Math.max(2 * bytes.filled(), job.enoughPartitions());
    return Optional.of(
        new Diagnosis(
            Finding.Kind.EMPTY_PARTITIONS,
            call(),
            site(),
            "started "
                + Amounts.count(bytes.tasks(), "task")
                + ", and only "
                + bytes.filled()
                + " got rows",
            stage.isSql() && asked().isEmpty()
                ? "set spark.sql.shuffle.partitions to "
                    + wanted
                    + ", or turn adaptive execution on"
                : "give it " + wanted + " partitions",
            "the empty tasks took " + Amounts.time((long) wasted),
            Math.min(wasted, (double) stage.millis())));
  }

  Optional<Diagnosis> ofNeedlessRepartition() {
    Fragment sql = stage.sql;
    Optional<Operator.Partitioning> asked = asked();
    Optional<Rdd> rdd = stage.rdd(Rdd::isOfRepartition);
    if (stage.parents.size() != 1
        || sql.inputs.size() > 1
        || (asked.isEmpty() && rdd.isEmpty())
        || !stage.parents.get(0).isComplete()) {
      return Optional.empty();
    }
    SparkStage before = stage.parents.get(0);
    Distribution sent = before.spread(task -> task.shuffleWriteBytes);
    int count = asked.map(Operator.Partitioning::count).orElse(stage.tasks.size());
    boolean isShuffledAgain = stage.sum(task -> task.shuffleWriteBytes) > 0;
    boolean keysGoUnused =
        isShuffledAgain
            && sql.operators.stream()
                .allMatch(
                    each ->
                        each.name().matches("Project|Filter|AQEShuffleRead")
                            || each.text().contains("partial_"));
    boolean wasEven = sent.tasks() >= job.cores() && sent.width() >= 0.75 * sent.tasks();
    // More partitions may be wanted for memory or for files, and fewer than the cores are no job
    // for coalesce.
    boolean hasPurpose =
        count < job.cores()
            || count > (isShuffledAgain ? 2 : 1) * sent.tasks()
            || asked.filter(how -> !how.spreads() && !(how.isByHash() && keysGoUnused)).isPresent();
    boolean coalesces = !isShuffledAgain && count < sent.tasks();
    if (!wasEven
        || hasPurpose
        || (coalesces && sent.tasks() % count != 0 && sent.tasks() < 4 * count)) {
      return Optional.empty();
    }
    long rows = before.sum(task -> task.shuffleWriteRows);
    double cost =
        rows * SHUFFLING_A_ROW * (job.isPython() && rdd.isPresent() ? COST_OF_A_BATCH : 1)
            + sent.total() * SHUFFLING_A_BYTE
            + before.sum(task -> task.shuffleWait);
    return Optional.of(
        new Diagnosis(
            Finding.Kind.NEEDLESS_SHUFFLE,
            asked.map(job::repartition).orElse("repartition(" + count + ")"),
            rdd.map(Rdd::callSite).orElse(""),
            "shuffled partitions that were even already"
                + (isShuffledAgain ? ", just before another shuffle" : ""),
            sql.inputs.stream()
                    .findFirst()
                    .flatMap(new Extension(stage)::inPlaceOf)
                    .map(on -> on + "; or ")
                    .orElse("")
                + (coalesces ? "use coalesce(" + count + ")" : "remove it"),
            "it moved "
                + Amounts.bytes(sent.total())
                + " from "
                + Amounts.count(sent.tasks(), "partition"),
            Math.min(cost / job.cores(), 0.7 * (before.millis() + stage.millis()))));
  }

  Optional<Diagnosis> ofSpill() {
    long spilled = stage.sum(task -> task.spilledToDisk);
    long read = stage.sum(task -> task.shuffleReadBytes);
    if (read == 0 || 4 * spilled < read) {
      return Optional.empty();
    }
    TaskMetrics worst = stage.spread(task -> task.spilledFromMemory).largest();
    long wanted =
        stage.tasks.size()
            * Math.max(
                4, Math.min(64, 2 * (worst.spilledFromMemory / Math.max(1, worst.peakMemory) + 1)));
    Optional<Operator.Partitioning> asked = asked();
    String fix =
        asked
            .map(
                how ->
                    "use "
                        + job.repartition(
                            new Operator.Partitioning(how.kind(), how.keys(), (int) wanted, "")))
            .orElse(
                !stage.isSql()
                    ? "give it " + wanted + " partitions"
                    : "set spark.sql.shuffle.partitions to "
                        + wanted
                        + (stage.sql.find("AQEShuffleRead").isPresent()
                            ? ", and lower spark.sql.adaptive.advisoryPartitionSizeInBytes"
                            : ""));
    return Optional.of(
        new Diagnosis(
            Finding.Kind.SPILL,
            asked.map(job::repartition).orElseGet(this::call),
            site(),
            "made partitions too large for a task's memory",
            fix,
            Amounts.count(stage.tasks.size(), "task")
                + " spilled "
                + Amounts.bytes(spilled)
                + " to disk",
            Math.min(
                spilled * SPILLING_A_BYTE / Math.min(job.cores(), stage.tasks.size()),
                0.5 * stage.millis())));
  }
}
