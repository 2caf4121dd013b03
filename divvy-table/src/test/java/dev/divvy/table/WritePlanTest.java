package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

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
}
