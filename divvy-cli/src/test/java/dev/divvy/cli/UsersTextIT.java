package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;

/** A path, a column or a value that looks like one of Java's options is shown as it is. */
class UsersTextIT extends ShellFixture {
  private static final String BAD_ROW = "a,b\n1,2\n3,4,5\n6,7\n";

  @Test
  void inAnError() throws Exception {
    shell.write("InPlace.orders.csv", BAD_ROW);

    Shell.Result result = shell.run("divvy rebalance InPlace.orders.csv -o out --json");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err())
        .startsWith("divvy: InPlace.orders.csv, line 3")
        .contains("give --skip-lines N if", "aside with --rejects FILE");
    assertThat(result.json().get("error").asText()).startsWith("InPlace.orders.csv, line 3");
  }

  @Test
  void inAFindingThatQuotesAnError() throws Exception {
    shell.write("Table.write.csv", "ReadOptions.schema,b\n1,2\nReadOptions.rejects,4\n");

    Shell.Result result =
        shell.run(
            "divvy rebalance Table.write.csv -o out.parquet --rejects bad.csv --schema '`ReadOptions.schema` long'");

    assertThat(result.succeeded().out().replaceAll("\\s+", " "))
        .contains(
            "Table.write.csv, line 3: 'ReadOptions.rejects' in column 'ReadOptions.schema'",
            "another type with --schema");
  }

  @Test
  void inAFailureAndBesideTheReasonForAnUntouchedFile() throws Exception {
    shell.write("events/k=1/InPlace.rebalance.csv", BAD_ROW);
    shell.write("events/k=1/other.csv", "a,b\n1,2\n");
    shell.write("events/k=2/InPlace.minAge.csv", "a,b\n1,2\n");

    Shell.Result result =
        shell.run("touch -t 202001010000 events/k=1/* && divvy rebalance events --in-place --json");

    assertThat(result.err())
        .contains("events/k=1/InPlace.rebalance.csv, line 3", "--in-place drops no line");
    JsonNode json = result.json();
    assertThat(json.at("/failures/0/message").asText())
        .startsWith("events/k=1/InPlace.rebalance.csv, line 3");
    assertThat(json.at("/untouched/0/path").asText()).isEqualTo("events/k=2/InPlace.minAge.csv");
    assertThat(json.at("/untouched/0/reason").asText()).isEqualTo("younger than --min-age");
  }
}
