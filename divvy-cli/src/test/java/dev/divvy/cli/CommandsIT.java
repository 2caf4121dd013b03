package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each command, as a user runs it. */
class CommandsIT extends ShellFixture {
  /** A slash separates files, and a space the rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coalesce -n 2                  | merge   | a,1/b,2 c,3 d,4 e,5 f,6
          repartition -n 2               | shuffle | a,1 c,3 e,5/b,2 d,4 f,6
          rebalance -n 2                 | cut     | a,1 b,2 c,3/d,4 e,5 f,6
          rebalance -n 2 --tolerance 70% | merge   | a,1/b,2 c,3 d,4 e,5 f,6
          rebalance --rows 5             | cut     | a,1 b,2 c,3/d,4 e,5 f,6
          rebalance --size 15            | cut     | a,1 b,2/c,3 d,4/e,5 f,6
          rebalance                      | merge   | a,1 b,2 c,3 d,4 e,5 f,6
          """)
  void aVerbWritesAFolderAndSaysWhatItChose(String verb, String strategy, String files)
      throws Exception {
    Map<String, String> expected = new HashMap<>();
    for (String rows : files.split("/", -1)) {
      expected.put(
          "part-0000" + expected.size() + ".csv", "k,v\n" + rows.replace(' ', '\n') + "\n");
    }
    expected.put("_SUCCESS", "");

    Shell.Result result = shell.run("divvy " + verb + " in -o out").succeeded();

    assertThat(shell.contents("out")).isEqualTo(expected);
    assertThat(shell.path("").toFile().list()).containsOnly("in", "out");
    assertThat(result.out()).containsSubsequence("before", "3 csv files", "after", strategy);
    assertThat(result.err()).isEmpty();
  }

  @Test
  void anOutputWithADataSuffixIsOneFile() throws Exception {
    assertThat(shell.run("divvy coalesce in -o all.csv --quiet").succeeded().out()).isEmpty();
    assertThat(shell.path("all.csv")).content().isEqualTo(ALL_ROWS);
  }

  @Test
  void aPipeCarriesOnlyRows() throws Exception {
    Shell.Result result =
        shell.run("divvy coalesce in -o - -q | divvy rebalance - --format csv -o -").succeeded();

    assertThat(result.out()).isEqualTo(ALL_ROWS);
    assertThat(result.err()).contains("6 rows");
  }

  @Test
  void inspectSuggestsACommandThatMendsWhatItFound() throws Exception {
    String report = shell.run("divvy inspect in").succeeded().out();
    assertThat(report).contains("3 csv files", "6 rows", "skew 2.50", "empty-partitions", "k, v");

    shell.run(report.substring(report.indexOf("divvy rebalance"))).succeeded();

    assertThat(shell.run("divvy inspect balanced").out()).contains("6 rows", "no problems");
  }

  @Test
  void inspectAsJson() throws Exception {
    JsonNode json = shell.run("divvy inspect in --json").succeeded().json();

    assertThat(json.at("/input/partitions").findValuesAsText("path"))
        .containsExactly("in/1.csv", "in/2.csv", "in/10.csv");
    assertThat(json.at("/input/partitions").findValuesAsText("rows"))
        .containsExactly("1", "0", "5");
    assertThat(json.at("/input/bytes").asLong()).isEqualTo(36);
    assertThat(json.at("/input/skew").asDouble()).isEqualTo(2.5);
    assertThat(json.get("findings").findValuesAsText("kind"))
        .containsOnly("empty-partitions", "skew");
  }

  @Test
  void aVerbAsJson() throws Exception {
    JsonNode json = shell.run("divvy repartition in -o out -n 2 --json").succeeded().json();

    assertThat(json.get("strategy").asText()).isEqualTo("shuffle");
    assertThat(json.get("reason").asText()).isNotBlank();
    assertThat(json.get("shuffledRows").asLong()).isEqualTo(6);
    assertThat(json.at("/input/rows").asLong()).isEqualTo(6);
    assertThat(json.get("output"))
        .isEqualTo(
            new ObjectMapper()
                .readTree(
                    """
                    {"format": "csv", "rows": 6, "bytes": 32, "skew": 1.0, "partitions": [
                      {"path": "out/part-00000.csv", "rows": 3, "bytes": 16},
                      {"path": "out/part-00001.csv", "rows": 3, "bytes": 16}]}
                    """));
  }

  @Test
  void aDryRunWritesNothingAndForetellsTheRealOne() throws Exception {
    Map<String, String> before = shell.contents("");
    String command = "divvy rebalance in -o new/out -n 3 --json";

    JsonNode planned = shell.run(command + " --dry-run").succeeded().json();

    assertThat(shell.contents("")).isEqualTo(before);
    assertThat(withoutTimes(shell.run(command).succeeded().json()))
        .isEqualTo(withoutTimes(planned));
  }

  private static JsonNode withoutTimes(JsonNode result) {
    return ((ObjectNode) result).remove(List.of("startedAt", "durationSeconds"));
  }

  @Test
  void aResultAndAFailureSayWhenTheRunBeganAndHowLongItTook() throws Exception {
    for (String command : List.of("rebalance in -o out", "inspect missing")) {
      Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
      JsonNode json = shell.run("divvy " + command + " --json").json();

      Instant start = Instant.parse(json.get("startedAt").asText());
      Instant end = start.plusMillis(Math.round(json.get("durationSeconds").asDouble() * 1000));
      assertThat(List.of(before, start, end, Instant.now())).isSorted();
      assertThat(end).isAfter(start);
    }
  }

  @Test
  void overwriteLeavesNothingOfTheOldDataset() throws Exception {
    shell.run("divvy rebalance in -o out -n 3").succeeded();

    shell.run("divvy rebalance in -o out -n 1 --overwrite").succeeded();

    assertThat(shell.contents("out")).isEqualTo(Map.of("_SUCCESS", "", "part-00000.csv", ALL_ROWS));
    assertThat(shell.path("").toFile().list()).containsOnly("in", "out");
  }

  @Test
  void helpListsTheCommands() throws Exception {
    assertThat(shell.run("divvy --help").succeeded().out())
        .contains("inspect", "coalesce", "repartition", "rebalance");
  }
}
