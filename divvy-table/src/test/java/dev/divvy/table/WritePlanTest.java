package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A dry run shows the plan that the run would follow. */
class WritePlanTest extends TableFixture {
  private String plan(WriteResult result) {
    return result.plan().replace(folder.path(""), "");
  }

  @Test
  void aNewOutputIsOneGroup() throws IOException {
    Table table = table("in.csv", "k,v\na,1\nb,2\n").sortBy("v desc");

    assertThat(plan(table.write().dryRun(true).partitionBy("k").parquet(folder.path("out"))))
        .isEqualTo(
            """
        create out
          read     in.csv
          keys     k, which moves the rows
          order    sorted by 'v desc'
          files    for each key, rebalance to at most 128 MB each
          write    parquet, compression snappy""");
  }

  @Test
  void everyStepThatChangesTheOutputIsShown() throws IOException {
    Table table =
        table(
                "in.csv",
                "ts,v,w\n2024-01-02,1,x\n",
                ReadOptions.defaults().rejects(folder.path("bad.csv")))
            .drop("w");
    TableWriter writer = table.write().dryRun(true).partitionBy("d=day(ts)").name("x-{n}.csv");

    assertThat(plan(writer.overwrite(Overwrite.PARTITIONS).csv(folder.path("out"))))
        .isEqualTo(
            """
        overwrite some folders of out
          read     in.csv
          rejects  bad.csv
          keep     'ts', 'v'
          keys     d=day(ts), which moves the rows
          order    as the rows come
          files    for each key, rebalance to at most 128 MB each
          write    csv, compression none, named x-{n}.csv""");
  }

  @Test
  void aCompactionHasAGroupForEachFolderThatNeedsIt() throws IOException {
    for (String file : List.of("k=a/1", "k=a/2", "k=b/1", "k=c/1", "k=c/2", "k=c/3")) {
      folder.write("in/" + file + ".csv", "v\n1\n");
    }
    InPlace job = InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO);
    String planned = plan(job.dryRun(true).rebalance());

    assertThat(planned.lines().filter(line -> line.matches("replace.*|  read.*")))
        .containsExactly(
            "replace files of in",
            "  read     in/k=a/1.csv and 1 more file",
            "  read     in/k=c/1.csv and 2 more files");
    assertThat(plan(job.dryRun(false).rebalance())).isEqualTo(planned);
  }

  @Test
  void aBatchThatIsHalvedHasOnePlanAndTheStagesOfAllItsJobs() throws IOException {
    for (String key : List.of("a", "b", "c", "d")) {
      folder.write("in/k=" + key + "/1.csv", "v\n1\n");
      folder.write("in/k=" + key + "/2.csv", key.equals("b") ? "v\n1,2\n" : "v\n2\n");
    }
    InPlace job = InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO).dryRun(true);

    WriteResult result =
        catchThrowableOfType(PartialFailureException.class, job::rebalance).result();

    assertThat(plan(result).lines().filter(line -> line.matches("replace.*|  read.*")))
        .containsExactly(
            "replace files of in",
            "  read     in/k=a/1.csv and 1 more file",
            "  read     in/k=c/1.csv and 1 more file",
            "  read     in/k=d/1.csv and 1 more file");
    assertThat(divvy.lastReport().stages())
        .filteredOn(stage -> stage.name().equals("write"))
        .map(stage -> stage.partitions().size())
        .containsExactly(1, 2);
  }

  @Test
  void aFolderThatCannotBePlannedIsNamed() throws IOException {
    folder.write("in/k=a/1.csv", "v\n2\n1\n");
    folder.write("in/k=b/1.csv", "w\n2\n1\n");
    InPlace job = InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO).sortBy("v");

    assertRefused(job::rebalance, "in " + folder.path("in/k=b") + "/, ", "'v'");
    assertThat(folder.data("in").values()).containsExactly("v\n1\n2\n", "w\n2\n1\n");
  }
}
