package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The toys of {@code org.example.toys} are known to Divvy only through their service files. */
class PluginsTest extends TableFixture {
  private static final String ROWS = "id,k\n1,a\n2,b\n3,a\n4,b\n";

  @Test
  void aFormatIsWrittenReadPartitionedAndCompacted() throws IOException {
    assertThat(saved(table("in.csv", ROWS), ".pipes")).isEqualTo("id|k\n1|a\n2|b\n3|a\n4|b\n");

    WriteResult split =
        open("saved.pipes").repartition(2).write().partitionBy("k").save(folder.path("out"));
    assertThat(split.output().formatName()).isEqualTo("pipes");
    assertThat(folder.data("out")).hasSize(4).containsEntry("k=b/part-00001.pipes", "id\n4\n");

    InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();
    assertThat(folder.data("out").values()).containsExactly("id\n1\n3\n", "id\n2\n4\n");
    assertThat(saved(open("out"), ".csv")).isEqualTo("id,k\n1,a\n3,a\n2,b\n4,b\n");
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
