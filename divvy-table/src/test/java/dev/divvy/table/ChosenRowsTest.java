package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Target;
import dev.divvy.table.option.Keep;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dropping duplicates, sampling, and splitting by key. */
class ChosenRowsTest extends TableFixture {
  private InPlace inPlace() {
    return InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO);
  }

  @Test
  void theFirstRowKeepsItsBytesAndTextWithoutATypeItsSpelling() throws IOException {
    Table table =
        table("in.csv", "k,v\r\nb,\"1\"\r\na,1.1\r\nb,1\r\na,1.10\r\nab,\r\n,ab\r\na,b\r\n,ab\r\n");

    assertThat(saved(table.distinct(), ".csv"))
        .isEqualTo("k,v\r\nb,\"1\"\r\na,1.1\r\na,1.10\r\nab,\r\n,ab\r\na,b\r\n");
    assertThat(table.distinct().write().dryRun(true).save(folder.path("out")).dropped())
        .isEqualTo(Map.of("as duplicates", 2L));
  }

  @Test
  void typedValuesAreEqualHoweverTheyAreSpelled() throws IOException {
    Table table =
        table(
            "in.csv",
            "x,at\n0.0,2024-03-01T10:00:00Z\n-0,2024-03-01T11:00:00+01:00\n0,2024-03-01T10:00:00.000000001Z\nnan,\nNaN,\n",
            ReadOptions.defaults().schema(Schema.parse("x double, at timestamp")));

    assertThat(saved(table.distinct(), ".csv"))
        .isEqualTo("x,at\n0.0,2024-03-01T10:00:00Z\n0,2024-03-01T10:00:00.000000001Z\nnan,\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {".jsonl", ".parquet"})
  void nestedValuesDifferByTheirShape(String suffix) throws IOException {
    String different =
        """
        {"a":[[1,2]],"b":"x"}
        {"a":[[1],[2]],"b":"x"}
        {"a":[[1],[2],[]],"b":"x"}
        {"a":[[1],[2],null],"b":"x"}
        {"a":[[1],[2],[null]],"b":"x"}
        {"a":[],"b":"x"}
        {"a":null,"b":"x"}
        {"a":null,"b":""}
        {"a":null,"b":null}
        """;
    table("all.jsonl", different + "{ \"b\": \"\\u0078\", \"a\": [ [1, 2] ] }\n{}\n" + different)
        .write()
        .save(folder.path("in" + suffix));

    assertThat(saved(open("in" + suffix).distinct(), ".jsonl")).isEqualTo(different);
  }

  @Test
  void mixedJsonIsComparedByValue() throws IOException {
    String different =
        "100 \"100\" 1e40000 1e50000 NaN \"NaN\" 0 [1,{\"x\":1,\"y\":2}] true null 1234567890123456789";
    String same =
        "1e2 100.0 \"\\u003100\" 10e39999 -0.0 [1.0,{\"y\":2,\"x\":1.00}] 1234567890123456789.0";
    UnaryOperator<String> lines = values -> values.replaceAll("(\\S+) ?", "{\"a\":$1}\n");

    assertThat(
            saved(table("in.jsonl", lines.apply(different + " " + same)).distinct("a"), ".jsonl"))
        .isEqualTo(lines.apply(different));
  }

  @Test
  void inPlaceComparesAColumnThatContradictsItsFolder() throws IOException {
    folder.write("in/p=1/a.csv", "p,id\nx,1\ny,1\n");

    assertThat(inPlace().distinct("p", "id").rebalance().droppedRows()).isZero();
  }

  @Test
  void textsThatDifferInOneByteAreNotEqual() throws IOException {
    List<String> texts = new ArrayList<>();
    for (int length = 1; length < 70; length++) {
      texts.add("a".repeat(length));
      for (int at = 0; at < length; at++) {
        texts.add("a".repeat(at) + "b" + "a".repeat(length - at - 1));
      }
    }
    Table table =
        table("in.csv", csv("t,n", 2 * texts.size(), i -> texts.get(i % texts.size()) + ",1"));

    assertThat(column(table.distinct(), "t")).isEqualTo(texts);
  }

  @ParameterizedTest
  @CsvSource({"first, csv", "last, parquet", "max, csv.gz", "min, parquet", "max, jsonl"})
  void agreesWithAMapOfTheBestRows(String which, String suffix) throws IOException {
    SplittableRandom random = new SplittableRandom(which.hashCode());
    int rows = 90_000;
    int[] keys = random.ints(rows, -9_000, 50_000).map(key -> Math.max(key, 0)).toArray();
    int[] ranks = random.ints(rows, 0, 12).toArray();
    table(
            "all.csv",
            csv(
                "k,r,n",
                rows,
                n ->
                    (keys[n] == 0 ? "" : keys[n])
                        + ","
                        + (ranks[n] == 0 ? "" : ranks[n])
                        + ","
                        + n),
            ReadOptions.defaults().inferTypes(true))
        .rebalance(3)
        .write()
        .name("{n}." + suffix)
        .save(folder.path("in"));
    Map<Integer, Integer> best = new HashMap<>();
    for (int n = 0; n < rows; n++) {
      best.merge(
          keys[n],
          n,
          (old, next) ->
              switch (which) {
                case "first" -> old;
                case "last" -> next;
                case "max" -> ranks[next] > ranks[old] ? next : old;
                default -> (ranks[next] + 11) % 12 < (ranks[old] + 11) % 12 ? next : old;
              });
    }
    Keep keep =
        Map.of("first", Keep.FIRST, "last", Keep.LAST, "max", Keep.max("r"), "min", Keep.min("r"))
            .get(which);

    WriteResult result =
        open("in")
            .distinct(keep, "k")
            .rebalance(Target.size("200KB"))
            .write()
            .save(folder.path("out"));

    assertThat(column(open("out"), "n"))
        .isEqualTo(best.values().stream().sorted().map(String::valueOf).toList());
    assertThat(result.droppedRows()).isEqualTo(rows - best.size());
    assertThat(result.shuffledRows()).isZero();
  }

  @Test
  void goesWithFoldersSortsSelectionsAndEmptyInputs() throws IOException {
    folder.write("in/d=1/a.csv", "k,n\nb,1\na,2\n");
    folder.write("in/d=2/a.csv", "k,n\na,3\nc,4\n");

    open("in").distinct("k").sortBy("k").write().save(folder.path("out"));

    assertThat(folder.data("out").values()).containsExactly("k,n\na,2\nb,1\n", "k,n\nc,4\n");
    assertThat(saved(open("in").sortBy("n desc").distinct("k").select("n", "d"), ".csv"))
        .isEqualTo("n,d\n4,2\n3,2\n1,1\n");
    assertThat(saved(open("in").select("k", "n").distinct("k").sampleRows(9, 0).drop("k"), ".csv"))
        .isEqualTo("n\n1\n2\n4\n");
    assertThat(
            saved(table("none.csv", "k,n\n").distinct(Keep.max("n"), "k").sample(0.5, 1), ".csv"))
        .isEqualTo("k,n\n");
    assertThat(table("none.jsonl", "").distinct(Keep.max("n"), "k").sample(0.5, 1, "k").count())
        .isZero();
  }

  @Test
  void anAppendSaysThatItComparesOnlyNewRows() throws IOException {
    folder.write("in/1.csv", "k,n\na,1\n");
    open("in").distinct("k").write().append().parquet(folder.path("out"));
    folder.write("in/2.csv", "n,k\n2,a\n3,a\n");

    WriteResult result =
        Table.readLazily(divvy, List.of(folder.path("in")), ReadOptions.defaults())
            .distinct("k")
            .write()
            .append()
            .save(folder.path("out"));

    assertThat(column(open("out"), "n")).containsExactlyInAnyOrder("1", "2");
    assertThat(result.dropped())
        .isEqualTo(Map.of("as duplicates by 'k', among the new rows alone", 1L));
  }

  @Test
  void inPlaceRewritesOnlyTheFoldersThatHaveDuplicates() throws IOException {
    folder.write("in/d=1/a.csv", "k,n\na,1\nb,1\na,2\n");
    folder.write("in/d=2/a.csv", "k,n\na,3\n");
    folder.write("in/d=3/a.csv", "k,n\nc,4\n");
    folder.write("in/d=3/b.csv", "k,n\nc,5\nc,4\n");

    assertRefused(() -> inPlace().distinct("k").rebalance(), "add 'd' to its columns");
    WriteResult result = inPlace().distinct(Keep.max("n"), "k", "d").rebalance();

    assertThat(result.droppedRows()).isEqualTo(3);
    assertThat(folder.data("in").values())
        .containsExactly("k,n\nb,1\na,2\n", "k,n\na,3\n", "k,n\nc,5\n");
    assertThat(folder.data("in")).containsKey("d=2/a.csv");
    Map<String, String> before = folder.files();
    assertThat(inPlace().distinct().rebalance().droppedRows()).isZero();
    assertThat(folder.files()).isEqualTo(before);
    assertThat(inPlace().distinct("d").rebalance().droppedRows()).isEqualTo(1);
  }

  @Test
  void inPlaceTakesTheColumnOfADerivedKey() throws IOException {
    table("all.csv", "k,n\nax,1\nbx,2\nax,3\n")
        .write()
        .partitionBy("t=truncate(1, k)")
        .save(folder.path("in"));

    assertThat(inPlace().distinct("k").rebalance().droppedRows()).isEqualTo(1);
  }

  @Test
  void inPlaceRefusesRowsThatItCouldNotCompare() throws IOException {
    folder.write("in/old/a.csv", "k,n\na,1\na,1\n");
    folder.write("in/new/a.csv", "k,n\na,1\n");
    folder.write("in/new/b.csv", "k,m\na,1\n");

    assertRefused(() -> inPlace().distinct().rebalance(), "lie in two");
    assertThatThrownBy(
            () ->
                InPlace.of(divvy, folder.path("in/new"))
                    .minAge(Duration.ZERO)
                    .distinct("k")
                    .rebalance())
        .isInstanceOf(PartialFailureException.class);
    assertThat(folder.data("in")).containsOnlyKeys("old/a.csv", "new/a.csv", "new/b.csv");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void everySampleIsAsLikelyAsAnother(int count) throws IOException {
    Table table = table("in.csv", csv("n,t", 4, n -> n + ",x"));

    Map<List<String>, Long> times =
        IntStream.range(0, 400)
            .mapToObj(seed -> column(table.sampleRows(count, seed), "n"))
            .collect(Collectors.groupingBy(rows -> rows, Collectors.counting()));

    assertThat(times)
        .hasSize(4)
        .allSatisfy(
            (rows, seen) -> {
              assertThat(rows).hasSize(count).isSorted();
              assertThat(seen).isBetween(65L, 135L);
            });
  }

  @Test
  void aSampleOwesNothingToHowTheRowsAreStored() throws IOException {
    Table table = table("in.csv", csv("n,t", 50_000, n -> n + ",x"));
    table.rebalance(7).write().parquet(folder.path("parts"));

    assertThat(column(open("parts").sample(0.013, 5), "n"))
        .hasSize(650)
        .isEqualTo(column(table.sampleRows(650, 5), "n"));
    assertRefused(() -> table.sample(1.5, 0), "from 0 to 1");
  }

  private List<String> sideOf(Table table, String... by) {
    table.write().overwrite().split("a", 1).split("b", 3).splitBy(by).save(folder.path("sides"));
    assertThat(open("sides").count()).isEqualTo(table.count());
    return column(open("sides/a"), "n");
  }

  /** These sides are stored in users' datasets, and so must never change. */
  @ParameterizedTest
  @CsvSource({
    "id, 0 6 7 9 12 14 15 17 18 19",
    "name, 3 4 5 8 11 12 14",
    "at, 1 2 5 10 11",
    "'id,name', 3 7 9 12 15"
  })
  void aKeyHasOneSideInEveryFormatAndRelease(String keys, String expected) throws IOException {
    IntFunction<String> row =
        n -> "%d,%d.0,User %d,2024-03-01T10:00:%02d+01:00".formatted(n, n, n, n);
    Table text = table("in.csv", csv("n,id,name,at", 20, row));
    Table typed =
        Table.read(
            divvy,
            folder.path("in.csv"),
            ReadOptions.defaults().schema(Schema.parse("id int, at timestamp")));
    typed.write().save(folder.path("in.parquet"));
    typed.write().save(folder.path("in.jsonl"));

    for (Table table : List.of(text, typed, open("in.parquet"), open("in.jsonl"))) {
      assertThat(String.join(" ", sideOf(table, keys.split(",")))).isEqualTo(expected);
    }
  }

  @Test
  void aSplitByKeyGoesWithSamplesFoldersAndOrders() throws IOException {
    Table table = table("in.csv", csv("user,d,n", 8000, n -> n % 2000 + "," + n / 4000 + "," + n));
    List<String> plain = sideOf(table, "user");
    assertThat(plain.size()).isBetween(1750, 2250);

    table
        .shuffle(3)
        .repartition(2, "user")
        .write()
        .partitionBy("d")
        .split("a", 1)
        .split("b", 3)
        .parquet(folder.path("mixed"));
    assertThat(column(open("mixed/a"), "n").stream().sorted().toList())
        .isEqualTo(plain.stream().sorted().toList());

    Table sample = table.sample(0.2, 0, "user");
    assertThat(sample.count())
        .isEqualTo(4 * sample.distinct("user").count())
        .isBetween(1350L, 1850L);
    assertThat(sideOf(sample, "user")).isSubsetOf(plain).hasSizeBetween(280, 520);
    assertThat(column(table.sample(0.1, 0, "user"), "n")).isSubsetOf(column(sample, "n"));
  }
}
