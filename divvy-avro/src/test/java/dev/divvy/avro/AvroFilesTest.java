package dev.divvy.avro;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Target;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joining, cutting, sorting and growing Avro files. */
class AvroFilesTest extends AvroFixture {
  private Schema putParts(long seed, String codec, int rows) throws IOException {
    RandomAvro random = new RandomAvro(seed);
    Schema schema = random.schema();
    for (int part = 0; part < 3; part++) {
      put(
          "in/" + part + ".avro",
          schema,
          codec,
          random.rows(schema, part * rows, (part + 1) * rows));
    }
    return schema;
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void everyCodecIsJoinedCutAndDecoded(String codec) throws IOException {
    putParts(1, codec, 100);

    open("in").coalesce(1).write().save(path("all.avro"));
    open("all.avro").rebalance(Target.rows(70)).write().save(path("cut"));
    open("in").sortBy("n").write().compression(Compression.GZIP).save(path("sorted"));
    open("in").write().compression(Compression.ZSTD).save(path("repacked"));

    for (String name : List.of("all.avro", "cut", "sorted", "repacked")) {
      assertThat(rows(name)).as(name).isEqualTo(rows("in"));
      assertThat(meta(name, "avro.schema")).isEqualTo(meta("in", "avro.schema"));
      assertThat(meta(name, "origin")).isEqualTo("test");
    }
    assertThat(files("cut")).hasSize(5);
    assertThat(meta("cut", "avro.codec")).isEqualTo(codec);
    assertThat(meta("sorted", "avro.codec")).isEqualTo("deflate");
    assertThat(meta("repacked", "avro.codec")).isEqualTo("zstandard");
  }

  @Test
  void filesThatGiveAFieldTwoMeaningsAreNotMixed() throws IOException {
    String time = "{'name':'at','type':{'type':'long','connect.name':'%s'}}";
    put("old/1.avro", record(time.formatted("Timestamp")), "{'at':1}");
    put("new/1.avro", record(time.formatted("MicroTimestamp")), "{'at':1000}");

    put("bytes/1.avro", record("{'name':'b','type':'bytes'}"), "{'b':'x'}");
    put(
        "bytes/2.avro",
        record("{'name':'b','type':{'type':'bytes','logicalType':'big-decimal'}}"),
        "{'b':'x'}");

    assertThatThrownBy(() -> open("bytes").count()).hasMessageContaining("'b' is big-decimal");
    assertThatThrownBy(() -> InPlace.of(divvy, path("bytes")).minAge(Duration.ZERO).rebalance())
        .hasMessageContaining("big-decimal");
    assertThatThrownBy(() -> open("new").write().append().save(path("old")))
        .hasMessageContaining("MicroTimestamp");
    assertThat(files("bytes")).hasSize(2);
    assertThat(files("old")).hasSize(1);
  }

  @Test
  void aValueKeepsItsBranchWhenAUnionIsReordered() throws IOException {
    String branch = "{'type':'record','name':'%s','fields':[{'name':'n','type':'int'}]}";
    String union = "{'name':'e','type':[" + branch + "," + branch + ",%s]}";
    put(
        "in/1.avro",
        record(union.formatted("Credit", "Debit", "'string','long'")),
        "{'e':{'Credit':{'n':1}}}",
        "{'e':{'long':6}}");
    open("in").write().append().parquet(path("loaded"));
    put(
        "in/2.avro",
        record(union.formatted("Debit", "Credit", "'long','string'")),
        "{'e':{'Debit':{'n':7}}}",
        "{'e':{'string':'42'}}");

    Table.readLazily(divvy, List.of(path("in")), ReadOptions.defaults())
        .write()
        .append()
        .save(path("loaded"));
    openByName("in").coalesce(1).write().save(path("joined.avro"));

    for (String name : List.of("loaded", "joined.avro")) {
      assertThat(json(open(name)))
          .map(row -> row.replaceAll("'\\w+':null,|,'\\w+':null", ""))
          .containsExactlyInAnyOrder(
              "{'e':{'member_credit':{'n':1}}}",
              "{'e':{'member_long':6}}",
              "{'e':{'member_debit':{'n':7}}}",
              "{'e':{'member_string':'42'}}");
    }
  }

  @Test
  void blocksAreCopiedAsTheyAre() throws IOException {
    putParts(2, "deflate", 100);

    open("in").coalesce(1).write().save(path("all.avro"));

    String all = Files.readString(root.resolve("all.avro"), ISO_8859_1);
    for (Path file : files("in")) {
      String own = Files.readString(file, ISO_8859_1);
      List<String> blocks = List.of(own.split(Pattern.quote(own.substring(own.length() - 16)), -1));
      assertThat(all).contains(blocks.subList(1, blocks.size() - 1));
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 8);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomRowsSurviveDecodingAndOtherFormats(int seed) throws IOException {
    Schema schema = putParts(seed, "snappy", 30);

    open("in").shuffle(1).sortBy("n").write().save(path("sorted"));
    open("in").drop("n").coalesce(1).write().save(path("fewer.avro"));
    open("in").coalesce(1).write().parquet(path("all.parquet"));
    open("all.parquet").write().save(path("back.avro"));

    assertThat(rows("sorted")).isEqualTo(rows("in"));
    assertThat(rows("fewer.avro"))
        .isEqualTo(rows("in").stream().map(row -> row.replaceFirst("'n': \\d+, ", "")).toList());
    assertThat(schemaOf("fewer.avro").toString())
        .isEqualTo(schema.toString().replace("{\"name\":\"n\",\"type\":\"int\"},", ""));
    assertThat(rows("back.avro")).hasSize(90);
    assertThat(open("in").compare(open("all.parquet"), true).difference()).isEmpty();
    assertThat(open("in").compareByKey(open("back.avro"), "n").difference()).isEmpty();
  }

  @Test
  void filesMeetTheirSize() throws IOException {
    putParts(3, "snappy", 3000);

    open("in").rebalance(Target.size("40KB")).write().save(path("out"));

    assertThat(rows("out")).isEqualTo(rows("in"));
    assertThat(files("out"))
        .hasSizeGreaterThan(3)
        .allSatisfy(file -> assertThat(Files.size(file)).isBetween(25_000L, 45_000L));
  }

  @Test
  void keysLeaveTheFilesAndComeBack() throws IOException {
    put(
        "in.avro",
        record("{'name':'k','type':'int'},{'name':'v','type':'string','doc':'Kept.'}"),
        "{'k':1,'v':'a'}",
        "{'k':2,'v':'b'}");

    open("in.avro").write().partitionBy("k").save(path("out"));
    open("out").coalesce(1).write().save(path("back.avro"));

    assertThat(rows("out/k=2")).containsExactly("{'v': 'b'}");
    assertThat(rows("back.avro")).isEqualTo(rows("in.avro"));
    assertThat(schemaOf("back.avro").getField("v").doc()).isEqualTo("Kept.");
    assertThat(open("out").inspect("v").files().rows()).isEqualTo(2);
  }

  @Test
  void inPlaceKeepsSchemasApartUnlessTheyAreJoinedByName() throws IOException {
    Schema old = record("{'name':'id','type':'int'}");
    put("in/1.avro", old, "{'id':1}");
    put("in/2.avro", old, "{'id':2}");
    put(
        "in/3.avro",
        record("{'name':'id','type':'long'},{'name':'s','type':'string'}"),
        "{'id':3,'s':'x'}");

    InPlace.of(divvy, path("in")).minAge(Duration.ZERO).rebalance();
    assertThat(files("in")).hasSize(2);

    InPlace.of(divvy, path("in"))
        .options(ReadOptions.defaults().unionByName(true))
        .minAge(Duration.ZERO)
        .rebalance();
    assertThat(files("in")).hasSize(1);
    assertThat(rows("in"))
        .containsExactlyInAnyOrder(
            "{'id': 1, 's': null}", "{'id': 2, 's': null}", "{'id': 3, 's': 'x'}");
  }

  @Test
  void anAppendTakesTheSchemaAndTheCodecOfTheDataset() throws IOException {
    Schema schema =
        record(
            "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'},'doc':'When.'},"
                + "{'name':'e','type':{'type':'enum','name':'E','symbols':['A','B']}}");
    put("in/1.avro", schema, "{'at':1,'e':'A'}");
    open("in").write().append().save(path("out"));
    put("in/2.avro", schema, "{'at':2,'e':'B'}");
    open("in").write().append().save(path("out"));
    Files.writeString(root.resolve("more.csv"), "e,at\nB,1970-01-01T00:00:03Z\n");
    open("more.csv").write().append().save(path("out"));
    Files.writeString(root.resolve("bad.csv"), "e,at\nC,1970-01-01T00:00:03Z\n");

    assertRefused(() -> open("bad.csv").write().append().save(path("out")), "'e'", "symbol 'C'");
    assertThat(rows("out"))
        .containsExactlyInAnyOrder(
            "{'at': 1, 'e': 'A'}", "{'at': 2, 'e': 'B'}", "{'at': 3000, 'e': 'B'}");
    for (Path file : files("out")) {
      assertThat(meta(file.toString(), "avro.schema")).isEqualTo(schema.toString());
      assertThat(meta(file.toString(), "avro.codec")).isEqualTo("null");
    }
  }

  @Test
  void aFileIsKnownByItsFirstBytesAndMayHaveNoRows() throws IOException {
    put("in/000000_0", record("{'name':'id','type':'int'}"));

    open("in").write().save(path("out.avro"));

    assertThat(rows("out.avro")).isEmpty();
    assertThat(schemaOf("out.avro").getField("id").schema().getName()).isEqualTo("int");
  }
}
