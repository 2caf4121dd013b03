package dev.divvy.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Finding;
import dev.divvy.report.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The {@link Advisor}'s rules for one stage. No remedy here may cause another finding. */
final class StageAdvice {
  /**
   * A task with fewer rows costs more to start than to run, and a job with fewer is over at once.
   */
  static final long FEW_ROWS = 1000;

  /** Where no shuffle multiplies the tasks, only far smaller ones are worth a word. */
  private static final long VERY_FEW_ROWS = 100;

  private static final int MANY_TASKS = 64;
  private static final int MANY_TASKS_A_CORE = 8;

  /** A task that takes this long is not small, however few rows it has. */
  private static final Duration BRIEF = Duration.ofMillis(20);

  /** Idle cores matter from either of these on. */
  private static final long ENOUGH_ROWS = 100_000;

  private static final Duration ENOUGH_TIME = Duration.ofMillis(250);

  private final Stage stage;
  private final int cores;
  private final int tasks;
  private final List<Finding> findings = new ArrayList<>();

  StageAdvice(Stage stage, int cores) {
    this.stage = stage;
    this.cores = cores;
    this.tasks = stage.partitions().size();
  }

  List<Finding> ofPlanned(StageSummary outline) {
    StageSummary.Exit exit = outline.exit();
    CallSite first = outline.functions().isEmpty() ? outline.next() : outline.functions().get(0);
    if (outline.merged() > 0) {
      judgeMerger(requireNonNull(outline.merger()), first);
    } else if (!outline.functions().isEmpty()) {
      judgeIdleCores(first, count -> recount(outline, "rebalance", count, first));
    }
    if (exit == StageSummary.Exit.ROUND_ROBIN) {
      judgeRoundRobin(outline.next(), outline.nextPartitions());
    } else if (exit == StageSummary.Exit.RESULT
        || (exit != StageSummary.Exit.INTERNAL && !outline.functions().isEmpty())) {
      judgeSizes(
          exit != StageSummary.Exit.COMBINED,
          outline.resizer(),
          count -> even(outline, count, first));
    }
    if (exit != StageSummary.Exit.INTERNAL) {
      judgeCount(
          exit == StageSummary.Exit.RESULT ? null : outline.next(),
          count -> recount(outline, "coalesce", count, first));
    }
    return findings;
  }

  List<Finding> ofForeign(IntFunction<String> call) {
    judgeIdleCores("the work", call);
    judgeSizes(true, "the steps so far", call);
    judgeCount(null, call);
    return findings;
  }

  private static String recount(StageSummary outline, String verb, int count, CallSite first) {
    return outline.countedBy() != null
        ? "ask " + outline.countedBy() + " for " + Amounts.count(count, "partition")
        : "add ." + verb + "(" + count + ") before " + first;
  }

  private static String even(StageSummary outline, int count, CallSite first) {
    String call = "rebalance(" + count + ")";
    CallSite resizer = outline.resizer();
    if (outline.merger() != null && outline.functions().indexOf(resizer) < outline.merged()) {
      return inPlaceOf(outline.merger(), call);
    }
    return "add ." + call + (resizer != null ? " after " + resizer : " before " + first);
  }

  /** Besides the user's own coalesce, a write to one file merges. */
  private static String inPlaceOf(CallSite merger, String call) {
    return merger.role() == CallSite.Role.COALESCE
        ? "replace " + merger + " with " + call
        : "add ." + call + " before " + merger;
  }

  private void judgeMerger(CallSite merger, CallSite starved) {
    if (idlesCores()) {
      add(
          Finding.Kind.LOST_PARALLELISM,
          merger + " left " + starved + " only " + tasksOnCores(),
          inPlaceOf(merger, "rebalance(" + tasks + ")"));
    }
  }

  private void judgeIdleCores(Object work, IntFunction<String> remedy) {
    long rows = sum(Stage.Work::load);
    if (idlesCores() && rows >= 2L * tasks) {
      add(
          Finding.Kind.LOST_PARALLELISM,
          work + " had only " + tasksOnCores(),
          remedy.apply((int) Math.min(cores, rows)));
    }
  }

  private boolean idlesCores() {
    return tasks > 0
        && Advisor.idlesCores(tasks, cores)
        && (sum(Stage.Work::load) >= ENOUGH_ROWS || medianTime().compareTo(ENOUGH_TIME) >= 0);
  }

  private String tasksOnCores() {
    return Amounts.count(tasks, "task")
        + " for "
        + Amounts.count(sum(Stage.Work::load), "row")
        + ", on "
        + Amounts.count(cores, "core");
  }

  private void judgeRoundRobin(CallSite repartition, int count) {
    if (count > tasks || stage.rows() < count) {
      return;
    }

    Layout layout =
        Layout.rebalance(sizes(Stage.Work::rows), PrefixWeights.ROWS, Goal.partitions(count));
    if (layout.strategy() != Strategy.CUT) {
      findings.add(
          new Finding(
              Finding.Kind.NEEDLESS_SHUFFLE,
              "repartition shuffled "
                  + Amounts.count(stage.rows(), "row")
                  + ", but "
                  + layout.reason(),
              Remedies.rebalanceInPlaceOf(repartition, count)));
    }
  }

  /**
   * Looks for empty partitions, or else for skew.
   *
   * @param byResult false where the rows that came out were combined, and so say nothing of the
   *     work
   * @param resizer what may have emptied partitions; with none, there are just few rows
   */
  private void judgeSizes(boolean byResult, @Nullable Object resizer, IntFunction<String> remedy) {
    long empty = Advisor.count(sizes(Stage.Work::rows), rows -> rows == 0);
    long[] sizes = sizes(byResult ? Stage.Work::rows : Stage.Work::load);
    long total = Arrays.stream(sizes).sum();
    if (resizer != null
        && empty > 1
        && 4 * empty >= tasks
        && total >= 2 * (tasks - empty)
        && empty < tasks) {
      add(
          Finding.Kind.EMPTY_PARTITIONS,
          Amounts.number(empty)
              + " of "
              + Amounts.count(tasks, "partition")
              + " are empty after "
              + resizer,
          remedy.apply(sensibleCount(byResult ? total : total / tasks * (tasks - empty))));
    } else if (total >= FEW_ROWS && Advisor.isSkewed(sizes)) {
      add(
          Finding.Kind.SKEW,
          "the largest of " + Amounts.count(tasks, "partition") + " has " + Advisor.largest(sizes),
          remedy.apply(sensibleCount(total)));
    }
  }

  /** Before a shuffle it matters more, since each task sends a block to each new partition. */
  private void judgeCount(@Nullable CallSite shuffle, IntFunction<String> remedy) {
    if (tasks < Math.max(MANY_TASKS, MANY_TASKS_A_CORE * cores)) {
      return;
    }
    long total = sum(Stage.Work::load);
    if (total > 0
        && total / tasks < (shuffle == null ? VERY_FEW_ROWS : FEW_ROWS)
        && medianTime().compareTo(BRIEF) < 0) {
      add(
          Finding.Kind.SMALL_PARTITIONS,
          Amounts.count(tasks, "partition")
              + " share only "
              + Amounts.count(total, "row")
              + (shuffle == null ? "" : ", and each has its own cost in " + shuffle),
          remedy.apply(sensibleCount(total)));
    }
  }

  /** As many partitions as now, if the rows fill them, and at least one a core. */
  private int sensibleCount(long rows) {
    return (int) Math.max(1, Math.min(rows, Math.max(cores, Math.min(tasks, rows / FEW_ROWS))));
  }

  private long[] sizes(ToLongFunction<Stage.Work> size) {
    return stage.partitions().stream().mapToLong(size).toArray();
  }

  private long sum(ToLongFunction<Stage.Work> size) {
    return stage.partitions().stream().mapToLong(size).sum();
  }

  private Duration medianTime() {
    return stage.partitions().stream().map(Stage.Work::time).sorted().toList().get(tasks / 2);
  }

  private void add(Finding.Kind kind, String message, String remedy) {
    findings.add(new Finding(kind, message, Remedies.inCode(remedy)));
  }
}
