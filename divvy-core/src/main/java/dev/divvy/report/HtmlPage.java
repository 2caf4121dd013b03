package dev.divvy.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import dev.divvy.internal.layout.Histogram;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * A report as one web page, with no script and no link to anything else. Whatever is put in stays
 * text, because only the template makes markup, and it escapes every value.
 */
public final class HtmlPage {
  /** Every page starts so, which tells it from a file that somebody wrote. */
  public static final String START = "<!DOCTYPE html><!-- A Divvy report -->";

  private static final int MAX_BARS = 160;
  private static final int WIDTH = 640;
  private static final int HEIGHT = 120;
  private static final int WIDEST_BAR = 320;
  private static final int TALLEST_LANE = 20;
  private static final int MAX_STAGES = 40;
  private static final int MAX_RANGES = 60;
  private static final int MAX_FOLDERS = 100;

  private final String title;
  private boolean isJudged;
  private long folders;
  private final Map<String, List<Map<String, Object>>> lists = new HashMap<>();

  public HtmlPage(String title) {
    this.title = title;
    List.of(
            "facts",
            "charts",
            "ranges",
            "columns",
            "folders",
            "forecasts",
            "keys",
            "findings",
            "stages",
            "timelines")
        .forEach(name -> lists.put(name, new ArrayList<>()));
  }

  /** Adds a line to the summary at the top. */
  public HtmlPage fact(String label, String text) {
    return add("facts", Map.of("label", label, "text", text));
  }

  /** Adds a chart of the rows of some partitions. */
  public HtmlPage chart(String heading, List<Long> rows, IntFunction<String> nameOfPartition) {
    return add("charts", chart(heading, rows, nameOfPartition, size -> Amounts.count(size, "row")));
  }

  /**
   * Adds a picture of the range that each file has of a column. Of many files, it shows a sample.
   */
  public HtmlPage ranges(String heading, Lookup lookup) {
    List<Lookup.Range> files = lookup.files();
    int shown = Math.min(MAX_RANGES, files.size());
    double step = (double) HEIGHT / Math.max(1, shown);
    List<Map<String, Object>> bars = new ArrayList<>();
    for (int i = 0; i < shown; i++) {
      Lookup.Range file = files.get((int) ((long) i * files.size() / shown));
      bars.add(
          Map.of(
              "x",
              Amounts.decimal(file.from() * WIDTH, 1),
              "width",
              Amounts.decimal(Math.max(2, (file.to() - file.from()) * WIDTH), 1),
              "y",
              Amounts.decimal(i * step, 1),
              "height",
              Amounts.decimal(step * 0.85, 1),
              "label",
              file.path()));
    }
    return add(
        "ranges", Map.of("heading", heading, "bars", bars, "caption", "a look-up reads " + lookup));
  }

  /** Adds a picture of tasks over time, with one lane for each core. */
  public HtmlPage timeline(List<Span> spans) {
    int lanes = spans.stream().mapToInt(Span::lane).max().orElse(0) + 1;
    double step = Math.min(TALLEST_LANE, 2.0 * HEIGHT / lanes);
    List<Map<String, Object>> bars =
        spans.stream()
            .map(
                span ->
                    Map.<String, Object>of(
                        "x",
                        Amounts.decimal(span.from() * WIDTH, 1),
                        "width",
                        Amounts.decimal(Math.max(0.5, (span.to() - span.from()) * WIDTH - 0.5), 1),
                        "y",
                        Amounts.decimal(span.lane() * step, 1),
                        "height",
                        Amounts.decimal(step * 0.85, 1),
                        "label",
                        span.label(),
                        "isMarked",
                        span.isMarked()))
            .toList();
    return add("timelines", Map.of("height", Math.round(lanes * step), "bars", bars));
  }

  /** Adds a line to the table of columns. */
  public HtmlPage column(String name, String text) {
    return add("columns", Map.of("name", name, "text", text));
  }

  /** Adds a line to the table of partition folders, which shows only the first hundred. */
  public HtmlPage folder(String path, long files, long rows, OptionalLong bytes, double skew) {
    return ++folders > MAX_FOLDERS
        ? this
        : add(
            "folders",
            Map.of(
                "path",
                path,
                "files",
                Amounts.number(files),
                "rows",
                Amounts.number(rows),
                "bytes",
                bytes.isPresent() ? Amounts.bytes(bytes.getAsLong()) : "",
                "skew",
                Amounts.decimal(skew, 2)));
  }

  /** Adds a line to the table of what each verb would do. */
  public HtmlPage forecast(String verb, long partitions, double skew, long shuffledRows) {
    return add(
        "forecasts",
        Map.of(
            "verb",
            verb,
            "partitions",
            Amounts.number(partitions),
            "skew",
            Amounts.decimal(skew, 2),
            "shuffled",
            Amounts.number(shuffledRows)));
  }

  /** Adds a line to the table of the heaviest keys. */
  public HtmlPage key(String text, long rows, long totalRows) {
    return add(
        "keys",
        Map.of(
            "text", text, "rows", Amounts.number(rows), "share", Amounts.share(rows, totalRows)));
  }

  /** Adds findings, each with its remedy as {@code phrase} puts it. */
  public HtmlPage findings(List<Finding> findings, Function<Remedy, String> phrase) {
    isJudged = true;
    for (Finding finding : findings) {
      add(
          "findings",
          Map.of(
              "kind",
              finding.kind().toString(),
              "message",
              finding.message(),
              "remedy",
              finding.remedy() == null ? "" : phrase.apply(finding.remedy())));
    }
    return this;
  }

  /**
   * Adds a job's totals, and the rows and the time of each task. Of very many stages, the longest
   * are shown.
   */
  public HtmlPage stages(Report report) {
    fact(
        "Work",
        Amounts.number(report.time().toMillis())
            + " ms, "
            + Amounts.count(report.stages().size(), "stage")
            + ", "
            + Amounts.count(report.shuffledRows(), "row")
            + " shuffled, "
            + Amounts.number(report.spilledRows())
            + " spilled");
    IntStream.range(0, report.stages().size())
        .boxed()
        .sorted(
            Comparator.comparingLong(
                index ->
                    -micros(report.stages().get(index)).stream().mapToLong(Long::longValue).sum()))
        .limit(MAX_STAGES)
        .sorted()
        .forEach(index -> stage(index + 1, report.stages().get(index)));
    return this;
  }

  private void stage(int number, Stage stage) {
    IntFunction<String> name = index -> "task " + stage.partitions().get(index).partition();
    List<Long> rows = stage.partitions().stream().map(Stage.Work::rows).toList();
    add(
        "stages",
        Map.of(
            "heading",
            "Stage " + number + ", " + stage,
            "charts",
            List.of(
                chart("Rows", rows, name, size -> Amounts.count(size, "row")),
                chart(
                    "Time",
                    micros(stage),
                    name,
                    time -> Amounts.decimal(time / 1000.0, time < 10_000 ? 2 : 0) + " ms"))));
  }

  private static List<Long> micros(Stage stage) {
    return stage.partitions().stream().map(work -> work.time().toNanos() / 1000).toList();
  }

  private static Map<String, Object> chart(
      String heading, List<Long> sizes, IntFunction<String> name, LongFunction<String> unit) {
    Histogram profile = Histogram.of(sizes, MAX_BARS);
    double step = Math.min(WIDEST_BAR, (double) WIDTH / Math.max(1, profile.bars().size()));
    List<Map<String, Object>> bars = new ArrayList<>();
    for (Histogram.Bar bar : profile.bars()) {
      int height = Math.max(2, profile.height(bar, HEIGHT));
      String others = bar.count() == 1 ? "" : ", the largest of " + Amounts.number(bar.count());
      bars.add(
          Map.of(
              "x",
              Amounts.decimal(bars.size() * step, 1),
              "width",
              Amounts.decimal(step * 0.85, 1),
              "y",
              HEIGHT - height,
              "height",
              height,
              "isEmpty",
              bar.size() == 0,
              "label",
              name.apply(bar.partition()) + ": " + unit.apply(bar.size()) + others));
    }
    long mean = Math.round(sizes.stream().mapToLong(Long::longValue).average().orElse(0));
    return Map.of(
        "heading",
        heading,
        "bars",
        bars,
        "meanY",
        HEIGHT - profile.height(new Histogram.Bar(mean, 0, 1), HEIGHT),
        "caption",
        Amounts.count(sizes.size(), "partition")
            + (profile.isRanked() ? ", ranked" : "")
            + " · most "
            + unit.apply(profile.largest())
            + " · mean "
            + unit.apply(mean));
  }

  private HtmlPage add(String list, Map<String, Object> item) {
    requireNonNull(lists.get(list)).add(item);
    return this;
  }

  public String toHtml() {
    Map<String, Object> values = new HashMap<>(lists);
    lists.forEach((name, items) -> values.put("any-" + name, !items.isEmpty()));
    values.put("title", title);
    values.put("isJudged", isJudged);
    values.put(
        "moreFolders",
        folders > MAX_FOLDERS ? Amounts.count(folders - MAX_FOLDERS, "smaller folder") : "");
    return START
        + "\n"
        + Mustache.compiler()
            .emptyStringIsFalse(true)
            .withFormatter(value -> TerminalEscaper.line(value.toString()))
            .withLoader(HtmlPage::template)
            .loadTemplate("page")
            .execute(values);
  }

  private static Reader template(String name) {
    return new InputStreamReader(
        requireNonNull(HtmlPage.class.getResourceAsStream(name + ".mustache")), UTF_8);
  }
}
