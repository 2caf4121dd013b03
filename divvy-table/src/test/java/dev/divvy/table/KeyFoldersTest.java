package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules for writing and reading {@code column=value} folders. */
class KeyFoldersTest extends TableFixture {
  private static final String PART = "/part-00000.csv";

  private void partition(Table table, String... keys) {
    table.write().partitionBy(keys).save(folder.path("out"));
  }

  @Test
  void keysLeaveTheFilesAndComeBackInTheirPlaces() throws IOException {
    partition(
        table("in.csv", "a,k,b,j\r\n\"1\",x, 2 ,p\r\n3,y,4,p\r\n5,x,\"6\n\",p\r\n"), "J", "k");

    assertThat(folder.data("out"))
        .containsExactly(
            entry("j=p/k=x" + PART, "a,b\r\n\"1\", 2 \r\n5,\"6\n\"\r\n"),
            entry("j=p/k=y" + PART, "a,b\r\n3,4\r\n"));
    assertThat(folder.text("out/_SUCCESS")).isEmpty();
    assertThat(saved(open("out"), ".csv"))
        .isEqualTo("a,k,b,j\r\n\"1\",x, 2 ,p\r\n5,x,\"6\n\",p\r\n3,y,4,p\r\n");
  }

  static Stream<Arguments> names() {
    return Stream.of(
        arguments(
            "\"\"\"#%'*/:=?\\[]{}<>|^\"", "%22%23%25%27%2A%2F%3A%3D%3F%5C%5B%5D%7B%7D%3C%3E%7C%5E"),
        arguments("\"a\tb\nc\177\"", "a%09b%0Ac%7F"),
        arguments(" a+b ", " a+b "),
        arguments("caf\303\251", "café"),
        arguments("%41", "%2541"),
        arguments("..", ".."),
        arguments("007", "007"),
        arguments("NULL", "%4EULL"),
        arguments("", "__HIVE_DEFAULT_PARTITION__"),
        arguments("x".repeat(253), "x".repeat(253)));
  }

  @ParameterizedTest
  @MethodSource
  void names(String field, String name) throws IOException {
    Table table = table("in.csv", "k,v\n" + field + ",1\n");

    partition(table, "k");

    assertThat(folder.data("out")).containsExactly(entry("k=" + name + PART, "v\n1\n"));
    assertThat(open("out").rows().collect()).isEqualTo(table.rows().collect());
  }

  @Test
  void inOthersFoldersKeysAreTextAndComeLast() throws IOException {
    for (String name :
        List.of(
            "007", "7", "", "caf%C3%A9", "a+b%20c", "100%", "NULL", "__HIVE_DEFAULT_PARTITION__")) {
      folder.write("in/k=" + name + "/0.csv", "v\nx\n");
    }

    assertThat(open("in").schema()).hasToString("v string, k string");
    assertThat(open("in").rows().map(row -> row.get("k")).collect())
        .containsExactlyInAnyOrder("007", "7", "", "café", "a+b c", "100%", "NULL", null);
  }

  @Test
  void typesComeBack() throws IOException {
    Schema schema =
        Schema.parse("day date, v string, n int, at timestamp, price decimal(4,2), ok boolean");
    Table table =
        Table.of(
            divvy,
            schema,
            List.of(
                Row.of("2024-03-01", "x", -7, "2024-03-01T10:00:00Z", "1.5", true),
                Row.of(null, "y", null, null, null, null)));

    partition(table, "ok", "price", "at", "n", "day");

    assertThat(folder.data("out"))
        .containsKey("ok=true/price=1.50/at=2024-03-01 10%3A00%3A00/n=-7/day=2024-03-01" + PART);
    assertThat(open("out").schema()).isEqualTo(schema);
    assertThat(open("out").rows().collect())
        .containsExactlyInAnyOrderElementsOf(table.rows().collect());
  }

  /** Datasets outlive releases: never change this text. */
  @Test
  void aManifestOfVersionOneAlwaysOpens() throws IOException {
    String manifest =
        """
        {"version":1,"keys":[{"name":"day","position":1,"type":"date"},\
        {"name":"n","position":0,"type":"long"}]}
        """;
    folder.write("in/_divvy.json", manifest);
    folder.write("in/day=2024-03-01/n=7/part-00000.csv", "v\nx\n");

    assertThat(open("in").schema()).hasToString("n long, day date, v string");
    assertThat(saved(open("in"), ".jsonl"))
        .isEqualTo("{\"n\":7,\"day\":\"2024-03-01\",\"v\":\"x\"}\n");
    open("in").write().csv(folder.path("out"));
    assertThat(folder.text("out/_divvy.json"))
        .startsWith(manifest.replace("\"version\":1", "\"version\":3").replace("]}\n", "]"));
  }

  /** Datasets outlive releases: never change this text. */
  private void writeVersionOneFolders(String bytes) throws IOException {
    folder.write(
        "in/_divvy.json",
        """
        {"version":1,"keys":[{"name":"at","position":0,"type":"timestamp"},\
        {"name":"b","position":1,"type":"binary"}]}
        """);
    folder.write("in/at=2024-03-01T10%3A00%3A00.500Z/b=" + bytes + "/part-00000.csv", "v\nx\n");
  }

  @Test
  void foldersOfVersionOneKeepTheirValuesAndAreRenamedInACopy() throws IOException {
    writeVersionOneFolders("YWI%3D");
    String row = "at,b,v\n2024-03-01T10:00:00.500Z,YWI=,x\n";
    assertThat(saved(open("in"), ".csv")).isEqualTo(row);

    open("in").write().csv(folder.path("out"));
    assertThat(folder.data("out")).containsOnlyKeys("at=2024-03-01 10%3A00%3A00.5/b=ab" + PART);
    assertThat(saved(open("out"), ".csv")).isEqualTo(row);
  }

  @Test
  void bytesThatAreNoTextOpenFromVersionOneButNameNoNewFolder() throws IOException {
    writeVersionOneFolders("%2Fw%3D%3D");
    assertThat(saved(open("in"), ".csv")).contains(",/w==,x");
    assertRefused(() -> open("in").write().csv(folder.path("out")), "'b'", "TableWriter.flatten");
  }

  @Test
  void twoSpellingsAreNeverMixed() throws IOException {
    writeVersionOneFolders("YWI%3D");
    ReadOptions typed = ReadOptions.defaults().schema(Schema.parse("at timestamp, b binary"));
    Function<Table, WriteResult> overwrite =
        table ->
            table
                .write()
                .partitionBy("at", "b")
                .overwrite(Overwrite.PARTITIONS)
                .csv(folder.path("in"));
    Table other = table("other.csv", "at,b,v\n2024-03-02T10:00:00Z,YWI=,y\n", typed);
    assertRefused(() -> overwrite.apply(other), "now spelled");

    assertThat(
            overwrite
                .apply(table("same.csv", "at,b,v\n2024-03-01T10:00:00.5Z,YWI=,y\n", typed))
                .output()
                .rows())
        .isOne();
    assertThat(folder.data("in").values()).containsExactly("v\ny\n");
  }

  @Test
  void aKeyMayStartWithAnUnderscore() throws IOException {
    partition(table("in.csv", "_source,v\na,1\n"), "_source");
    assertThat(saved(open("out"), ".csv")).isEqualTo("_source,v\na,1\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"version\":4,\"keys\":[]}", "{\"version\":1,\"keys\":[{}]}", "{"})
  void anyOtherManifestIsRefused(String manifest) throws IOException {
    folder.write("in/_divvy.json", manifest);
    folder.write("in/k=a/0.csv", "v\nx\n");

    assertRefused(() -> open("in"), "_divvy.json", "remove it");
  }

  @Test
  void foldersAreKeptUnlessAskedOtherwise() throws IOException {
    folder.write("in/k=a/1.csv", "v,w\np,1\n");
    folder.write("in/k=a/2.csv", "v,w\nq,2\n");
    folder.write("in/k=b/1.csv", "v,w\np,3\n");
    Table table = open("in").coalesce(1);

    table.write().csv(folder.path("kept"));
    table.write().flatten(true).csv(folder.path("flat"));
    partition(table, "v");

    assertThat(folder.data("kept"))
        .containsExactly(entry("k=a" + PART, "v,w\np,1\nq,2\n"), entry("k=b" + PART, "v,w\np,3\n"));
    assertThat(folder.data("flat"))
        .containsExactly(entry("part-00000.csv", "v,w,k\np,1,a\nq,2,a\np,3,b\n"));
    assertThat(folder.data("out"))
        .containsExactly(entry("v=p" + PART, "w,k\n1,a\n3,b\n"), entry("v=q" + PART, "w,k\n2,a\n"));
  }

  @Test
  void countsApplyInsideEachFolder() throws IOException {
    partition(table("in.csv", "k,v\na,1\nb,2\na,3\na,4\na,5\n").rebalance(Target.rows(3)), "k");

    assertThat(folder.data("out"))
        .containsExactly(
            entry("k=a" + PART, "v\n1\n3\n"),
            entry("k=a/part-00001.csv", "v\n4\n5\n"),
            entry("k=b" + PART, "v\n2\n"));
  }

  @Test
  void jsonRecordsKeepTheirKeysAndCsvDoesNot() throws IOException {
    partition(table("in.jsonl", "{\"v\":1.0, \"k\":7}\n{\"v\":2}\n"), "k");
    open("out").write().csv(folder.path("csv"));

    assertThat(folder.data("out"))
        .containsExactly(
            entry("k=7/part-00000.jsonl", "{\"v\":1.0, \"k\":7}\n"),
            entry("k=__HIVE_DEFAULT_PARTITION__/part-00000.jsonl", "{\"v\":2}\n"));
    assertThat(saved(open("out"), ".jsonl")).isEqualTo("{\"v\":1.0, \"k\":7}\n{\"v\":2}\n");
    assertThat(folder.data("csv")).containsEntry("k=7" + PART, "v\n1.0\n");
  }

  @Test
  void jsonRecordsOfOthersGainTheirKeys() throws IOException {
    folder.write("in/k=007/0.json", "{\"v\":1.0} \n{}\n");

    assertThat(saved(open("in"), ".jsonl"))
        .isEqualTo("{\"v\":1.0,\"k\":\"007\"} \n{\"k\":\"007\"}\n");
  }

  @Test
  void aLoneColumnIsNotReadAsTwo() throws IOException {
    partition(table("in.csv", "k;net price\na;1,5\na;\na;2,5\n"), "k");

    assertThat(folder.data("out"))
        .containsExactly(entry("k=a" + PART, "\"net price\"\n\"1,5\"\n\"\"\n\"2,5\"\n"));
    assertThat(open("out").compare(open("in.csv"), true).difference()).isEmpty();
  }

  @Test
  void anEmptyKeyMayBeFiledUnderNull() throws IOException {
    table("in.csv", "k,v\n\"\",1\n,2\n")
        .write()
        .partitionBy("k")
        .emptyAsNull(true)
        .csv(folder.path("out"));

    assertThat(folder.data("out"))
        .containsExactly(entry("k=__HIVE_DEFAULT_PARTITION__" + PART, "v\n1\n2\n"));
  }

  @Test
  void noRowsLeaveAWholeHeader() throws IOException {
    partition(table("in.csv", "k,v\n"), "k");

    assertThat(folder.data("out")).containsExactly(entry("part-00000.csv", "k,v\n"));
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("k,v\n\"\",1\n", "k", "TableWriter.emptyAsNull"),
        arguments("k,v\n__HIVE_DEFAULT_PARTITION__,1\n", "k", "would take for null"),
        arguments("k,v\n" + "\303\251".repeat(127) + ",1\n", "k", "255 bytes"),
        arguments("k,v\n" + "/".repeat(85) + ",1\n", "k", "255 bytes"),
        arguments("k,v\ncaf\351,1\n", "k", "ReadOptions.encoding"),
        arguments(".k,v\na,1\n", ".k", "start with ."),
        arguments("k\na\n", "k", "no other column"),
        arguments("k,v\na,1\n", "key", "the columns are 'k', 'v'"));
  }

  @ParameterizedTest
  @MethodSource
  void refusals(String csv, String key, String words) throws IOException {
    Table table = table("in.csv", csv);

    assertRefused(() -> partition(table, key), words);
    assertThat(folder.root().toFile().list()).containsExactly("in.csv");
  }

  @Test
  void keysThatDifferInCaseAreNeverMixed() throws IOException {
    Table table = table("in.csv", "k,v\nUS,1\nus,2\n");

    if (Files.exists(folder.root().resolve("IN.CSV"))) {
      assertRefused(() -> partition(table, "k"), "US", "us");
    } else {
      partition(table, "k");
      assertThat(folder.data("out"))
          .containsExactly(entry("k=US" + PART, "v\n1\n"), entry("k=us" + PART, "v\n2\n"));
    }
  }

  @Test
  void unlikeFoldersNeedAUnionByName() throws IOException {
    folder.write("in/j=b/0.csv", "v\nx\n");
    folder.write("in/k=a/0.csv", "v\ny\n");

    assertRefused(() -> open("in"), "different partition folders", "ReadOptions.unionByName");
    assertThat(
            saved(
                Table.read(divvy, folder.path("in"), ReadOptions.defaults().unionByName(true)),
                ".csv"))
        .isEqualTo("v,j,k\nx,b,\ny,,a\n");
  }

  @ParameterizedTest
  @CsvSource({"SAME_KEYS, a, ", "ALL, a b, ", "PARTITIONS, a b, b"})
  void overwritingKeepsOnlyWhatTheModeSays(Overwrite mode, String oldKeys, String kept)
      throws IOException {
    partition(
        table("old.csv", "k,v\n" + (oldKeys + " a ").replace(" ", ",old\n")).rebalance(2), "k");

    table("new.csv", "k,v\na,new\nc,new\n")
        .write()
        .partitionBy("k")
        .overwrite(mode)
        .csv(folder.path("out"));

    Map<String, String> expected =
        new TreeMap<>(Map.of("k=a" + PART, "v\nnew\n", "k=c" + PART, "v\nnew\n"));
    if (kept != null) {
      expected.put("k=" + kept + PART, "v\nold\n");
    }
    assertThat(folder.data("out")).isEqualTo(expected);
    assertThat(Files.exists(folder.root().resolve("out/k=b"))).isEqualTo(kept != null);
  }

  @Test
  void overwritingRefusesToLoseOrMixFolders() throws IOException {
    partition(table("old.csv", "k,v\na,1\nb,2\n"), "k");
    Table table = table("new.csv", "k,v\na,3\n");
    String out = folder.path("out");

    assertRefused(
        () -> table.write().partitionBy("k").overwrite().csv(out),
        "k=b",
        "TableWriter.overwrite(ALL)",
        "TableWriter.overwrite(PARTITIONS)");
    assertRefused(
        () -> table.write().partitionBy("v").overwrite(Overwrite.PARTITIONS).csv(out),
        "partitioned by 'k'");
    assertRefused(
        () -> table.write().partitionBy("k").overwrite(Overwrite.PARTITIONS).jsonl(out),
        "holds csv files");
    assertThat(saved(open("out"), ".csv")).isEqualTo("k,v\na,1\nb,2\n");
  }

  @Test
  void foldersThatStayAreStillReadableAfterAnotherTypeOfKey() throws IOException {
    partition(table("old.csv", "k,v\n007,x\n"), "k");
    Table numbers = Table.of(divvy, Schema.parse("k long, v string"), List.of(Row.of(8, "y")));

    assertRefused(
        () ->
            numbers
                .write()
                .partitionBy("k")
                .overwrite(Overwrite.PARTITIONS)
                .csv(folder.path("out")),
        "k=007");
    assertThat(saved(open("out"), ".csv")).isEqualTo("k,v\n007,x\n");
  }

  /**
   * The first file has few keys and the second may need large chunks, or even a shuffle by hash.
   */
  @ParameterizedTest
  @CsvSource({"1, 1000000000, 5", "4, 1, 5", "1, 1000000000, 300", "4, 1, 300", "4, 1, 4500"})
  void threadsAndMemoryChangeNoFile(int threads, long memory, int keys) throws IOException {
    Map<String, StringBuilder> expected = new TreeMap<>();
    List<String> parts = new ArrayList<>();
    Random random = new Random(1);
    for (int bound : new int[] {3, keys, 3}) {
      StringBuilder part = new StringBuilder("id,k,v\n");
      for (int row = 0; row < 40_000; row++) {
        int key = random.nextInt(bound);
        part.append(row + ",k" + key + ",\"of\n" + bound + "\"\n");
        expected
            .computeIfAbsent("k=k" + key + PART, name -> new StringBuilder("id,v\n"))
            .append(row + ",\"of\n" + bound + "\"\n");
      }
      parts.add(part.toString());
    }

    try (Divvy engine = Divvy.builder().threads(threads).memoryBudget(memory).build()) {
      partition(Table.read(engine, folder.writeParts(parts)), "k");
      assertThat(engine.lastReport().shuffledRows() > 0).isEqualTo(keys == 4500);
    }

    Map<String, String> files = folder.data("out");
    assertThat(files.keySet()).isEqualTo(expected.keySet());
    assertThat(files.keySet()).allMatch(name -> files.get(name).contentEquals(expected.get(name)));
  }

  @Test
  void aColumnInBothPlacesHasToAgreeWithItsFolder() throws IOException {
    folder.write("same/month=01/p.csv", "v,month\nx,1\n");
    folder.write("other/k=a/p.csv", "v,k\nx,a\ny,zz\n");

    assertThat(saved(open("same"), ".csv")).isEqualTo("v,month\nx,1\n");
    assertRefused(() -> saved(open("other"), ".csv"), "p.csv", "'zz'", "'a'");
  }

  @Test
  void aKeyOfMixedTypesIsNotFiledAsParquet() throws IOException {
    Table mixed = table("in.jsonl", "{\"k\":1,\"v\":1}\n{\"k\":\"1\",\"v\":2}\n");

    assertRefused(() -> mixed.write().partitionBy("k").parquet(folder.path("out")), "mixes types");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"k\":\"zz\"", "\"K\":\"zz\"", "\"k\":null", "\"k\":[1]"})
  void aJsonRecordHasToAgreeWithItsFolder(String member) throws IOException {
    folder.write("in/k=a/p.jsonl", "{\"v\":1}\n{\"v\":2," + member + "}\n");

    assertRefused(() -> saved(open("in"), ".jsonl"), "p.jsonl", "its folder says 'a'");
    assertRefused(() -> saved(open("in"), ".csv"), "p.jsonl", "its folder says 'a'");
  }

  @Test
  void theFolderOfNullsHoldsNoOtherKey() throws IOException {
    folder.write("csv/k=__HIVE_DEFAULT_PARTITION__/p.csv", "v,k\nx,\ny,zz\n");
    folder.write("json/k=__HIVE_DEFAULT_PARTITION__/p.jsonl", "{\"k\":null}\n{\"k\":\"zz\"}\n");

    assertRefused(() -> saved(open("csv"), ".csv"), "'zz'", "its folder says null");
    assertRefused(() -> saved(open("json"), ".jsonl"), "'zz'", "its folder says null");
  }

  @Test
  void jsonKeysOfEveryKindAgreeWithTheFoldersThatTheyNamed() throws IOException {
    String records =
        """
        {"n":1.50,"s":"a","o":{"x":1}}
        {"n":2e3,"s":null,"o":{"y":[2.0],"x":2}}
        {"n":3,"s":"7"}
        """;
    table("in.jsonl", records).write().partitionBy("n", "s", "o").jsonl(folder.path("out"));

    assertThat(saved(open("out"), ".jsonl").lines())
        .containsExactlyInAnyOrderElementsOf(records.lines().toList());
  }

  @Test
  void aColumnInBothPlacesLeavesTheFilesWhereTheFoldersStay() throws IOException {
    folder.write("in/k=a/p.csv", "k,v,w\na,1,2\n");
    open("in/k=a/p.csv").write().parquet(folder.path("columns/k=a/p.parquet"));

    open("in").rebalance(1).write().csv(folder.path("out"));
    open("columns").rebalance(1).write().parquet(folder.path("filed"));

    assertThat(folder.data("out")).isEqualTo(Map.of("k=a/part-00000.csv", "v,w\n1,2\n"));
    assertThat(open("filed/k=a/part-00000.parquet").schema().names()).containsExactly("v", "w");
    assertThat(saved(open("out"), ".csv")).isEqualTo("k,v,w\na,1,2\n");
    assertThat(saved(open("filed"), ".csv")).isEqualTo("k,v,w\na,1,2\n");
  }

  @Test
  void aColumnThatItsFolderCannotGiveBackIsNotDropped() throws IOException {
    folder.write("padded/month=01/p.csv", "v,month\nx,1\n");
    folder.write("other/k=a/p.csv", "v,k\ny,zz\n");
    folder.write("alone/k=a/p.csv", "k\na\n");

    assertRefused(
        () -> open("padded").write().csv(folder.path("out")), "'1'", "'01'", "TableWriter.flatten");
    assertRefused(() -> open("other").write().csv(folder.path("out")), "'zz'", "'a'");
    assertRefused(() -> open("alone").write().csv(folder.path("out")), "no other column");
  }

  @Test
  void shortAndLongRowsLoseOnlyTheirKey() throws IOException {
    partition(table("in.csv", "id,a,b,k\n1,x,y,A\n2,x\n3\n5,x,y,A,,\n"), "k");

    assertThat(folder.data("out"))
        .containsExactly(
            entry("k=A" + PART, "id,a,b\n1,x,y\n5,x,y,,\n"),
            entry("k=__HIVE_DEFAULT_PARTITION__" + PART, "id,a,b\n2,x\n3\n"));
  }
}
