package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options that order rows and name files, through the launcher. */
class OrderIT extends ShellFixture {
  @Test
  void logsBecomeDayFoldersThatAreSortedByUser() throws Exception {
    String late = "{\"ts\":\"2024-03-01T23:30:00Z\",\"user\":{\"id\":10}}\n";
    String early = "{\"ts\":\"2024-03-02T01:00:00Z\",\"user\":{\"id\":9}}\n";
    shell.write("logs.jsonl", late + early);

    shell
        .run(
            "divvy rebalance logs.jsonl -o out --partition-by 'date=day(ts), b=bucket(1, user.id)' --time-zone Europe/Paris --sort-by user.id --name 'log-{n}'")
        .succeeded();

    assertThat(shell.contents("out"))
        .containsEntry("date=2024-03-02/b=0/log-00000.jsonl", early + late);
    shell.run("divvy verify logs.jsonl out").succeeded();
  }

  @Test
  void theSummaryNamesASeedThatRepeatsTheShuffle() throws Exception {
    String reason =
        shell
            .run("divvy repartition in -o one --split a=2,b=1 --json")
            .succeeded()
            .json()
            .get("reason")
            .asText();

    shell
        .run("divvy repartition in -o two --split a=2,b=1 --seed " + reason.replaceAll("\\D", ""))
        .succeeded();

    assertThat(shell.contents("two"))
        .isEqualTo(shell.contents("one"))
        .containsKey("b/part-00000.csv");
  }

  @Test
  void theSummaryAndTheReportShowTheGain() throws Exception {
    shell
        .run(
            "(echo k,v; seq 4000 | sed 's/.*/&,<b>&/' | sort -R) | divvy rebalance - --format csv -o mixed -n 4 --to parquet --infer-types")
        .succeeded();

    String summary =
        shell
            .run("divvy rebalance mixed -o out -n 4 --sort-by k --report page.html")
            .succeeded()
            .out();

    assertThat(summary)
        .contains("a query for one value of k reads 25% of 4 files; before, 100% of 4 files");
    assertThat(Files.readString(shell.path("page.html")))
        .containsSubsequence(
            "Findings", "Summary", "<b>k, before</b>", "<b>k, after</b>", "out/part-00003.parquet");
    assertThat(shell.run("divvy inspect mixed --by k --fail-on overlapping-ranges").exitCode())
        .isEqualTo(1);
    shell.run("divvy inspect out --by k --fail-on overlapping-ranges").succeeded();
  }

  @Test
  void moreThanTheHeapIsSorted() throws Exception {
    shell
        .run(
            "(echo k,t; seq 1500000 -1 1 | sed 's/.*/&,"
                + "some words ".repeat(12)
                + "/') > big.csv")
        .succeeded();

    shell.run("DIVVY_OPTS=-Xmx128m divvy rebalance big.csv -o out.csv --sort-by k").succeeded();

    shell.run("seq 1500000 > keys; sed 1d out.csv | cut -d, -f1 | cmp - keys").succeeded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -o out --sort-by k --shuffle        | each set the order
          -o out --seed 1                     | --seed is for --shuffle
          -o out --split train                | train=80,test=20
          -o out.csv --split a=1,b=1          | --name and --split are for the files of a folder
          -o out --time-zone Paris            | Europe/Paris
          -o out --row-group-size 64x         | give rows
          -o out --bloom-filter k             | --row-group-size and --bloom-filter are for parquet
          -o out --keep last                  | --keep is for --distinct
          -o out --append --distinct=k --keep last | replaces no old row
          -o out --sample 0.1                 | or a percentage
          -o out --sample 2 --split-by k      | --sample with a percentage
          --in-place --sample 50%             | takes no --sample
          --in-place --split a=1,b=1          | takes no --split
          """)
  void mistakesAreRefused(String options, String message) throws Exception {
    Shell.Result result = shell.run("divvy rebalance in " + options);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(message);
    assertThat(shell.path("out")).doesNotExist();
  }
}
