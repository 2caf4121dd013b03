package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In CSV of one column, a null is no empty line, and is still told from an empty string. */
class OneColumnCsvTest extends TableFixture {
  private static final ReadOptions NO_HEADER = ReadOptions.defaults().header(false);

  @Test
  void eachFileGetsTheHeaderThatItsValuesNeed() throws IOException {
    Table table = table("in.csv", "k,v\na,1\na,\nb,\"\"\nb,2\nc,3\n");
    table.write().partitionBy("k").csv(folder.path("out"));
    table.write().partitionBy("k").overwrite().csv(folder.path("out"));

    assertThat(folder.data("out"))
        .isEqualTo(
            Map.of(
                "k=a/part-00000.csv", "\"v\"\n1\n\"\"\n",
                "k=b/part-00000.csv", "v\n\"\"\n2\n",
                "k=c/part-00000.csv", "v\n3\n"));
    assertThat(table.compare(open("out"), true).isSame()).isTrue();
    assertThat(saved(open("out"), ".csv")).startsWith("k,v\na,1\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.tsv", "out.csv.gz"})
  void aLateNullIsReadBack(String name) throws IOException {
    Table table = table("in.jsonl", "{\"v\":\"x\"}\n".repeat(200_000) + "{\"v\":null}\n");
    table.write().save(folder.path(name));

    assertThat(table.compare(open(name), true).isSame()).isTrue();
  }

  @Test
  void aNullStaysARowWhenFilesAreJoined() throws IOException {
    folder.writeParts(List.of("v\n1\n", "\"v\"\n\"\"\n"));
    assertThat(saved(open("in"), ".csv")).isEqualTo("\"v\"\n1\n\"\"\n");
  }

  @Test
  void aFileCannotHoldBoth() throws IOException {
    Table table = table("in.csv", "k,v\na,\nb,\"\"\n").select("v");

    assertRefused(() -> saved(table, ".csv"), "only one column", "empty string");
    assertRefused(() -> table.write().dryRun(true).save(folder.path("out.csv")), "only one column");
  }

  @Test
  void withoutAHeaderQuotesAreANull() throws IOException {
    assertThat(saved(table("in.csv", "a,1\nb,\n", NO_HEADER).select("_c1"), ".csv"))
        .isEqualTo("1\n\"\"\n");
    assertThat(saved(table("one.csv", "1\n\"\"\n", NO_HEADER), ".jsonl"))
        .isEqualTo("{\"_c0\":\"1\"}\n{\"_c0\":null}\n");
    assertRefused(
        () -> saved(table("in.csv", "a,1\nb,\"\"\n", NO_HEADER).select("_c1"), ".csv"),
        "empty string");
  }

  @Test
  void aWordForNullNeedsNoQuotes() throws IOException {
    Table table = table("in.csv", "k,v\na,NULL\nb,\n", ReadOptions.defaults().nullText("NULL"));
    assertThat(saved(table.select("v"), ".csv")).isEqualTo("v\nNULL\n\"\"\n");
  }

  @Test
  void valuesThatWouldMisleadAreQuoted() throws IOException {
    Table table = table("in.csv", "v,k\n  ,a\nC:\\,b\nx,c\n").select("v");

    assertThat(saved(table, ".csv")).isEqualTo("v\n\"  \"\n\"C:\\\"\nx\n");
    assertThat(table.compare(open("saved.csv"), true).isSame()).isTrue();
  }
}
