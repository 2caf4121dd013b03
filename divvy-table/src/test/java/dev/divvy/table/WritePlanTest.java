package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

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
          read       1 file, from in.csv
          partition  by 'k', which moves the rows
          order      sorted by 'v desc'
          size       rebalance to at most 128 MB each
          write      parquet, compression snappy""");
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
            "replace in",
            "  read       2 files, from in/k=a/1.csv",
            "  read       3 files, from in/k=c/1.csv");
    assertThat(plan(job.dryRun(false).rebalance())).isEqualTo(planned);
  }
}
