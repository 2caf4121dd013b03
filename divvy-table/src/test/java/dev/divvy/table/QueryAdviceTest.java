package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Target;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Structure;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code inspect} says of how files serve queries. */
class QueryAdviceTest extends TableFixture {
  private Table rows(int count) throws IOException {
    return table(
        "in.csv",
        IntStream.range(0, count)
            .mapToObj(i -> i + "," + i * 7919L % count + "," + i % 200 + "\n")
            .collect(Collectors.joining("", "id,x,k\n", "")),
        ReadOptions.defaults().inferTypes(true));
  }

  private static Map<String, String> remedies(Inspection found) {
    return found.findings().stream()
        .collect(
            Collectors.toMap(
                each -> each.kind().toString(), each -> String.join(" ", each.remedy().command())));
  }

  @Test
  void theStructureIsShown() throws IOException {
    rows(1000).rebalance(2).write().compression(Compression.ZSTD).parquet(folder.path("in"));

    Structure structure = open("in").inspect().structure().orElseThrow();

    assertThat(structure.codecs()).containsExactly("zstd");
    assertThat(structure.rowGroups()).hasValue(2);
    assertThat(structure.columns())
        .map(Structure.ColumnSize::column)
        .isEqualTo(open("in").schema().columns());
    assertThat(structure.columns().get(1).bytes().getAsLong())
        .isGreaterThan(structure.columns().get(2).bytes().getAsLong());
  }

  @Test
  void overlappingRangesAreFixedWithoutGivingUpAnOrder() throws IOException {
    rows(8000).rebalance(8).write().parquet(folder.path("plain"));
    rows(8000).sortBy("id").rebalance(8).write().parquet(folder.path("sorted"));

    assertThat(remedies(open("plain").inspect("id"))).isEmpty();
    assertThat(remedies(open("plain").inspect("x")))
        .isEqualTo(Map.of("overlapping-ranges", "rebalance --sort-by x --row-group-size 500"));
    assertThat(remedies(open("sorted").inspect("x")))
        .isEqualTo(
            Map.of("overlapping-ranges", "rebalance --cluster-by id,x --row-group-size 125"));
  }

  @Test
  void smallRowGroupsThatLetQueriesSkipAreNotJoinedAway() throws IOException {
    Table table = rows(200_000);
    table.write().rowGroupSize(Target.rows(20_000)).parquet(folder.path("fine.parquet"));
    table.write().rowGroupSize(Target.rows(500)).parquet(folder.path("tiny.parquet"));
    table
        .shuffle(1)
        .write()
        .rowGroupSize(Target.rows(20_000))
        .parquet(folder.path("mixed.parquet"));

    assertThat(remedies(open("fine.parquet").inspect())).isEmpty();
    assertThat(remedies(open("tiny.parquet").inspect()))
        .isEqualTo(Map.of("small-row-groups", "rebalance --sort-by id --row-group-size 10000"));
    assertThat(remedies(open("mixed.parquet").inspect()))
        .isEqualTo(Map.of("small-row-groups", "rebalance"));
  }

  @Test
  void aRemedyKeepsAClustering() throws IOException {
    rows(64_000).clusterBy("id", "x").rebalance(32).write().parquet(folder.path("in"));

    assertThat(remedies(open("in").inspect()))
        .isEqualTo(Map.of("small-partitions", "rebalance --cluster-by id,x --row-group-size 1000"));
  }

  @Test
  void tinyFoldersBecomeAnOrder() throws IOException {
    rows(1000).write().partitionBy("k").csv(folder.path("in"));

    assertThat(remedies(open("in").inspect()))
        .isEqualTo(Map.of("too-many-folders", "rebalance --flatten --sort-by k"));
  }

  @Test
  void sharesAndFoldersGetNoAdviceOnTheirSizes() throws IOException {
    TableWriter shares = rows(20_000).shuffle(1).write().split("a", 8).split("b", 2);
    assertThat(shares.csv(folder.path("shares")).input().findings()).isEmpty();

    TableWriter folders = rows(400).shuffle(1).write().partitionBy("k");
    assertThat(folders.csv(folder.path("folders")).input().findings()).isEmpty();
  }

  @Test
  void inPlaceRowGroupsAndFiltersChangeOnce() throws IOException {
    rows(8000).rebalance(1).write().parquet(folder.path("in"));
    InPlace job =
        InPlace.of(divvy, folder.path("in"))
            .minAge(Duration.ZERO)
            .rowGroupSize(Target.rows(3000))
            .bloomFilter("x");

    job.rebalance();
    Map<String, String> once = folder.data("in");
    job.rebalance();

    assertThat(open("in").inspect().structure().orElseThrow().rowGroups()).hasValue(3);
    assertThat(folder.data("in").keySet()).isEqualTo(once.keySet());
  }

  @Test
  void rowGroupsOfTheRightSizeAreCutTooIfTheOnesBeforeLeaveRoom() throws IOException {
    Table table = rows(130_000);
    for (String name : List.of("in/1.parquet", "in/2.parquet", "in/3.parquet")) {
      table.write().rowGroupSize(Target.rows(100_000)).parquet(folder.path(name));
    }

    open("in").write().rowGroupSize(Target.rows(100_000)).parquet(folder.path("out.parquet"));

    assertThat(open("out.parquet").inspect().structure().orElseThrow().rowGroups()).hasValue(4);
  }
}
