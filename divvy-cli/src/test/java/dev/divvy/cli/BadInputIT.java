package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input gets exit code 2 and a short message, and changes nothing. */
class BadInputIT extends ShellFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coalesce in open.csv -o all.csv           | open.csv, line 3  | --rejects
          repartition in open.csv -o new/out -n 2   | open.csv, line 3  | --rejects
          rebalance in open.csv -o old --overwrite  | open.csv, line 3  | --rejects
          inspect open.csv                          | open.csv, line 3  | not closed
          rebalance missing -o out                  | missing           | check the path
          rebalance in -o out -n 0                  | -n is 0           | from 1 up
          rebalance in -o old                       | old already exists | --overwrite
          rebalance in -o old --dry-run             | old already exists | --overwrite
          rebalance in -o in --overwrite            | is the input      | another output
          rebalance in -o papers --overwrite        | papers/thesis.tex | another output
          rebalance in -o old --overwrite all       | would be an input | --overwrite=all
          rebalance in -o out --distinct k,v        | k,v does not exist | --distinct=k,v
          rebalance in -o all.csv -n 2              | all.csv           | name a folder
          rebalance in -o out --size lots           | --size            | 128MB
          rebalance in -o out -n 2 --rows 3         | --rows            | give one
          coalesce in -o out                        | coalesce          | -n N
          rebalanse in -o out                       | rebalanse         | did you mean
          """)
  void namesThePlaceAndTheWayOut(String arguments, String place, String wayOut) throws Exception {
    shell.write("open.csv", "k,v\ng,7\nh,\"8\ni,9\n");
    shell.write("old/part-00000.csv", "k,v\nz,0\n");
    shell.write("papers/thesis.tex", "years of work");
    Map<String, String> before = shell.contents("");

    Shell.Result result = shell.run("divvy " + arguments);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).startsWith("divvy: ").contains(place, wayOut);
    assertThat(result.err().lines()).hasSizeBetween(1, 2);
    assertThat(result.out()).isEmpty();
    assertThat(shell.contents("")).isEqualTo(before);
  }

  @Test
  void withJsonTheErrorIsAnObject() throws Exception {
    Shell.Result result = shell.run("divvy inspect missing --json");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.json().get("error").asText()).contains("missing does not exist");
  }
}
