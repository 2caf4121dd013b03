package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The toys of {@code org.example.toys} are known to Divvy only through their service files. */
class PluginsTest extends TableFixture {
  private static final String ROWS = "id,k\n1,a\n2,b\n3,a\n4,b\n";

  private static final ReadOptions BY_NAME = ReadOptions.defaults().unionByName(true);

  @Test
  void aFormatIsWrittenReadPartitionedAndCompacted() throws IOException {
    assertThat(saved(table("in.csv", ROWS, ReadOptions.defaults().inferTypes(true)), ".pipes"))
        .isEqualTo("id long|k string\n1|\"a\"\n2|\"b\"\n3|\"a\"\n4|\"b\"\n");

    WriteResult split =
        open("saved.pipes").repartition(2).write().partitionBy("k").save(folder.path("out"));
    assertThat(split.output().formatName()).isEqualTo("pipes");
    assertThat(folder.data("out")).hasSize(4).containsEntry("k=b/part-00001.pipes", "id long\n4\n");

    InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();
    assertThat(folder.data("out").values()).containsExactly("id long\n1\n3\n", "id long\n2\n4\n");
    assertThat(saved(open("out"), ".csv")).isEqualTo("id,k\n1,a\n3,a\n2,b\n4,b\n");
  }

  @Test
  void aFormatIsChosenByItsNameAndKeepsItsTypesThroughParquet() throws IOException {
    String rows =
        """
        day date|price decimal(5,2)|p struct<tags list<string>, counts struct<x int>>
        "2024-03-01"|1.50|{"tags":["a\\u007cb",null],"counts":{"x":1}}
        null|null|{"tags":[],"counts":null}
        """;
    table("in.txt", rows, ReadOptions.defaults().format("pipes"))
        .write()
        .save(folder.path("typed"), "Parquet");
    open("typed").write().save(folder.path("out"), "pipes");

    assertThat(folder.data("out")).containsExactly(Map.entry("part-00000.pipes", rows));
    assertRefused(() -> ReadOptions.defaults().format("tubes"), "'tubes'", "parquet", "pipes");
    assertRefused(
        () -> open("typed").write().delimiter(';').save(folder.path("x"), "pipes"),
        "TableWriter.delimiter",
        "are for csv, and the output is pipes");
  }

  @Test
  void aFormatsFilesAreJoinedByNameWithWiderTypes() throws IOException {
    folder.write(
        "in/1.pipes",
        """
        id int|p list<struct<x float, old boolean>>|note double
        1|[{"x":0.5,"old":true},null]|null
        2|null|null
        """);
    folder.write(
        "in/2.pipes",
        """
        note string|p list<struct<young date, x long>>|ID long|price decimal(4,1)
        "n"|[{"young":"2024-03-01","x":7}]|5000000000|2.5
        """);

    assertRefused(
        () -> open("in").schema(), "2.pipes", "'id' is long, not int", "ReadOptions.unionByName");
    assertThat(saved(Table.read(divvy, folder.path("in"), BY_NAME), ".pipes"))
        .isEqualTo(
            """
            id long|p list<struct<x double, old boolean, young date>>|note string|price decimal(4,1)
            1|[{"x":0.5,"old":true,"young":null},null]|null|null
            2|null|null|null
            5000000000|[{"x":7.0,"old":null,"young":"2024-03-01"}]|"n"|2.5
            """);
  }

  @Test
  void aValueThatAWiderTypeWouldChangeIsRefused() throws IOException {
    folder.write("in/1.pipes", "x double\n0.5\n");
    folder.write("in/2.pipes", "x long\n9007199254740993\n");

    assertRefused(
        () -> saved(Table.read(divvy, folder.path("in"), BY_NAME), ".csv"),
        "2.pipes has 9007199254740993 in 'x', which would change as double");
  }

  @Test
  void filesThatNoTypeCanJoinAreKeptApart() throws IOException {
    folder.write("in/1.pipes", "x int\n1\n");
    folder.write("in/2.pipes", "x string\n\"a\"\n");
    folder.write("in/3.pipes", "x long\n3\n");
    folder.write("in/4.pipes", "x string\n\"b\"\n");

    assertRefused(
        () -> Table.read(divvy, folder.path("in"), BY_NAME).count(), "2.pipes", "write them apart");
    InPlace.of(divvy, folder.path("in")).options(BY_NAME).minAge(Duration.ZERO).rebalance();
    assertThat(folder.data("in").values())
        .containsExactlyInAnyOrder("x long\n1\n3\n", "x string\n\"a\"\n\"b\"\n");
  }

  @Test
  void aFormatsNewPartitionsGetTheTypesOfTheOldOnes() throws IOException {
    table("old.pipes", "k int|x int\n1|1\n2|2\n").write().partitionBy("k").save(folder.path("out"));
    TableWriter wider =
        table("new.pipes", "k int|x long\n1|3\n")
            .write()
            .partitionBy("k")
            .overwrite(Overwrite.PARTITIONS);

    wider.save(folder.path("out"));
    assertThat(folder.data("out").values()).containsExactly("x int\n3\n", "x int\n2\n");
  }

  @Test
  void aStorageWorksBesideTheOthers() throws IOException {
    table("in.csv", ROWS).write().partitionBy("k").parquet("mem://one/out");
    Table.read(divvy, "mem://one/out/k=b/*.parquet").write().save("mem://two/b.jsonl");

    assertThat(saved(Table.read(divvy, "mem://one/out"), ".csv"))
        .isEqualTo("id,k\n1,a\n3,a\n2,b\n4,b\n");
    assertThat(saved(Table.read(divvy, "mem://two/b.jsonl"), ".csv")).isEqualTo("id\n2\n4\n");
    assertRefused(() -> Table.read(divvy, "mem://two/out"), "does not exist");
    assertRefused(() -> open("in.csv").write().overwrite().save("mem://one/out"), "object store");
    assertRefused(() -> Table.read(divvy, "s3://bucket/out"), "divvy-s3");
  }

  @Test
  void aTableFormatSaysWhichFilesCountAndCommitsThem() throws IOException {
    table("in.csv", ROWS).repartition(2).write().partitionBy("k").save(folder.path("t.ledger"));
    folder.write("t.ledger/unlisted.csv", "id\n9\n");
    assertThat(open("t.ledger").partitionSizes()).containsExactly(1L, 1L, 1L, 1L);

    InPlace.of(divvy, folder.path("t.ledger")).minAge(Duration.ZERO).rebalance();

    assertThat(folder.text("t.ledger/list").lines()).hasSize(2);
    assertThat(saved(open("t.ledger"), ".csv")).isEqualTo("id,k\n1,a\n3,a\n2,b\n4,b\n");
  }
}
