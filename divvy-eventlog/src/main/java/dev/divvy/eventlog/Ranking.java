package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Diagnoses each stage, joins those of one call, and keeps what is worth the user's time. */
final class Ranking {
  private static final double MIN_SHARE = 0.05;
  private static final long MIN_MILLIS = 40;

  /** In a long application, so much is worth having even as a small share. */
  private static final long PLENTY_MILLIS = 120_000;

  /**
   * With fewer rows, a stage's first seconds are only Spark starting up. An RDD's rows are often
   * not counted at all.
   */
  private static final long FEW_ROWS = 15_000;

  private static final long WITH_FEW_ROWS_MILLIS = 5_000;
  private static final long WITH_UNCOUNTED_ROWS_MILLIS = 500;

  /** A cluster's new executors and its remote stores make any first task some seconds longer. */
  private static final long ON_A_CLUSTER_MILLIS = 3_000;

  /** Nobody misses less than a second in an application that lasts so long. */
  private static final long LONG_LIFE_MILLIS = 30_000;

  /** What these save is the idle time of cores, which stages that run side by side share. */
  private static final Set<Finding.Kind> OF_IDLE_CORES =
      Set.of(
          Finding.Kind.LOST_PARALLELISM,
          Finding.Kind.UNSPLITTABLE_INPUT,
          Finding.Kind.HOT_KEY,
          Finding.Kind.FEW_KEYS);

  private Ranking() {}

  static List<Advice.Problem> of(Application application) {
    CoreUsage load = new CoreUsage(application.stages());
    List<SparkStage> judged =
        application.stages().stream()
            .filter(stage -> stage.isComplete() && !stage.joinsFiles)
            .toList();
    Stream<Case> ofOneStage =
        judged.stream()
            .filter(stage -> !stage.isAccelerated)
            .flatMap(
                stage ->
                    diagnose(stage, new JobContext(stage.cores, application.isPython, load))
                        .map(found -> new Case(List.of(stage), found)));
    Map<List<Object>, List<Case>> byCall =
        Stream.concat(ofOneStage, RepeatedScans.of(judged))
            .collect(
                Collectors.groupingBy(
                    found ->
                        List.of(found.diagnosis().kind(), found.diagnosis().call(), found.line()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    long total = SparkStage.millisOf(application.stages());
    double least =
        Math.max((double) leastMillis(application), Math.min(MIN_SHARE * total, PLENTY_MILLIS));
    return byCall.values().stream()
        .map(cases -> join(cases, total))
        .filter(problem -> problem.saving().toMillis() >= least)
        .sorted(Comparator.comparing(Advice.Problem::saving).reversed())
        .toList();
  }

  private static long leastMillis(Application application) {
    if (!application.executors.isLocal()) {
      return ON_A_CLUSTER_MILLIS;
    }
    return application.lifetime() > LONG_LIFE_MILLIS ? 1_000 : MIN_MILLIS;
  }

  /** A stage has one reason for its idle cores or its spills: the first that holds. */
  private static Stream<Diagnosis> diagnose(SparkStage stage, JobContext job) {
    IdleCores idle = new IdleCores(stage, job);
    Shuffles shuffles = new Shuffles(stage, job);
    Sources sources = new Sources(stage, job);
    SmallFiles files = new SmallFiles(stage, job);
    EmptyPartitions empty = new EmptyPartitions(stage, job);
    Optional<Diagnosis> byRows =
        idle.ofCoalesce()
            .or(idle::ofGathering)
            .or(idle::ofWrite)
            .or(shuffles::ofFewKeys)
            .or(shuffles::ofHotKey)
            .or(sources::ofFiles)
            .or(empty::ofFilter)
            .or(idle::ofFewShufflePartitions)
            .or(shuffles::ofSpill)
            .filter(
                found ->
                    stage.rows() >= FEW_ROWS
                        || found.millis()
                            >= (stage.rows() == 0 && !stage.isSql()
                                ? WITH_UNCOUNTED_ROWS_MILLIS
                                : WITH_FEW_ROWS_MILLIS));
    Optional<Diagnosis> balance =
        empty
            .ofSetUp()
            .or(sources::ofDatabase)
            .or(sources::ofCollection)
            .or(() -> byRows)
            .or(shuffles::ofTooManyPartitions);
    Optional<Diagnosis> written = files.ofWrite();
    Optional<Diagnosis> needless =
        shuffles
            .ofNeedlessRepartition()
            .filter(found -> written.isEmpty() && stage.parents.get(0).rows() >= FEW_ROWS);
    return Stream.of(balance, needless, files.ofRead(), written).flatMap(Optional::stream);
  }

  private static Advice.Problem join(List<Case> cases, long total) {
    Case worst =
        Collections.max(cases, Comparator.comparingDouble(each -> each.diagnosis().millis()));
    Diagnosis found = worst.diagnosis();
    List<SparkStage> stages =
        cases.stream().flatMap(each -> each.stages().stream()).distinct().toList();
    long saving =
        Math.min(
            OF_IDLE_CORES.contains(found.kind()) ? SparkStage.millisOf(stages) : total,
            Math.round(cases.stream().mapToDouble(each -> each.diagnosis().millis()).sum()));
    String message =
        found.call()
            + " "
            + found.cause()
            + (cases.size() > 1 ? ", " + Amounts.number(cases.size()) + " times" : "")
            + "; a fix saves up to "
            + Amounts.time(saving)
            + " of "
            + Amounts.time(total);
    return new Advice.Problem(
        new Finding(found.kind(), message, new Remedy(found.fix(), List.of(), false)),
        Duration.ofMillis(saving),
        found.call(),
        worst.line(),
        (worst.stages().size() > 1
                ? "from stage " + worst.stages().get(0).id + " on, "
                : "in stage " + worst.stages().get(0).id + ", ")
            + found.evidence(),
        stages.stream().map(stage -> stage.id).toList());
  }
}
