package dev.divvy.table.internal.write;

import dev.divvy.error.Message;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.report.Report;
import dev.divvy.table.internal.choose.Dropped;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers what all jobs of one write have chosen and made, for a {@code WriteResult}. */
public final class WriteReport {
  private static final int MAX_GROUPS_SHOWN = 5;

  /**
   * What became of one group.
   *
   * @param before what look-ups of the columns of its order read of its input
   * @param after what they read of its output
   */
  record Outcome(
      Choice choice,
      List<FileSummary> read,
      List<FileSummary> written,
      long shuffledRows,
      List<Dropped> dropped,
      List<Lookup> before,
      List<Lookup> after) {}

  final List<Finding> findings = new ArrayList<>();
  final Set<String> passedOver = new LinkedHashSet<>();
  final List<Report> jobs = new ArrayList<>();
  final Map<String, Message> untouched = new LinkedHashMap<>();
  final List<Failure> failures = new ArrayList<>();
  long loadedBefore;
  String inputFormat = FileFormats.defaultFormat().toString();
  OptionalLong replacedRows = OptionalLong.of(0);

  private final List<Outcome> outcomes = new ArrayList<>();
  private List<String> header = List.of();
  private String piped = "";
  private @Nullable String format;
  private @Nullable String whyNothing;

  /** Which rows were compared or drawn from, if those are not all of the output. */
  private String scope = "";

  /** The steps of each group, by the title of its plan. Those that are not shown are empty. */
  private final Map<String, List<String>> steps = new LinkedHashMap<>();

  WriteReport() {}

  /** That of an append which has nothing to add, for some reason. */
  static WriteReport ofNothing(String reason) {
    WriteReport report = new WriteReport();
    report.whyNothing = reason;
    return report;
  }

  /** Takes what one job has read, and what has become of each group of its plan. */
  void add(WritePlan plan, InputReport input, List<Outcome> groups, Report job) {
    if (jobs.isEmpty()) {
      Relation rows = plan.groups().get(0).rows();
      // A program that drops its header has its first row taken for one, which must show.
      header = rows.feed().isPresent() ? rows.scans().get(0).header() : input.header();
      piped = rows.feed().map(feed -> feed.summary() + "; ").orElse("");
      format = plan.groups().get(0).destination().suffix().format().toString();
    }
    scope =
        plan.mode() == Transaction.Mode.APPEND
            ? ", among the new rows alone"
            : plan.mode() == Transaction.Mode.REPLACE ? ", inside each folder" : "";
    inputFormat = input.format();
    findings.addAll(input.findings());
    passedOver.addAll(input.passedOver());
    outcomes.addAll(groups);
    jobs.add(job);
    List<String> shown = steps.computeIfAbsent(plan.title(), first -> new ArrayList<>());
    plan.groups()
        .forEach(
            group -> shown.add(shown.size() < MAX_GROUPS_SHOWN ? group.describe(plan.spec()) : ""));
  }

  /** Forgets the last group that starts with some file, and returns what it has written. */
  List<FileSummary> retract(String first) {
    for (int i = outcomes.size() - 1; i >= 0; i--) {
      if (outcomes.get(i).read().get(0).path().equals(first)) {
        return outcomes.remove(i).written();
      }
    }
    return List.of();
  }

  /** One list of each group, all in a row. */
  <T> List<T> ofAll(Function<Outcome, List<T>> part) {
    return outcomes.stream().flatMap(group -> part.apply(group).stream()).toList();
  }

  public Choice choice() {
    if (whyNothing != null) {
      return new Choice(Strategy.KEEP, whyNothing);
    }
    Choice all =
        Choice.of(
            outcomes.stream()
                .map(Outcome::choice)
                .filter(choice -> !choice.equals(Choice.UNCHANGED))
                .toList());
    return new Choice(all.strategy(), piped + all.reason());
  }

  public InputReport input() {
    return new InputReport(
        inputFormat,
        net(new LinkedHashMap<>()),
        header,
        List.copyOf(passedOver),
        Finding.firstOfEachKind(findings),
        Lookup.join(ofAll(Outcome::before)));
  }

  public List<FileSummary> output() {
    Map<String, FileSummary> written = new LinkedHashMap<>();
    net(written);
    return List.copyOf(written.values());
  }

  /** Returns the files that were read. One that was written and then read again is in neither. */
  private List<FileSummary> net(Map<String, FileSummary> written) {
    List<FileSummary> read = new ArrayList<>();
    for (Outcome group : outcomes) {
      group.read.stream().filter(file -> written.remove(file.path()) == null).forEach(read::add);
      group.written.forEach(file -> written.put(file.path(), file));
    }
    return read;
  }

  public String format() {
    return format == null ? inputFormat : format;
  }

  public long shuffledRows() {
    return outcomes.stream().mapToLong(Outcome::shuffledRows).sum();
  }

  /** The rows that were left out, by their reason. */
  public Map<String, Long> dropped() {
    Map<String, Long> all = new LinkedHashMap<>();
    ofAll(Outcome::dropped)
        .forEach(some -> all.merge(some.reason() + scope, some.rows(), Long::sum));
    return all;
  }

  public OptionalLong replacedRows() {
    return replacedRows;
  }

  public long loadedBefore() {
    return loadedBefore;
  }

  /** The name of each file that was left as it is, with the reason. */
  public Map<String, Message> untouched() {
    Map<String, Message> left = new LinkedHashMap<>(untouched);
    ofAll(Outcome::read).forEach(file -> left.remove(file.path()));
    ofAll(Outcome::written).forEach(file -> left.remove(file.path()));
    return left;
  }

  /** Why some files were not rewritten, or not loaded. */
  public List<Failure> failures() {
    return failures.stream().sorted(Comparator.comparing(Failure::path, Names.NATURAL)).toList();
  }

  public List<Lookup> lookups() {
    return Lookup.join(ofAll(Outcome::after));
  }

  /** One plan for each dataset, however many jobs it has taken. */
  public String plan() {
    StringJoiner text = new StringJoiner("\n");
    steps.forEach(
        (title, groups) -> {
          int shown = Math.min(groups.size(), MAX_GROUPS_SHOWN);
          text.add(title + String.join("\n", groups.subList(0, shown)));
          if (shown < groups.size()) {
            text.add("\n  and " + Amounts.count(groups.size() - shown, "more group"));
          }
        });
    return text.toString();
  }
}
