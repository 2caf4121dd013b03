package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.table.type.SchemaFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs that choose their folders, and go on past a bad one. */
class UnattendedTest extends TableFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          day < 2024-03-10             | a b
          day >= 2024-3-10             | c d
          hour > 9                     | b c
          hour = 9                     | a
          hour != 9 AND day<=2024-03-9 | b
          hour != '09'                 | a b c
          hour = null                  | d
          day = '2024-03'              | a b c d
          """)
  void foldersAreChosenByValue(String condition, String rows) throws IOException {
    folder.write("in/day=2024-03-09/hour=9/1.csv", "k\na\n");
    folder.write("in/day=2024-03-09/hour=10/1.csv", "k\nb\n");
    folder.write("in/day=2024-03-10/hour=23/1.csv", "k\nc\n");
    folder.write("in/day=2024-03-10/hour=__HIVE_DEFAULT_PARTITION__/1.csv", "k\nd\n");

    Table chosen = Table.read(divvy, folder.path("in"), ReadOptions.defaults().where(condition));

    assertThat(chosen.rows().map(row -> row.getString("k")).collect())
        .containsExactlyInAnyOrder(rows.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day",
        "day < 1 or day > 2",
        "day like 1",
        "dya < 1",
        "k = a",
        "day < yesterday",
        "day < 2024-03-11"
      })
  void aBadConditionChangesNothing(String condition) throws IOException {
    writeDays();
    Map<String, String> before = folder.files();

    assertRefused(() -> compact(ReadOptions.defaults().where(condition)), "ReadOptions.where");

    assertThat(folder.files()).isEqualTo(before);
  }

  @Test
  void foldersThatAreNotChosenAreNotEntered() throws IOException {
    writeDays();
    folder.write("in/day=3/other.jsonl", "{}\n"); // Two formats in one input would be refused.

    compact(ReadOptions.defaults().where("day < 3"));

    assertThat(folder.data("in/day=1")).hasSize(1);
    assertThat(folder.data("in/day=3")).hasSize(3);
  }

  @Test
  void aBadFolderStopsNoOther() throws IOException {
    writeDays();
    String bad = folder.write("in/day=2/3.csv", "k,v\n\"cut");
    Map<String, String> before = folder.data("in/day=2");

    assertThatThrownBy(() -> compact(ReadOptions.defaults()))
        .isInstanceOfSatisfying(
            PartialFailureException.class,
            e ->
                assertThat(e.result().input().failures())
                    .extracting(Failure::kind, Failure::path)
                    .containsExactly(tuple("bad-record", bad)));

    assertThat(folder.data("in/day=2")).isEqualTo(before);
    assertThat(folder.data("in/day=1").values()).containsExactly("k,v\na,1\nb,2\n");
    assertThat(folder.data("in/day=3").values()).containsExactly("k,v\na,1\nb,2\n");
  }

  @Test
  void eachSchemaIsCompactedApart() throws IOException {
    folder.writeParts(List.of("k,v\na,1\n", "k,w\nb,2\n", "k,v\nc,3\n", "k,w\nd,4\n"));

    WriteResult result = compact(ReadOptions.defaults());

    assertThat(folder.data("in").values())
        .containsExactlyInAnyOrder("k,v\na,1\nc,3\n", "k,w\nb,2\nd,4\n");
    assertThat(result.input().findings())
        .extracting(Finding::kind)
        .contains(Finding.Kind.SCHEMA_DRIFT);
  }

  @Test
  void inspectListsEachSchemaAndEveryDamagedFile() throws IOException {
    String in =
        folder.writeParts(
            List.of("k,v\na,1\n", "k,v\n\"cut", "k,w\nb,2\n", "k,v\nc,3\n", "k,w\n\"cut"));

    Inspection found = Table.inspect(divvy, List.of(in), ReadOptions.defaults(), table -> table);

    assertThat(found.failures())
        .extracting(Failure::path)
        .containsExactly(in + "/2.csv", in + "/5.csv");
    assertThat(found.schemas())
        .extracting(SchemaFiles::paths)
        .containsExactly(List.of(in + "/1.csv", in + "/4.csv"), List.of(in + "/3.csv"));
  }

  @Test
  void aComparisonNamesTheColumnsThatDiffer() throws IOException {
    Table a = table("a.csv", "id,name,price\n1,bolt,5\n2,nut,7\n");
    Table b = table("b.csv", "id,name,price\n2,nut,8\n1,bolt,5\n");

    Comparison found = a.compare(b, false);

    assertThat(found.columns()).containsExactly("price");
    assertThat(found.difference().orElseThrow()).contains("7", "8");
  }

  private void writeDays() throws IOException {
    for (int day = 1; day <= 3; day++) {
      folder.write("in/day=" + day + "/1.csv", "k,v\na,1\n");
      folder.write("in/day=" + day + "/2.csv", "k,v\nb,2\n");
    }
  }

  private WriteResult compact(ReadOptions options) {
    return InPlace.of(divvy, folder.path("in")).options(options).minAge(Duration.ZERO).rebalance();
  }

  @Test
  void aFileOfAnotherFormatStopsOnlyItsFolder() throws IOException {
    writeDays();
    folder.write("in/day=1/0.jsonl", "{}\n");

    assertThatThrownBy(() -> compact(ReadOptions.defaults()))
        .isInstanceOf(PartialFailureException.class)
        .hasMessageContaining("0.jsonl");

    assertThat(folder.data("in/day=1")).hasSize(3);
    assertThat(folder.data("in/day=2")).hasSize(1);
  }

  @Test
  void rowsAreNotTakenForHeadersThatDrifted() throws IOException {
    folder.writeParts(
        List.of("login,ann\nbuy,bob\n", "login,ann\npay,cy\n", "view,dave\nquit,eve\n"));
    Map<String, String> before = folder.files();

    assertThatThrownBy(() -> compact(ReadOptions.defaults()))
        .hasMessageContaining("ReadOptions.header(false)");

    assertThat(folder.files()).isEqualTo(before);
  }
}
