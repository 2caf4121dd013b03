package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.option.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No file that may hold rows is left out, and nothing else is taken for rows. */
class DataFilesTest extends ParquetFixture {
  private static final String ID = "required int64 id;";

  private void parquet(String name, long id) throws IOException {
    ParquetJava.write(folder.path("in/" + name), ID, List.<Object>of(id));
  }

  private WriteResult compact(ReadOptions options) {
    return InPlace.of(divvy, folder.path("in")).options(options).minAge(Duration.ZERO).rebalance();
  }

  @Test
  void parquetIsKnownByItsMagic() throws IOException {
    List<String> names =
        List.of(
            "000000_0",
            "a.parquet",
            "licenses.pq",
            "c.parquet.gzip",
            "d.parquet.tmp",
            "e.parquet.bak");
    for (String name : names) {
      parquet(name, names.indexOf(name));
    }
    folder.write("in/notes.txt", "PAR1 is a golf term\n");

    assertThat(compact(ReadOptions.defaults()).output().rows()).isEqualTo(4);
    assertThat(folder.data("in"))
        .hasSize(4)
        .containsKeys("d.parquet.tmp", "e.parquet.bak", "notes.txt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"000001_0", "more.txt", "b.csv.1"})
  void textWithoutASuffixIsAskedAbout(String name) throws IOException {
    folder.write("in/a.csv", "id,v\n1,a\n");
    folder.write("in/" + name, "id,v\n2,b\n");
    folder.write("in/notes.txt", "Exported by hand.\n");
    folder.write("in/k_$folder$", "");

    assertRefused(this::input, name, "ReadOptions.format(csv");
    assertThat(compact(ReadOptions.defaults().format(Format.CSV)).input().passedOver()).hasSize(2);
    assertThat(folder.data("in").values())
        .containsExactlyInAnyOrder(
            name.startsWith("0") ? "id,v\n2,b\n1,a\n" : "id,v\n1,a\n2,b\n",
            "Exported by hand.\n",
            "");
  }

  @Test
  void manifestsAndDocumentsAreNoRows() throws IOException {
    folder.write("in/0000_part_00", "1|a\n");
    folder.write("in/0001_part_00", "2|b\n");
    folder.write("in/venue_manifest", "{\"entries\":[{\"url\":\"s3://b/0000_part_00\"}]}\n");
    folder.write("in/q-manifest.csv", "s3://b/0000_part_00\ns3://b/0001_part_00\n");
    folder.write("in/about.json", "{\n  \"rows\": 2\n}\n");

    compact(ReadOptions.defaults().format(Format.CSV).header(false));
    assertThat(folder.data("in")).hasSize(4).containsValue("1|a\n2|b\n");
  }

  @Test
  void aLoneObjectIsARecordOnlyBesideItsLike() throws IOException {
    folder.write("in/a.jsonl", "{\"e\":1}\n{\"e\":2}\n");
    folder.write("in/last.json", "{\"e\":3}\n");
    folder.write("in/schema.json", "{\"e\":\"long\"}\n");
    assertThat(input().count()).isEqualTo(3);

    folder.write("in/stats.json", "{\"rows\":3}\n");
    assertRefused(this::input, "stats.json");
  }

  @Test
  void aNameAloneDropsNoRows() throws IOException {
    folder.write("in/shipping_manifest_1.jsonl", "{\"e\":1}\n");
    folder.write("in/config_events_2.json", "{\"e\":2}\n");
    assertThat(input().count()).isEqualTo(2);

    folder.write("in/metadata.json", "{\"e\":3}{\"e\":4}");
    assertThat(input().count()).isEqualTo(4);
  }

  @Test
  void anArrayHoldsARowForEachElement() throws IOException {
    folder.write("in/a.json", "[{\"e\":1},{\"e\":2}]\n");
    assertThat(input().count()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "ducklake-0196f0f1-1111-7222-8333-444455556666.parquet, DuckLake",
    "schema/schema-0, Paimon",
    "base_0000002/000000_0, Hive",
    "k=1/delete_delta_0000003_0000003_0000/bucket_00000, Hive",
    "_versions/1.manifest, Lance",
    "_started_333, Databricks",
    "20240101_101010_00012_abcde_bucket-00000, bucket",
    "000001_0_20240101_101010_00012_abcde, bucket"
  })
  void tablesWithALogAreRefused(String name, String system) throws IOException {
    parquet("a.parquet", 1);
    parquet(name, 2);
    assertRefused(() -> compact(ReadOptions.defaults()), system);
  }

  @Test
  void databricksCommitsCountOnlyWhileTheyHideAFile() throws IOException {
    parquet("part-0-tid-1-a.parquet", 1);
    parquet("part-0-tid-2-a.parquet", 2);
    folder.write("in/_started_2", "");
    folder.write(
        "in/_committed_2",
        "{\"added\":[\"part-0-tid-2-a.parquet\"],\"removed\":[\"part-0-tid-1-a.parquet\"]}");
    assertRefused(() -> open("in/*.parquet"), "Databricks");

    Files.delete(Path.of(folder.path("in/part-0-tid-1-a.parquet")));
    assertThat(input().count()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "in, _more.csv, _more.csv",
    "in, .more.csv, .more.csv",
    "in, _old/a.csv, _old",
    "in/*.csv, _more.csv, _more.csv"
  })
  void aHiddenFileThatMayHoldRowsIsNamed(String input, String name, String named)
      throws IOException {
    folder.write("in/a.csv", "n\n1\n");
    folder.write("in/" + name, "n\n2\n");
    folder.write("in/_SUCCESS", "");
    folder.write("in/.a.csv.crc", "crc");
    folder.write("in/_temporary/0/part-0.csv", "n\n3\n");

    assertThat(open(input).write().save(folder.path("out.csv")).input().passedOver())
        .containsExactly(folder.path("in/" + named));
    assertThat(open(input).compare(open("out.csv"), false).findings())
        .singleElement()
        .asString()
        .contains("files-not-read", named);
  }

  @Test
  void aFolderOfOnlyHiddenFilesSaysSo() throws IOException {
    folder.write("in/_all.csv", "n\n1\n");

    assertRefused(this::input, "_all.csv is hidden");
    assertThat(open("in/_all.csv").count()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"data.arrow", "data.feather", "data.orc", "data.AVRO"})
  void rowsInAnotherFormatAreRefusedOrNamed(String name) throws IOException {
    folder.write("in/a.csv", "n\n1\n");
    folder.write("in/" + name, "rows");

    assertRefused(this::input, name, "does not read");
    assertThat(compact(ReadOptions.defaults().format(Format.CSV)).input().passedOver())
        .containsExactly(folder.path("in/" + name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"data-00000-of-00001.arrow", "data.pkl", "data.xlsx"})
  void aDatasetIsNotMistakenForItsDescription(String name) throws IOException {
    folder.write("in/state.json", "{\n  \"files\": 1\n}\n");
    folder.write("in/" + name, "rows");

    assertRefused(this::input, name, "does not read");
  }
}
