package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A write to Parquet goes by the first rows for as long as it can. Asking for the schema first
 * reads them all.
 */
class TypeGuessTest extends TableFixture {
  private static final ReadOptions INFER = ReadOptions.defaults().inferTypes(true);
  private static final String PADDING = "x".repeat(200);
  private static final int EARLY_ROWS = 6000;

  private void assertTypeIs(String type, String file) {
    Table.read(divvy, file, INFER).rebalance(1).write().parquet(folder.path("guessed.parquet"));
    Table known = Table.read(divvy, file, INFER);
    assertThat(known.schema().column("v").type()).hasToString(type);
    known.write().parquet(folder.path("known"));

    assertThat(open("guessed.parquet").schema()).isEqualTo(open("known").schema());
    assertThat(open("guessed.parquet").rows().collect()).isEqualTo(open("known").rows().collect());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "5 | 6 | long",
        "5 | 007 | string",
        "5 | +5 | string",
        "5 | ' 5' | string",
        "5 | -0 | string",
        "5 | 1.5 | decimal(18,1)",
        "5 | 9223372036854775807 | long",
        "5 | 9223372036854775808 | decimal(38,0)",
        "1.5 | 12.5 | decimal(18,1)",
        "1.5 | 1.50 | decimal(18,2)",
        "1.5 | -0.0 | double",
        "1e-05 | 0.12345678901234567891 | decimal(38,20)",
        "1e-05 | 1e-400 | string",
        "2024-03-01T10:00:00Z | 2024-03-01T10:00:00+01:00 | string",
        "true | TRUE | boolean",
        "true | yes | string",
        "'' | 5 | long",
        "'' | a | string",
        "2024-03-01 | 2024-02-30 | string",
        "2024-03-01 | 2024-03-01 10:00:00 | string",
        "2024-03-01 10:00:00 | 2024-03-01 10:00:00.1234567 | timestamp_ntz"
      })
  void theLastRowOfCsvCounts(String early, String late, String type) throws IOException {
    String rows = (early + "," + PADDING + "\n").repeat(EARLY_ROWS) + late + ",y\n";

    assertTypeIs(type, folder.write("in.csv", "v,text\n" + rows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "5 | 1.5 | double",
        "5 | \"5\" | json",
        "\"a\" | 5 | json",
        "null | 5 | long",
        "true | \"true\" | json",
        "1.5 | 0.30000000000000004 | double",
        "1.5 | 0.30000000000000005 | decimal(18,17)",
        "1.5 | 9007199254740993 | decimal(18,1)",
        "1.5 | 1.0000000000000000001e2 | decimal(38,17)",
        "0.1234567890123456789012 | 0 | decimal(38,22)",
        "[] | [1] | list<long>",
        "{} | {\"a\":1} | struct<a long>",
        "{\"a\":1} | {\"b\":true} | struct<a long, b boolean>",
        "{\"a\":1} | [1] | json",
        "5 | 5, \"w\":1 | long"
      })
  void theLastRecordOfJsonCounts(String early, String late, String type) throws IOException {
    String rows = ("{\"v\":" + early + ",\"text\":\"" + PADDING + "\"}\n").repeat(EARLY_ROWS);

    assertTypeIs(type, folder.write("in.jsonl", rows + "{\"v\":" + late + "}\n"));
  }

  @Test
  void aLateKeyIsKeptWhenAnotherIsDropped() throws IOException {
    String rows = ("{\"v\":1,\"text\":\"" + PADDING + "\"}\n").repeat(EARLY_ROWS);
    saved(table("in.jsonl", rows + "{\"late\":2}\n").drop("text"), ".parquet");

    assertThat(open("saved.parquet").schema()).hasToString("v long, late long");
  }

  @Test
  void aLateKeyThatComesTwiceIsRefused() throws IOException {
    String rows = ("{\"v\":1,\"text\":\"" + PADDING + "\"}\n").repeat(EARLY_ROWS);
    Table table = table("in.jsonl", rows + "{\"v\":1,\"v\":2}\n");

    assertRefused(() -> table.write().parquet(folder.path("out")), "line 6001", "twice");
    assertThat(Path.of(folder.path("out"))).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.5", "2.5,\"late\":1"})
  void numbersThatBecomeOneKeyShareAFile(String last) throws IOException {
    String rows = ("{\"k\":1}\n{\"k\":1.0,\"text\":\"" + PADDING + "\"}\n").repeat(EARLY_ROWS);
    table("in.jsonl", rows + "{\"k\":" + last + "}\n")
        .repartition(3, "k")
        .write()
        .parquet(folder.path("out"));

    assertThat(open("out").partitionSizes()).containsExactlyInAnyOrder(2L * EARLY_ROWS, 1L);
  }

  @Test
  void aKeyThatComesLateCanNameTheFolders() throws IOException {
    String rows = ("{\"text\":\"" + PADDING + "\"}\n").repeat(EARLY_ROWS);
    table("in.jsonl", rows + "{\"k\":7}\n").write().partitionBy("k").parquet(folder.path("out"));

    assertThat(open("out/k=7").count()).isEqualTo(1);
  }
}
