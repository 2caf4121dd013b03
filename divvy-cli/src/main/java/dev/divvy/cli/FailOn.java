package dev.divvy.cli;

import dev.divvy.report.Finding;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option that turns findings into an exit code. */
final class FailOn {
  private static final Set<Finding.Kind> NO_FAULTS =
      EnumSet.of(
          Finding.Kind.COMMITTED,
          Finding.Kind.FILES_KEPT,
          Finding.Kind.READ_AS,
          Finding.Kind.ASSUMED_SNAPSHOT,
          Finding.Kind.ASSUMED_ZONE);

  private static final Set<Finding.Kind> NEED_A_KEY =
      Set.of(Finding.Kind.HOT_KEY, Finding.Kind.OVERLAPPING_RANGES);

  private static final EnumSet<Finding.Kind> ONLY_IN_LOGS =
      EnumSet.of(
          Finding.Kind.FEW_KEYS,
          Finding.Kind.SMALL_FILES_WRITTEN,
          Finding.Kind.SMALL_FILES_READ,
          Finding.Kind.UNSPLITTABLE_INPUT,
          Finding.Kind.SPILL,
          Finding.Kind.REPEATED_SCAN);

  @Option(
      names = "--fail-on",
      split = ",",
      paramLabel = "KIND,...",
      completionCandidates = Kinds.class,
      hideParamSyntax = true,
      description = "Exit with 1 on a finding of these kinds, such as hot-key, or of 'any'.")
  private List<String> names = new ArrayList<>();

  /**
   * Returns the exit code for some findings. A misspelt kind, or one that is not looked for, would
   * be a check that never fails, and is refused now.
   */
  ToIntFunction<List<Finding>> check(boolean looksAtKeys) {
    return check(EnumSet.complementOf(ONLY_IN_LOGS), looksAtKeys);
  }

  /** The same for the findings of an event log. */
  ToIntFunction<List<Finding>> checkOfLog() {
    EnumSet<Finding.Kind> possible =
        EnumSet.of(
            Finding.Kind.LOST_PARALLELISM,
            Finding.Kind.EMPTY_PARTITIONS,
            Finding.Kind.NEEDLESS_SHUFFLE,
            Finding.Kind.HOT_KEY);
    possible.addAll(ONLY_IN_LOGS);
    return check(possible, true);
  }

  private ToIntFunction<List<Finding>> check(Set<Finding.Kind> possible, boolean looksAtKeys) {
    Set<Finding.Kind> fatal = EnumSet.noneOf(Finding.Kind.class);
    for (String given : names) {
      String name = given.strip().toLowerCase(Locale.ROOT);
      List<Finding.Kind> named =
          possible.stream()
              .filter(
                  kind ->
                      (name.equals("any") && !NO_FAULTS.contains(kind))
                          || name.equals(kind.toString()))
              .toList();
      if (named.isEmpty()) {
        throw new UsageException(
            "--fail-on does not know '"
                + given
                + "'; give any, or some of "
                + possible.stream().map(Finding.Kind::toString).collect(Collectors.joining(", ")));
      } else if (NEED_A_KEY.containsAll(named) && !looksAtKeys) {
        throw new UsageException(
            "--fail-on " + name + " needs the columns of the key; add --by COL");
      }
      fatal.addAll(named);
    }
    return findings ->
        findings.stream().anyMatch(found -> fatal.contains(found.kind())) ? Exit.CHECK_FAILED : 0;
  }

  static final class Kinds implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(Finding.Kind.values()).map(Finding.Kind::toString).iterator();
    }
  }
}
