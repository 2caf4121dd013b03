package dev.divvy.plan;

import dev.divvy.report.Advisor;
import dev.divvy.report.Finding;
import dev.divvy.report.Outline;
import dev.divvy.report.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a stage's plan from where its rows come to where they go, and tells the {@link Advisor}.
 */
final class Outliner {
  /** How the names of operations start that run a user's function on every row. */
  private static final List<String> FUNCTIONS =
      List.of("map", "flatMap", "filter", "sample", "keyBy", "withColumn");

  private static final List<String> RESIZERS =
      List.of("mapPartitions", "flatMap", "filter", "sample");

  private record ActionSite(String name) implements Site {
    @Override
    public String toString() {
      return name;
    }
  }

  private final List<Site> functions = new ArrayList<>();
  private @Nullable Site countedBy;
  private @Nullable Site resizer;
  private @Nullable Site merger;
  private int merged;

  private Outliner() {}

  /** Adds to a job's findings. Skew that follows a hot key is the same fault, and is left out. */
  static void addAdvice(
      List<Finding> findings, List<StageRecord> stages, String action, int cores) {
    boolean hasHotKey = findings.stream().anyMatch(finding -> finding.kind().equals("hot-key"));
    for (StageRecord ran : stages) {
      for (Finding found : advise(ran, action, cores)) {
        hasHotKey |= found.kind().equals("hot-key");
        if (!(hasHotKey && found.kind().equals("skew"))) {
          findings.add(found);
        }
      }
    }
  }

  private static List<Finding> advise(StageRecord ran, String action, int cores) {
    List<Finding> findings =
        new ArrayList<>(Advisor.ofStage(ran.stage(), new Outliner().outline(ran, action), cores));
    Plan.Shuffle<?> into = ran.into();
    if (into != null) {
      KeySample.heaviest(ran.notes())
          .flatMap(key -> Advisor.ofShuffle(into.origin(), key, into.count()))
          .ifPresent(findings::add);
    }
    return findings;
  }

  private Outline outline(StageRecord ran, String action) {
    follow(ran.plan());
    Plan.Shuffle<?> into = ran.into();
    Site next = into == null ? new ActionSite(action) : into.origin();
    Outline.Exit exit;
    if (into != null) {
      exit =
          into.router() == null
              ? Outline.Exit.DEALT
              : combines(ran.plan(), into) ? Outline.Exit.COMBINED : Outline.Exit.BY_KEY;
    } else {
      // Files that are only copied are judged as files, and the members of a union differ by
      // nature.
      boolean isPlain = ran.plan().isBare() && !(ran.plan() instanceof Plan.Union);
      boolean isJudged = ran.stage().name().equals(action) && (isPlain || !functions.isEmpty());
      exit = isJudged ? Outline.Exit.RESULT : Outline.Exit.INTERNAL;
    }
    if (exit == Outline.Exit.RESULT && action.startsWith("foreach")) {
      functions.add(next);
    }
    return new Outline(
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
      String name = regroup.origin().name();
      countedBy = name.equals("coalesce") || name.equals("rebalance") ? regroup.origin() : null;
      if (!name.equals("rebalance")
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
    if (FUNCTIONS.stream().anyMatch(origin.name()::startsWith)) {
      functions.add(origin);
    }
    if (RESIZERS.stream().anyMatch(origin.name()::startsWith)) {
      resizer = origin;
    }
  }
}
