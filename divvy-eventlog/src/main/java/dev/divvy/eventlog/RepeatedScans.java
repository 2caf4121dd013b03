package dev.divvy.eventlog;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a large input that an application reads again and again. */
final class RepeatedScans {
  private static final int OFTEN = 3;
  private static final long LARGE = 16 << 20;

  /** What reading costs in milliseconds, where Spark has not measured it. */
  private static final double PARSING_A_BYTE = 2e-5;

  private static final double READING_A_BYTE = 8e-6;

  /** A cache saves this share of a read, and filling it costs so many reads. */
  private static final double SAVED = 0.8;

  private static final int FILLING = 2;

  /**
   * One pass over an input.
   *
   * @param input equal for passes over the same rows
   * @param columns empty if all are read
   * @param millis by which it has made its stage longer
   */
  private record Pass(
      SparkStage stage,
      List<Object> input,
      String call,
      String site,
      Set<String> columns,
      long bytes,
      double millis) {}

  private RepeatedScans() {}

  static Stream<Case> of(Collection<SparkStage> stages) {
    return stages.stream()
        .filter(stage -> stage.rdds.stream().noneMatch(Rdd::isPersisted))
        .flatMap(RepeatedScans::passesOf)
        .filter(pass -> pass.bytes() >= LARGE)
        .collect(Collectors.groupingBy(Pass::input, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(passes -> judge(passes).stream());
  }

  private static Stream<Pass> passesOf(SparkStage stage) {
    List<Rdd> files = stage.rdds.stream().filter(Rdd::readsFiles).toList();
    if (files.size() == 1 && !files.get(0).name().endsWith("RDD")) {
      Rdd rdd = files.get(0);
      long bytes = stage.sum(task -> task.inputBytes);
      return Stream.of(
          new Pass(
              stage,
              List.of(rdd.name(), stage.sum(task -> task.inputRows)),
              rdd.method() + "(…)",
              rdd.callSite(),
              Set.of(),
              bytes,
              elapsed(stage, 1, bytes * READING_A_BYTE)));
    }
    // A plan repeats what lies below a reused shuffle.
    List<Operator> scans =
        stage.sql.operators.stream()
            .filter(each -> each.scan() != null && stage.sum(each::rowsIn) > 0)
            .distinct()
            .toList();
    long rows = scans.stream().mapToLong(each -> stage.sum(each::rowsIn)).sum();
    return scans.stream().map(each -> passOf(stage, each, (double) stage.sum(each::rowsIn) / rows));
  }

  /** A plan may cut a location short, so the size of the files tells inputs apart too. */
  private static Pass passOf(SparkStage stage, Operator operator, double share) {
    Scan scan = requireNonNull(operator.scan());
    long size = stage.sql.measured(operator, "size of files read");
    long bytes = (long) (share * stage.sum(task -> task.inputBytes));
    long timer = stage.isAccelerated ? -1 : operator.metrics().getOrDefault("scan time", -1L);
    long measured = stage.sum(task -> task.metric(timer));
    return new Pass(
        stage,
        List.of(
            scan.location(),
            scan.folders(),
            scan.isText() ? "" : scan.filters(),
            size > 0 ? size : stage.sum(operator::rowsIn)),
        scan.call(),
        "",
        scan.isText() ? Set.of() : scan.columns(),
        bytes,
        elapsed(
            stage,
            share,
            measured > 0 ? measured : bytes * (scan.isText() ? PARSING_A_BYTE : READING_A_BYTE)));
  }

  /** Turns the time of all tasks into that of their stage. */
  private static double elapsed(SparkStage stage, double share, double millis) {
    return Math.min(millis, share * stage.sum(task -> task.run))
        / Math.min(stage.cores, stage.tasks.size());
  }

  private static Optional<Case> judge(List<Pass> passes) {
    Pass widest = Collections.max(passes, Comparator.comparingLong(Pass::bytes));
    long columns = passes.stream().flatMap(pass -> pass.columns().stream()).distinct().count();
    double all = passes.stream().mapToDouble(Pass::millis).sum();
    long bytes = passes.stream().mapToLong(Pass::bytes).sum();
    // The cache must hold every column that any pass needs.
    double once =
        all * widest.bytes() / bytes * Math.max(1, columns) / Math.max(1, widest.columns().size());
    double gain = SAVED * all - FILLING * once;
    if (passes.size() < OFTEN || gain < Diagnosis.BEYOND_DOUBT) {
      return Optional.empty();
    }
    return Optional.of(
        new Case(
            passes.stream().map(Pass::stage).distinct().toList(),
            new Diagnosis(
                Finding.Kind.REPEATED_SCAN,
                widest.call(),
                widest.site(),
                "scanned the same input " + Amounts.number(passes.size()) + " times",
                "compute the results in one pass, or cache() the columns that they need",
                "the scans read "
                    + Amounts.bytes(bytes)
                    + " in all, and the largest "
                    + Amounts.bytes(widest.bytes()),
                gain)));
  }
}
