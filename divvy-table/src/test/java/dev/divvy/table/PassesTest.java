package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.report.Report;
import dev.divvy.report.Stage;
import dev.divvy.table.option.Format;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each stage of a report is one pass over the rows, so a job that gains one has become slower. */
class PassesTest extends TableFixture {
  @BeforeEach
  void writeInputs() throws IOException {
    String rows =
        IntStream.range(0, 40_000)
            .mapToObj(i -> i + "," + i % 7 + ",text " + i * 31 % 1000 + "\n")
            .collect(Collectors.joining("", "id,k,text\n", ""));
    Table table = table("all.csv", rows).rebalance(8);
    table.write().csv(folder.path("csv"));
    table.write().jsonl(folder.path("jsonl"));
    table.write().parquet(folder.path("parquet"));
  }

  private List<String> stages() {
    return divvy.lastReport().stages().stream().map(Stage::name).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "csv,CSV",
    "jsonl,JSONL",
    "parquet,PARQUET",
    "csv,PARQUET",
    "parquet,CSV",
    "jsonl,PARQUET"
  })
  void aMergeOrAConversionWritesOnce(String input, Format output) {
    open(input).coalesce(2).write().save(folder.path("merged"), output);
    assertThat(stages()).containsExactly("write");

    open(input).rebalance(1).write().save(folder.path("one"), output);
    assertThat(stages()).containsExactly("write");

    open(input).rebalance(Target.size("128MB")).write().save(folder.path("sized"), output);
    assertThat(stages()).containsExactly("measure", "write");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void aFewKeysNeedNoShuffle(String input) {
    open(input).write().partitionBy("k").save(folder.path("out"));

    // Listing reads no row.
    assertThat(stages())
        .containsExactly("sort into partition folders", "list partition folders", "write");
    assertThat(divvy.lastReport().shuffledRows()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void whatReplacesDataIsReadBackOnce(String input) {
    InPlace.of(divvy, folder.path(input)).minAge(Duration.ZERO).rebalance();
    assertThat(stages()).containsExactly("measure", "write", "check");

    Report first = divvy.lastReport();
    InPlace.of(divvy, folder.path(input)).minAge(Duration.ZERO).rebalance();
    assertThat(divvy.lastReport()).as("a second run starts no job").isSameAs(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void allFoldersAreCompactedByOneJob(String input) {
    open(input).repartition(3).write().partitionBy("k").save(folder.path("out"));

    WriteResult result = InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();

    assertThat(result.output().files()).hasSize(7);
    assertThat(stages()).containsExactly("measure", "write", "check");
    assertThat(divvy.lastReport().stages().get(1).partitions()).hasSize(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void droppingAColumnKeepsRowsInTheirFolders(String input) {
    open(input).write().partitionBy("k").save(folder.path("keyed"));

    WriteResult result = open("keyed").drop("text").rebalance(1).write().save(folder.path("out"));

    assertThat(result.shuffledRows()).isZero();
    assertThat(open("out").compare(open(input).drop("text"), false).difference()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl"})
  void choosingColumnsKeepsTheGuessOfTypes(String input) {
    List<String> jobs = new CopyOnWriteArrayList<>();
    try (Divvy watched =
        Divvy.builder().progressListener(progress -> jobs.add(progress.stage())).build()) {
      Table.read(watched, folder.path(input), ReadOptions.defaults().inferTypes(true))
          .drop("text")
          .select("k")
          .coalesce(1)
          .write()
          .parquet(folder.path("out"));
    }

    assertThat(jobs).contains("write").doesNotContain("find the columns");
    assertThat(open("out").schema().names()).containsExactly("k");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void keysAreCountedInOnePass(String input) {
    open(input).inspect("k");

    // Parquet's row groups are also listed, for a sample that shows what a look-up reads.
    assertThat(stages())
        .isEqualTo(
            List.of("count keys", "add up the counts", "measure")
                .subList(0, input.equals("parquet") ? 3 : 2));
    assertThat(divvy.lastReport().shuffledRows()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void aSortShufflesOnceAndRowsInOrderNotAtAll(String input) {
    open(input).sortBy("k").write().save(folder.path("out"));
    assertThat(stages()).containsExactly("measure", "sort: shuffle", "measure", "write");

    open("out").sortBy("k").write().save(folder.path("again"));
    assertThat(stages()).containsExactly("measure", "check the order", "measure", "write");
  }
}
