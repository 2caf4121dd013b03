package dev.divvy.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each example prints, with its times left out. */
class ExamplesTest {
  @Test
  void emptyPartitions() throws Exception {
    assertThat(output(EmptyPartitions::main))
        .isEqualTo(
            """
            parallelize  8 partitions  [[], [1], [], [2], [], [3], [], [4]]
            filter       8 partitions  [[], [], [], [2], [], [], [], [4]]
            coalesce(2)  2 partitions  [[2], [4]]
            """);
  }

  @Test
  void coalesceNeighbours() throws Exception {
    assertThat(output(CoalesceNeighbours::main))
        .isEqualTo(
            """
            coalesce(100): 100 partitions
              first: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
              last: [990, 991, 992, 993, 994, 995, 996, 997, 998, 999]
              sizes: [10]
              rows shuffled: 0
            coalesce(2000): 1000 partitions
            repartition(2000): 2000 partitions
            """);
  }

  @Test
  void threeVerbs() throws Exception {
    assertThat(output(ThreeVerbs::main))
        .startsWith(
            """
            coalesce(4)     [0, 0, 0, 10000]              0 shuffled  ? ms
            repartition(4)  [2500, 2500, 2500, 2500]  10000 shuffled  ? ms
            rebalance(4)    [2500, 2500, 2500, 2500]      0 shuffled  ? ms
            rebalance chose to cut 100 partitions into 4\
            """);
  }

  @Test
  void coalesceBeforeJoin() throws Exception {
    assertThat(output(CoalesceBeforeJoin::main))
        .isEqualTo(
            """
            as they are  50000 rows in 5000 partitions  10004 tasks  ? ms
            coalesce(4)  50000 rows in    4 partitions     12 tasks  ? ms
            """);
  }

  @Test
  void partitionSums() throws Exception {
    assertThat(output(PartitionSums::main))
        .isEqualTo(
            """
            [3, 7]
            [partition 0: 3, partition 1: 7]
            """);
  }

  @Test
  void squares() throws Exception {
    assertThat(output(Squares::main, "1000"))
        .isEqualTo(
            """
            map            largest square 1000000  best of 5 runs ? ms
            mapPartitions  largest square 1000000  best of 5 runs ? ms
            """);
  }

  @Test
  void jdbcBatches() throws Exception {
    assertThat(output(JdbcBatches::main))
        .isEqualTo(
            """
            rows inserted: 10000
            connections used: 4
            connections left open: 0
            """);
  }

  @Test
  void oneFile(@TempDir Path folder) throws Exception {
    assertThat(output(OneFile::main, "../samples/orders", folder + "/one.csv"))
        .isEqualTo(
            """
            12 files became one.csv, which starts:
            id,day,country,item,quantity,price
            00002,2024-03-01,DE,bolt,35,0.40
            00004,2024-03-01,DE,bracket,6,2.10
            """);
    assertThat(folder.toFile().list()).containsExactly("one.csv");
  }

  @Test
  void repartitionByColumn() throws Exception {
    assertThat(output(RepartitionByColumn::main))
        .isEqualTo(
            """
            repartition("country")     [6000]  [[DE, FR, US]]
            repartition(2, "country")  [3000, 3000]  [[US], [DE, FR]]
            """);
  }

  /** An example's main method. */
  private interface Example {
    void run(String[] args) throws Exception;
  }

  private static String output(Example example, String... args) throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      example.run(args);
    } finally {
      System.setOut(console);
    }
    return printed.toString(UTF_8).replaceAll("\\R", "\n").replaceAll("\\d+ ms", "? ms");
  }
}
