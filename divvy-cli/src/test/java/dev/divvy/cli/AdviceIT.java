package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code inspect} and the verbs find, and that the command which they suggest fixes it. */
class AdviceIT extends ShellFixture {
  private JsonNode finding(String command, String kind) throws Exception {
    JsonNode findings = shell.run(command + " --json").succeeded().json().get("findings");
    assertThat(findings.findValuesAsText("kind")).contains(kind);
    return findings.get(findings.findValuesAsText("kind").indexOf(kind));
  }

  /** Returns the suggested command, after running it as it is. */
  private String follow(String command, String kind) throws Exception {
    String remedy = finding(command, kind).get("remedy").asText();
    shell.write("remedy", remedy + " --json");
    assertThat(shell.run("bash remedy").succeeded().json().get("findings").findValuesAsText("kind"))
        .doesNotContain("needless-shuffle");
    return remedy;
  }

  @ParameterizedTest
  @ValueSource(strings = {"empty-partitions", "skew", "small-partitions"})
  void aFindingAboutFilesIsMended(String kind) throws Exception {
    for (int i = 20; i < 30; i++) {
      shell.write("in/" + i + ".csv", "k,v\nx,1\n");
    }
    assertThat(shell.run("divvy inspect in --fail-on " + kind).exitCode()).isEqualTo(1);
    assertThat(follow("divvy inspect in", kind)).isEqualTo("divvy rebalance in -o balanced");
    assertThat(
            shell
                .run("divvy inspect balanced --fail-on any && divvy verify in balanced")
                .succeeded()
                .out())
        .contains("no problems");
  }

  @Test
  void aHotKeyIsNamedAndMended() throws Exception {
    shell.write("visits.csv", "who;page\n" + "bot;/\n".repeat(17) + "ann;/a\nann;/b\n;/c\n");
    assertThat(shell.run("divvy inspect visits.csv --by who").succeeded().out())
        .contains(
            "key       who=bot: 17 rows, 85.0%\nkey       who=ann: 2 rows, 10.0%\nkey       who=null: 1 row, 5.0%",
            "hot-key: the key who=bot has 85% of 20 rows, 2.6 times an even share");
    assertThat(follow("divvy inspect visits.csv --by who --delimiter ';'", "hot-key"))
        .isEqualTo("divvy rebalance visits.csv -o balanced --partition-by who --delimiter ';'");
    shell.run("divvy inspect balanced --by who --fail-on any").succeeded();
    shell.run("cat in/10.csv | divvy inspect - --format csv --by k,v --fail-on any").succeeded();
  }

  @Test
  void theWrongVerbIsNamedAndMended() throws Exception {
    assertThat(follow("divvy coalesce in -o merged -n 2", "skew"))
        .isEqualTo("divvy rebalance in -o balanced -n 2");
    assertThat(follow("divvy repartition balanced -o dealt -n 2 --to jsonl", "needless-shuffle"))
        .isEqualTo("divvy rebalance balanced -o balanced-2 -n 2 --to jsonl");
    shell.run("divvy inspect balanced-2 --fail-on any").succeeded();
    assertThat(follow("divvy repartition in -o all.parquet", "needless-shuffle"))
        .isEqualTo("divvy rebalance in -o balanced.parquet -n 1");
    assertThat(follow("divvy inspect in -n 3", "skew"))
        .isEqualTo("divvy rebalance in -o balanced-3 -n 3");
  }

  @Test
  void aSuggestionTakesAnyNameAndStaysOutOfTheInput() throws Exception {
    shell.run("mv in \"$(printf 'it'\"'\"'s $(touch x);\\033[2J')\"").succeeded();
    assertThat(shell.run("divvy inspect it*").succeeded().out()).doesNotContain("\033");
    follow("divvy inspect it*", "skew");
    assertThat(shell.contents("balanced")).containsEntry("part-00000.csv", ALL_ROWS);
    assertThat(shell.path("x")).doesNotExist();
    assertThat(finding("cd it*; divvy inspect .", "skew").get("remedy").asText())
        .isEqualTo("divvy rebalance . -o ../balanced-2");
  }

  @Test
  void aCheckThatCouldNeverFailIsRefused() throws Exception {
    assertThat(shell.run("divvy inspect in --fail-on skwe").err())
        .contains("does not know 'skwe'", "small-row-groups");
    assertThat(shell.run("divvy inspect in --fail-on hot-key").exitCode()).isEqualTo(2);
    shell.run("divvy inspect in --fail-on large-partitions").succeeded();
  }

  @Test
  void theVerbsAreComparedOnTheData() throws Exception {
    String table =
        """
        compare   coalesce    2 files, skew 1.67, 0 rows shuffled
        compare   repartition 2 files, skew 1.00, 6 rows shuffled
        compare   rebalance   2 files, skew 1.00, 0 rows shuffled
        """;
    assertThat(shell.run("divvy inspect in -n 2").succeeded().out()).contains(table);
    assertThat(shell.run("divvy rebalance in -o out --rows 3 --dry-run").succeeded().out())
        .contains(table);
    shell.run("mkdir -p keyed/day=2 && cp in/1.csv keyed/day=2 && mv in keyed/day=1").succeeded();
    assertThat(shell.run("divvy rebalance keyed -o out -n 2 --dry-run").succeeded().out())
        .contains("in the largest folder, keyed/day=1/\n" + table);
  }

  @Test
  void aReportReplacesOnlyAReport() throws Exception {
    shell.write("mine.html", "<p>Mine");
    assertThat(shell.run("divvy rebalance in -o out --report mine.html").err())
        .contains("is not a Divvy report");
    assertThat(shell.run("divvy rebalance in -o out --report in/1.csv").exitCode()).isEqualTo(2);
    assertThat(shell.path("out")).doesNotExist();
    shell
        .run("divvy inspect in --report r.html && divvy rebalance in -o out -n 2 --report r.html")
        .succeeded();
    assertThat(shell.path("r.html"))
        .content(UTF_8)
        .contains("Divvy: rebalance in", "out/part-00001.csv: 3 rows");
    assertThat(shell.path("mine.html")).hasContent("<p>Mine");
  }

  @Test
  void unevenKeysAreNoFaultOfAWriteAndManyKeysGetNoFolders() throws Exception {
    shell
        .run(
            "{ echo k,id; seq 3000 | sed s/^/a,/; echo b,1; seq 3000 | sed 's/.*/c,7/'; } > keys.csv")
        .succeeded();
    assertThat(
            shell
                .run("divvy rebalance keys.csv -o out --partition-by k --json")
                .json()
                .get("findings")
                .findValuesAsText("kind"))
        .isEmpty();
    assertThat(finding("divvy inspect keys.csv --by id", "hot-key").get("remedy").asText())
        .contains("too many values for folders");
    assertThat(finding("divvy rebalance in -o even", "skew").get("remedy").isNull()).isTrue();
  }

  /**
   * Writes rows whose id is in order, whose x and y are not, and whose k and hot have few values.
   */
  private void writePoints(int rows) throws Exception {
    shell.write(
        "points.csv",
        IntStream.range(0, rows)
            .mapToObj(
                i ->
                    "%d,%d,%d,%d,%d\n"
                        .formatted(
                            i,
                            i * 7919L % rows,
                            i * 104_729L % 997,
                            i % 100,
                            i % 10 < 8 ? 0 : i % 10))
            .collect(Collectors.joining("", "id,x,y,k,hot\n", "")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -n 8                                      | --by x   | overlapping-ranges
          -n 8                                      | --by x,y | overlapping-ranges
          -n 8 --sort-by id                         | --by x   | overlapping-ranges
          -n 8 --partition-by t=truncate(10000,id)  | --by x   | overlapping-ranges
          -n 8                                      | --by hot | hot-key
          -n 8                                      | --by 'bucket(4,hot)' | hot-key
          -n 32 --sort-by x                         | --by x   | small-partitions
          -n 32 --cluster-by x,y                    | --by x,y | small-partitions
          -n 1 --row-group-size 50 --sort-by x      | --by x   | small-row-groups
          --partition-by k                          | --by k   | too-many-folders
          """)
  void aRemedyLeavesNothingToMendAndLetsLookUpsSkip(String layout, String by, String kind)
      throws Exception {
    writePoints(20_000);
    shell
        .run(
            "divvy rebalance points.csv -o made --to parquet --infer-types "
                + layout.replaceAll("\\S*\\(\\S*", "'$0'"))
        .succeeded();

    follow("divvy inspect made " + by, kind);

    JsonNode after = shell.run("divvy inspect balanced --json " + by).succeeded().json();
    assertThat(after.get("findings")).isEmpty();
    if (!kind.equals("hot-key")) {
      assertThat(after.get("input").get("lookups"))
          .isNotEmpty()
          .allSatisfy(
              lookup -> assertThat(lookup.get("shareOfRowGroups").asDouble()).isLessThan(0.3));
    }
  }

  @Test
  void noSortIsSuggestedForValuesThatFillMostRowGroupsInAnyOrder() throws Exception {
    writePoints(2_000);
    shell.run("divvy rebalance points.csv -o made -n 8 --to parquet --infer-types").succeeded();
    shell.run("divvy inspect made --by hot --fail-on overlapping-ranges").succeeded();
    assertThat(
            finding("divvy inspect made --select hot --by hot", "hot-key").get("remedy").asText())
        .doesNotContain("--partition-by");
  }

  @Test
  void aTableIsMendedInPlace() throws Exception {
    shell.run("cp -r \"$CHECKOUT/samples/sales\" sales").succeeded();
    assertThat(follow("divvy inspect sales --by price", "overlapping-ranges"))
        .contains("--in-place");
    shell.run("divvy inspect sales --by price --fail-on any").succeeded();

    shell
        .run("divvy rebalance sales --in-place --shuffle --seed 1 --row-group-size 100")
        .succeeded();
    follow("divvy inspect sales", "small-row-groups");
    shell.run("divvy inspect sales --fail-on any").succeeded();
  }

  @Test
  void aRemedyGetsItsOwnFileOfRejects() throws Exception {
    shell.write("in/99.csv", "k,v\none,too,many\n");
    assertThat(follow("divvy coalesce in -o merged -n 2 --rejects bad.csv", "skew"))
        .endsWith("--rejects bad-2.csv");
    assertThat(shell.path("bad-2.csv")).hasSameTextualContentAs(shell.path("bad.csv"));
  }

  @Test
  void foldersAndSharesAreNotComparedWithEachOther() throws Exception {
    writePoints(20_000);
    for (String layout :
        List.of(
            "--split train=80,test=20",
            "--partition-by hot",
            "--split a=9,b=1 --partition-by hot")) {
      JsonNode written =
          shell
              .run("rm -rf out; divvy rebalance points.csv -o out -n 2 --json " + layout)
              .succeeded()
              .json();
      assertThat(written.get("findings")).isEmpty();
      assertThat(written.get("output").get("skew").asDouble()).isEqualTo(1);
      shell.run("divvy inspect out --fail-on skew").succeeded();
    }
    assertThat(
            finding("mkdir -p two/b; mv in two/a; cp two/a/1.csv two/b; divvy inspect two", "skew")
                .get("message")
                .asText())
        .startsWith("in two/a/, ");
  }

  @Test
  void noOutputSpeaksJava() throws Exception {
    writePoints(200);
    shell.write("titled.csv", "A title\n\nk,v\n");
    for (String command :
        List.of(
            "rebalance points.csv -o many --split train=80,test=20 --partition-by k",
            "repartition many -o few -n 2 --flatten --select id",
            "repartition many -o keyed -n 4 --flatten --by hot --json",
            "inspect titled.csv --skip-lines 9")) {
      assertThat(
              shell
                  .run("divvy " + command + " --verbose --report r.html 2>&1 && cat r.html")
                  .succeeded()
                  .out())
          .doesNotContain(".java", ".coalesce(", "rebalance(", "ReadOptions");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-o out --to parquet",
        "-o out.jsonl",
        "-o out.tsv",
        "-o out --excel",
        "-o out --drop v"
      })
  void aConversionThatWasAskedForIsNoFinding(String output) throws Exception {
    shell.run("divvy rebalance in --fail-on re-encoded " + output).succeeded();
  }

  @Test
  void adviseHasJsonAReportAndOnlyItsOwnKindsToFailOn() throws Exception {
    String advise = "divvy advise \"$CHECKOUT/samples/spark-job/events.log\" ";
    Shell.Result result = shell.run(advise + "--json --report job.html --fail-on lost-parallelism");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).contains("\"line\":\"job.py:8\"");
    assertThat(shell.path("job.html")).content().contains("Tasks over time", "stage 0, task 0");
    shell.write(
        "failed",
        "{\"Event\":\"SparkListenerJobEnd\",\"Job Result\":{\"Result\":\"JobFailed\"}}\n");
    assertThat(shell.run("divvy advise failed --report job.html").succeeded().out())
        .contains("warning   1 job failed", "rules no problem out");
    assertThat(shell.path("job.html"))
        .content()
        .contains("1 job failed")
        .doesNotContain("Nothing is amiss");
    assertThat(shell.run(advise + "--fail-on skew").err()).contains("does not know 'skew'");
    assertThat(shell.run("divvy inspect in --fail-on spill").err())
        .contains("does not know 'spill'");
  }
}
