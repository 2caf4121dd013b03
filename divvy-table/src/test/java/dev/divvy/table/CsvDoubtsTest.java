package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV that could be read in two ways is read rightly, or asked about. */
class CsvDoubtsTest extends TableFixture {
  private static final ReadOptions DEFAULTS = ReadOptions.defaults();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "oak,3\nelm,NULL\nash,4\n",
        "oak,3\nelm,\\N\nash,NA\n",
        "oak,N/A\nelm,3\nash,4\n",
        "oak,3\nelm,unknown\nash,4\n",
        "oak,true\nelm,false\n",
        "ann,$1.50\nbob,$2.00\n",
        "ann@x.com,Ann\nbob@x.com,Bob\n",
        "oak,10:30\nelm,11:00\n",
        "oak,open\nelm,closed\nash,open\n"
      })
  void aFirstLineLikeARow(String csv) {
    assertRefused(() -> table("in.csv", csv), "ReadOptions.header(false)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,2024\n1,5\n",
        "path\nC:\\a\\\nC:\\b\\\n",
        "tree,n\nelm,NULL\nash,4\n",
        "tree,state\nelm,open\ntree,state\n"
      })
  void aHeader(String csv) throws IOException {
    assertThat(saved(table("in.csv", csv), ".csv")).isEqualTo(csv);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200_000})
  void anUnquotedNullAnywhereMakesQuotesAnEmptyString(int rowsBetween) throws IOException {
    Table table =
        table(
            "in.csv",
            "\"id\",\"v\"\n\"a\",\"\"\n" + "\"b\",\"x\"\n".repeat(rowsBetween) + "\"c\",\n");

    assertThat(saved(table, ".jsonl"))
        .startsWith("{\"id\":\"a\",\"v\":\"\"}")
        .endsWith("{\"id\":\"c\",\"v\":null}\n");
    table.rebalance(2).write().csv(folder.path("out"));
    assertThat(saved(open("out/part-00000.csv"), ".jsonl")).startsWith("{\"id\":\"a\",\"v\":\"\"}");
  }

  @Test
  void theNullMayBeInAnotherFileOrTheFirstField() throws IOException {
    folder.writeParts(List.of("\"id\",\"v\"\n\"a\",\"\"\n", "\"id\",\"v\"\n,\"x\"\n"));
    assertThat(saved(open("in"), ".jsonl"))
        .isEqualTo("{\"id\":\"a\",\"v\":\"\"}\n{\"id\":null,\"v\":\"x\"}\n");
    assertThat(saved(open("in/1.csv"), ".jsonl")).isEqualTo("{\"id\":\"a\",\"v\":null}\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100_000})
  void twoEncodingsAreNotJoined(int rowsBefore) throws IOException {
    String top = "id,v\n" + "1,tea\n".repeat(rowsBefore);
    String in =
        folder.writeParts(
            List.of(top + "2,caf\303\251\n" + "3,x\n".repeat(50), top + "2,caf\351\n"));

    assertRefused(() -> saved(open("in"), ".csv"), "2.csv is not UTF-8", "ReadOptions.encoding");
    assertRefused(
        () -> InPlace.of(divvy, in).minAge(Duration.ZERO).rebalance(), "ReadOptions.encoding");
    assertThat(folder.data("in")).containsOnlyKeys("1.csv", "2.csv");
  }

  @Test
  void aNamedEncodingJoinsFilesThatHaveAMark() throws IOException {
    String in = folder.writeParts(List.of("\357\273\277id,v\n1,a\n", "id,v\n2,\351\n"));
    assertRefused(() -> saved(open("in"), ".csv"), "ReadOptions.encoding");
    assertThat(saved(Table.read(divvy, in, DEFAULTS.encoding(ISO_8859_1)), ".csv"))
        .endsWith("2,\303\251\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100_000})
  void tabsThatAreATableWithAndWithoutQuoting(int rowsBefore) throws IOException {
    String tsv =
        "id\ttitle\n"
            + "0\tx\n".repeat(rowsBefore)
            + "1\t\"Road\n2\tSingle 7\"\n"
            + "3\tx\n".repeat(50);

    assertRefused(
        () -> table("in.tsv", tsv).count(), "line " + (rowsBefore + 2), "ReadOptions.quoting");
    assertThat(table("in.tsv", tsv, DEFAULTS.quoting(true)).count()).isEqualTo(rowsBefore + 51);
    Table plain = table("in.tsv", tsv, DEFAULTS.quoting(false));
    assertThat(saved(plain, ".tsv")).isEqualTo(tsv);
    assertThat(saved(plain, ".csv")).contains("1,\"\"\"Road\"\n2,\"Single 7\"\"\"\n");
  }

  @Test
  void aValueThatNeedsQuotesIsNotWrittenWithoutThem() throws IOException {
    Table plain = table("in.tsv", "id\tv\n1\t\"x\n", DEFAULTS.quoting(false));
    assertRefused(() -> saved(plain.withColumn("w", row -> "a\tb"), ".tsv"), "needs quotes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,4,one\\\ntwo\n", "1,one\\\ntwo,4\n", "1,4,one\\\n\\\nthree\n"})
  void aLineBreakAfterABackslash(String record) throws IOException {
    String csv = "id,n,t\n" + "0,0,x\n".repeat(50) + record + "2,0,x\n".repeat(50);
    assertRefused(() -> table("in.csv", csv).count(), "line 52", "backslash");
    assertThat(table("in.csv", csv, DEFAULTS.quoting(true)).count())
        .isEqualTo(100 + record.lines().count());
  }

  @Test
  void aPathThatEndsInABackslashIsText() throws IOException {
    String csv = "id,path\n" + "1,C:\\data\\\n".repeat(100_000);
    assertThat(saved(table("in.csv", csv), ".csv")).isEqualTo(csv);
  }

  @Test
  void aLastRecordMayEndInABackslashHoweverOftenItIsRead() throws IOException {
    Table table =
        table("in.csv", "id,path\n1,C:\\\n", ReadOptions.defaults().schema(Schema.parse("id int")));

    assertThat(saved(table, ".jsonl")).isEqualTo("{\"id\":1,\"path\":\"C:\\\\\"}\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name\nSmith, John\nDoe, Jane\nRoe, Rick\n",
        "Full name\nSmith,John\nDoe,Jane\nRoe,Rick\n",
        "Full name\nSmith;John\nDoe;Jane\nRoe;Rick\n",
        "tags\nred,green\nblue,red\ngreen,blue\n"
      })
  void aTitleOrTheHeaderOfOneColumn(String csv) throws IOException {
    assertRefused(
        () -> table("in.csv", csv),
        "line 2",
        "ReadOptions.skipLines(1)",
        "ReadOptions.delimiter('\\t')");
    assertThat(table("in.csv", csv, DEFAULTS.delimiter('\t')).count()).isEqualTo(3);
    assertThat(table("in.csv", csv, DEFAULTS.skipLines(1).header(true)).count()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Our trees\ntree,height\noak,3\nelm,4\n",
        "Our staff\n\nName,Office\nAnn,Oslo\nBob,Rome\n",
        "Our staff\nwho,office\nAnn,Oslo\nBob,Rome\n",
        "Our staff,,\nWho,Office,Team\nAnn,Oslo,Red\nBob,Rome,Blue\n"
      })
  void aTitleAboveWhatLooksLikeAHeader(String csv) throws IOException {
    assertThat(table("in.csv", csv).count()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"csv, 0", "csv, 100000", "jsonl, 0", "jsonl, 100000"})
  void aNamedEncodingLeavesUtf8FilesAlone(String suffix, int rowsBefore) throws IOException {
    String top = suffix.equals("csv") ? "id,v\n" : "";
    String row = suffix.equals("csv") ? "x,%s\n" : "{\"id\":\"x\",\"v\":\"%s\"}\n";
    top += row.replace("%s", "tea").repeat(rowsBefore);
    folder.write("in/1." + suffix, top + row.replace("%s", "Z\303\274rich"));
    folder.write("in/2." + suffix, top + row.replace("%s", "Gen\350ve"));
    // This one begins like UTF-8, and is not.
    folder.write("in/3." + suffix, top + row.replace("%s", "\303\251\351"));
    Table table = Table.read(divvy, folder.path("in"), DEFAULTS.encoding(ISO_8859_1));
    table.write().save(folder.path("out." + suffix));

    for (Table each : List.of(table, open("out." + suffix))) {
      assertThat(
              each.rows()
                  .map(found -> found.getString("v"))
                  .filter(v -> !"tea".equals(v))
                  .collect())
          .containsExactly("Z\u00fcrich", "Gen\u00e8ve", "\u00c3\u00a9\u00e9");
    }
  }
}
