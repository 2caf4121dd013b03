package dev.divvy.internal.plan;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.advice.CallSite;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.advice.StageSummary;
import dev.divvy.report.Finding;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a stage's plan from where its rows come to where they go, and tells the {@link Advisor}.
 */
final class StageSummarizer {

  private final List<CallSite> functions = new ArrayList<>();
  private @Nullable CallSite countedBy;
  private @Nullable CallSite resizer;
  private @Nullable CallSite merger;
  private int merged;

  private StageSummarizer() {}

  /** Adds to a job's findings. Skew that follows a hot key is the same fault, and is left out. */
  static void addAdvice(
      List<Finding> findings,
      List<StageRecord> stages,
      CallSite action,
      int cores,
      boolean judgesResults) {
    boolean hasHotKey =
        findings.stream().anyMatch(finding -> finding.kind() == Finding.Kind.HOT_KEY);
    for (StageRecord ran : stages) {
      for (Finding found :
          advise(ran, new StageSummarizer().outline(ran, action, judgesResults), cores)) {
        hasHotKey |= found.kind() == Finding.Kind.HOT_KEY;
        if (!(hasHotKey && found.kind() == Finding.Kind.SKEW)) {
          findings.add(found);
        }
      }
    }
  }

  private static List<Finding> advise(StageRecord ran, StageSummary outline, int cores) {
    List<Finding> findings = new ArrayList<>(Advisor.ofStage(ran.stage(), outline, cores));
    Plan.Shuffle<?> into = ran.into();
    if (into != null) {
      KeySample.heaviest(ran.notes())
          .flatMap(key -> Advisor.ofShuffle(into.origin(), key, into.count()))
          .ifPresent(findings::add);
    }
    return findings;
  }

  private StageSummary outline(StageRecord ran, CallSite action, boolean judgesResults) {
    follow(ran.plan());
    Plan.Shuffle<?> into = ran.into();
    CallSite next = into == null ? action : into.origin();
    StageSummary.Exit exit;
    if (into != null) {
      exit =
          into.router() == null
              ? StageSummary.Exit.ROUND_ROBIN
              : combines(ran.plan(), into) ? StageSummary.Exit.COMBINED : StageSummary.Exit.BY_KEY;
    } else {
      // Files that are only copied are judged as files, and the members of a union differ by
      // nature.
      boolean isPlain = ran.plan().isBare() && !(ran.plan() instanceof Plan.Union);
      boolean isJudged =
          judgesResults
              && ran.stage().name().equals(action.name())
              && (isPlain || !functions.isEmpty());
      exit = isJudged ? StageSummary.Exit.RESULT : StageSummary.Exit.INTERNAL;
    }
    if (exit == StageSummary.Exit.RESULT && action.role() == Role.VISITS) {
      functions.add(next);
    }
    return new StageSummary(
        countedBy, functions, resizer, merged, merger, next, exit, into == null ? 0 : into.count());
  }

  /** Whether the operation that shuffles has a step of its own before that. */
  private static boolean combines(Plan<?> plan, Plan.Shuffle<?> into) {
    return plan instanceof Plan.Narrow<?, ?> narrow
        && (narrow.step().origins().contains(into.origin()) || combines(narrow.parent(), into));
  }

  private void follow(Plan<?> plan) {
    if (plan instanceof Plan.Narrow<?, ?> narrow) {
      follow(narrow.parent());
      narrow.step().origins().forEach(this::pass);
    } else if (plan instanceof Plan.Regroup<?> regroup) {
      follow(regroup.parent());
      Role role = regroup.origin().role();
      countedBy = role == Role.COALESCE || role == Role.REBALANCE ? regroup.origin() : null;
      if (role != Role.REBALANCE
          && regroup.outputs().stream().anyMatch(slices -> slices.size() > 1)) {
        merger = regroup.origin();
        merged = functions.size();
      }
    } else if (plan instanceof Plan.Shuffle<?> shuffle) {
      countedBy = shuffle.origin();
    } else if (plan instanceof Plan.Zip<?, ?, ?> zip) {
      countedBy = zip.origin();
    } else if (plan instanceof Plan.Union<?> union) {
      union.members().forEach(this::follow);
      if (union.members().size() > 1) {
        countedBy = null;
        merger = null;
        merged = 0;
      }
    }
  }

  private void pass(Origin origin) {
    if (origin.role() == Role.VISITS || origin.role() == Role.RESIZES) {
      functions.add(origin);
    }
    if (origin.role() == Role.RESIZES) {
      resizer = origin;
    }
  }
}
