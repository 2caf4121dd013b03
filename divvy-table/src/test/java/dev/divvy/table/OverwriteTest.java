package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run that replaces data deletes, what it leaves, and what it says. */
class OverwriteTest extends TableFixture {
  private static final String THREE = "k,v\na,\"1\n2\"\na,x\nb,y\n";
  private static final String ONE = "k,v\na,z\n";

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.tsv.gz", "out.jsonl", "out.parquet", "out"})
  void countsTheRowsThatItReplaces(String name) throws IOException {
    String out = folder.path(name);
    assertThat(table("old.csv", THREE).write().overwrite().save(out).replacedRows()).hasValue(0);

    Table fresh = table("new.csv", ONE);
    assertThat(fresh.write().overwrite().dryRun(true).save(out).replacedRows()).hasValue(3);
    assertThat(fresh.write().overwrite().save(out).replacedRows()).hasValue(3);
    assertThat(fresh.write().overwrite().save(out).replacedRows()).hasValue(1);
  }

  @Test
  void foldersThatStayAreNotCounted() throws IOException {
    String out = folder.path("out");
    table("old.csv", THREE).write().partitionBy("k").csv(out);
    TableWriter again = table("new.csv", ONE).write().partitionBy("k");

    assertThat(again.overwrite(Overwrite.PARTITIONS).csv(out).replacedRows()).hasValue(2);
    assertThat(again.overwrite(Overwrite.ALL).parquet(out).replacedRows()).hasValue(2);
  }

  @Test
  void oldFilesAreCountedInTheirOwnDialect() throws IOException {
    folder.write("out/part-0.csv", "k,v\na,\"say \\\"hi\\\"\"\n");
    folder.write("out/part-1.csv", "k;v\r\na;1\r\nb;2\r\n");
    String out = folder.path("out");
    Table headless = table("new.csv", "a,1\nb,2\n", ReadOptions.defaults().header(false));

    assertThat(table("one.csv", ONE).write().overwrite().csv(out).replacedRows()).hasValue(3);
    headless.write().overwrite().csv(out);
    assertThat(headless.write().overwrite().csv(out).replacedRows()).hasValue(2);
  }

  @Test
  void aDamagedFileIsReplacedUncounted() throws IOException {
    String out = folder.write("out.parquet", "PAR1 and no more");

    assertThat(table("new.csv", ONE).write().overwrite().save(out).replacedRows()).isEmpty();
    assertThat(open("out.parquet").count()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"k,w\na,z\n", "k,v,w\na,z,1\n"})
  void droppingEverythingIsNotOfferedForOtherColumns(String csv) throws IOException {
    String out = folder.path("out");
    table("old.csv", THREE).write().partitionBy("k").parquet(out);

    assertThatThrownBy(
            () ->
                table("new.csv", csv)
                    .write()
                    .partitionBy("k")
                    .overwrite(Overwrite.PARTITIONS)
                    .parquet(out))
        .hasMessageContaining("no column 'w'")
        .hasMessageNotContaining("overwrite(ALL)");
  }

  private static TableWriter split(Table rows, String... shares) {
    TableWriter writer = rows.sortBy("k").write();
    for (String share : shares) {
      writer = writer.split(share, 1);
    }
    return writer;
  }

  @Test
  void aSplitReplacesAnEarlierOne() throws IOException {
    Table rows = table("in.csv", THREE);
    String out = folder.path("out");
    split(rows, "test", "train", "val").csv(out);

    assertRefused(
        () -> split(rows, "test", "train").overwrite().csv(out), "out/val", "earlier split");
    assertThat(split(rows, "test", "train").overwrite(Overwrite.ALL).csv(out).replacedRows())
        .hasValue(3);
    assertThat(Path.of(out, "val")).doesNotExist();
    assertThat(open("out").count()).isEqualTo(3);

    rows.write().overwrite(Overwrite.ALL).csv(out);
    assertThat(folder.data("out")).containsOnlyKeys("part-00000.csv");
  }

  @Test
  void aFolderOfTheUsersIsNoShare() throws IOException {
    Table rows = table("in.csv", THREE);
    split(rows, "test", "train").csv(folder.path("split"));
    folder.write("split/mine/labels.csv", ONE);
    rows.write().csv(folder.path("flat"));
    folder.write("flat/backup/part-00000.csv", ONE);

    assertRefused(
        () -> rows.write().overwrite(Overwrite.ALL).csv(folder.path("split")),
        "mine",
        "not part of a dataset");
    assertRefused(
        () -> rows.write().overwrite(Overwrite.ALL).csv(folder.path("flat")),
        "backup",
        "not part of a dataset");
  }

  @ParameterizedTest
  @ValueSource(strings = {"day=2/a.csv", "day=2/_latest", "_published/a.csv"})
  void aLinkOutsideTheChosenFoldersProtectsItsFile(String link) throws IOException {
    for (String name : new String[] {"a", "b", "c"}) {
      folder.write("in/day=1/" + name + ".csv", "n\n" + name + "\n");
    }
    Path path = Path.of(folder.path("in/" + link));
    Files.createDirectories(path.getParent());
    Files.createSymbolicLink(path, Path.of("../day=1/a.csv"));

    InPlace.of(divvy, folder.path("in"))
        .options(ReadOptions.defaults().where("day = 1"))
        .minAge(Duration.ZERO)
        .rebalance();

    assertThat(path).hasContent("n\na\n");
    assertThat(folder.data("in/day=1").values()).containsExactlyInAnyOrder("n\na\n", "n\nb\nc\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoKeysThatSpellOneNameAreRefused(boolean sorted) throws IOException {
    Table rows =
        table("in.csv", "last,first,v,x\n\"Smith, Jr\",John,1,a\nSmith,\"Jr, John\",2,b\n")
            .drop("x");

    assertRefused(
        () ->
            (sorted ? rows.sortBy("v") : rows)
                .write()
                .name("{last}, {first}.csv")
                .csv(folder.path("out")),
        "two files would both be called 'Smith, Jr, John.csv'");
    assertThat(Path.of(folder.path("out"))).doesNotExist();
  }
}
