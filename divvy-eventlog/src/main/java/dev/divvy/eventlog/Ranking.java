package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  private static final long START_UP_MILLIS = 2_000;

  private record Case(SparkStage stage, Diagnosis diagnosis) {
    Optional<String> line() {
      return Optional.of(CallSites.lineOf(diagnosis.site(), ""))
          .filter(line -> !line.isEmpty() && stage.sites.traced().isEmpty())
          .or(() -> stage.sites.find(diagnosis.call()));
    }
  }

  private Ranking() {}

  static List<Advice.Problem> of(Application application) {
    JobContext job =
        new JobContext(
            application.cores(), application.isPython, new CoreUsage(application.stages()));
    Map<List<Object>, List<Case>> byCall = new LinkedHashMap<>();
    application.stages().stream()
        .filter(SparkStage::isComplete)
        .flatMap(stage -> diagnose(stage, job).map(found -> new Case(stage, found)))
        .forEach(
            found ->
                byCall
                    .computeIfAbsent(
                        List.of(found.diagnosis().kind(), found.diagnosis().call(), found.line()),
                        first -> new ArrayList<>())
                    .add(found));
    long total = application.busyMillis();
    double least = Math.max(MIN_MILLIS, Math.min(MIN_SHARE * total, PLENTY_MILLIS));
    return byCall.values().stream()
        .map(cases -> join(cases, total))
        .filter(problem -> problem.saving().toMillis() >= least)
        .sorted(Comparator.comparing(Advice.Problem::saving).reversed())
        .toList();
  }

  /** A stage has one reason for its idle cores or its spills: the first that holds. */
  private static Stream<Diagnosis> diagnose(SparkStage stage, JobContext job) {
    IdleCores idle = new IdleCores(stage, job);
    Shuffles shuffles = new Shuffles(stage, job);
    SmallFiles files = new SmallFiles(stage, job);
    Optional<Diagnosis> balance =
        idle.ofCoalesce()
            .or(idle::ofGathering)
            .or(shuffles::ofFewKeys)
            .or(shuffles::ofHotKey)
            .or(idle::ofUnsplittableInput)
            .or(idle::ofFilter)
            .or(idle::ofFewShufflePartitions)
            .or(shuffles::ofSpill)
            .filter(
                found ->
                    stage.rows() >= FEW_ROWS
                        || found.millis()
                            >= (stage.rows() == 0 && !stage.isSql()
                                ? START_UP_MILLIS / 4
                                : START_UP_MILLIS))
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
    long saving =
        Math.min(
            total, Math.round(cases.stream().mapToDouble(each -> each.diagnosis().millis()).sum()));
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
        "in stage " + worst.stage().id + ", " + found.evidence(),
        cases.stream().map(each -> each.stage().id).toList());
  }
}
