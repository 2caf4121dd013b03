package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.report.Finding;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which records are set aside, and how many may be. */
class RejectsTest extends TableFixture {
  private ReadOptions rejecting() {
    return ReadOptions.defaults().rejects(folder.path("bad.csv"));
  }

  @Test
  void everyKindOfBadRecordIsSetAsideAndCounted() throws IOException {
    String bad =
        "2,x,2024-03-01,a,extra\n3,x,2024-03-01,a\n4,1,yesterday,a\n5,1,2024-03-01,\"\"\n\351,1,2024-03-01,a\n";
    Table table =
        table(
            "in.csv",
            "id,n,ts,k\n1,1,2024-03-01,a\n" + bad,
            rejecting().schema(Schema.parse("n int")));

    WriteResult result =
        table.drop("n").write().partitionBy("d=day(ts)", "k").parquet(folder.path("out"));

    assertThat(result.output().rows()).isEqualTo(1);
    assertThat(folder.text("bad.csv")).isEqualTo(bad);
    assertThat(result.input().findings())
        .map(Finding::message)
        .anySatisfy(
            message ->
                assertThat(message)
                    .contains(
                        "5 bad records",
                        "1 that cannot be parsed, 1 with a bad value in 'n', 1 with a bad key 'd', 1 with a bad key 'k', 1 with a bad value in 'id'"));
    assertThat(table.count()).as("another job has no need of those keys").isEqualTo(4);
  }

  @Test
  void jsonThatCannotBeColumnsIsSetAsideFromAConversion() throws IOException {
    table("in.jsonl", "{\"a\":1}\n[2]\n{\"a\":\"x\",\"a\":3}\n", rejecting())
        .write()
        .parquet(folder.path("out"));

    assertThat(open("out").rows().map(row -> row.get("a")).collect()).containsExactly(1L);
    assertThat(folder.text("bad.csv")).isEqualTo("[2]\n{\"a\":\"x\",\"a\":3}\n");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 2, , false",
    "1, 100, , true",
    "1, 101, , false",
    "909, 101, , true",
    "908, 101, , false",
    "9, 1, 0, false",
    "1, 200, 200, true",
    "0, 2, 5, false",
    "98, 2, 2%, true",
    "97, 3, 2%, false",
    "0, 2, 100%, true"
  })
  void tooManyBadRecordsReplaceNothing(int good, int bad, String limit, boolean commits)
      throws IOException {
    folder.write("out.csv", "n\n7\n");
    ReadOptions options = rejecting().schema(Schema.parse("n int"));
    Table table =
        table(
            "in.csv",
            "n\n" + "1\n".repeat(good) + "x\n".repeat(bad),
            limit == null ? options : options.maxRejects(limit));
    Map<String, String> before = folder.files();

    if (commits) {
      assertThat(table.write().overwrite().save(folder.path("out.csv")).output().rows())
          .isEqualTo(good);
      assertThat(folder.text("bad.csv")).isEqualTo("x\n".repeat(bad));
    } else {
      assertRefused(
          () -> table.write().overwrite().dryRun(true).save(folder.path("out.csv")), "maxRejects");
      assertRefused(
          () -> table.write().overwrite().save(folder.path("out.csv")),
          "nothing was changed",
          bad + " with a bad value in 'n'");
      assertThat(folder.files()).isEqualTo(before);
    }
  }
}
