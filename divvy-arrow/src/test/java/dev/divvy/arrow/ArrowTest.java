package dev.divvy.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.WriteResult;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Type;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs no peer. pyarrow judges the files in {@code peer-tests/python/test_arrow.py}. */
class ArrowTest {
  private static final ReadOptions TYPED =
      ReadOptions.defaults()
          .schema(
              Schema.parse(
                  "id long, k string, price decimal(30,2), p struct<tags list<list<string>>, counts map<string, int>>, flags list<struct<on boolean>>"));

  private final Divvy divvy = Divvy.local();
  @TempDir Path folder;

  @AfterEach
  void close() {
    divvy.close();
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  /** Nulls and empty lists at every depth. */
  private Table randomRows(int count) throws IOException {
    Random random = new Random(count);
    List<String> lines = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      Supplier<String> words =
          () -> some(random, () -> orNull(random, "\"w" + random.nextInt(99) + '"'));
      String p =
          "{\"tags\":%s,\"counts\":%s}"
              .formatted(
                  some(random, words), orNull(random, "{\"a\":" + orNull(random, "1") + "}"));
      lines.add(
          "{\"id\":%d,\"k\":\"k%d\",\"price\":%s,\"p\":%s,\"flags\":%s}"
              .formatted(
                  id,
                  id % 3,
                  orNull(random, random.nextLong() + ".25"),
                  orNull(random, p),
                  some(random, () -> orNull(random, "{\"on\":" + orNull(random, "true") + "}"))));
    }
    Files.write(folder.resolve("in.jsonl"), lines);
    return Table.read(divvy, path("in.jsonl"), TYPED);
  }

  private static String orNull(Random random, String value) {
    return random.nextInt(4) == 0 ? "null" : value;
  }

  private static String some(Random random, Supplier<String> element) {
    return orNull(random, Stream.generate(element).limit(random.nextInt(4)).toList().toString());
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "LZ4", "ZSTD"})
  void nestedRowsSurviveCutsAtAnyRow(Compression codec) throws IOException {
    Table rows = randomRows(20_000);
    rows.write().compression(codec).save(path("all.arrow"));
    WriteResult cut = Table.read(divvy, path("all.arrow")).rebalance(7).write().save(path("cut"));

    assertThat(cut.output().files()).hasSize(7);
    assertThat(Table.read(divvy, path("cut")).inspect().structure().orElseThrow().codecs())
        .containsExactly(codec.toString());
    assertThat(Table.read(divvy, path("cut")).compare(rows, true).isSame()).isTrue();
  }

  @Test
  void filesGetTheirSizeAndAreJoinedAgainInPlace() throws IOException {
    Table rows = randomRows(20_000);
    rows.rebalance(Target.bytes(200_000)).write().partitionBy("k").save(path("out"), "arrow");
    try (Stream<Path> files = Files.list(folder.resolve("out/k=k0"))) {
      assertThat(files.map(file -> file.toFile().length()))
          .hasSizeGreaterThan(1)
          .allMatch(size -> size > 100_000 && size < 260_000);
    }

    assertThat(
            InPlace.of(divvy, path("out"))
                .minAge(Duration.ZERO)
                .rebalance(Target.size("10MB"))
                .output()
                .files())
        .hasSize(3);
    assertThat(Table.read(divvy, path("out")).sortBy("id").compare(rows, true).isSame()).isTrue();
  }

  @Test
  void filesAreJoinedByNameWithWiderTypes() throws IOException {
    for (String columns :
        List.of("n int, note double\n1,", "n long, note string, more date\n2,x,2024-03-01")) {
      String[] lines = columns.split("\n", -1);
      Files.writeString(
          folder.resolve("in.csv"),
          lines[0].replaceAll(" \\w+(, |$)", ",").replaceFirst(",$", "\n") + lines[1]);
      Table.read(divvy, path("in.csv"), ReadOptions.defaults().schema(Schema.parse(lines[0])))
          .write()
          .save(path("in/" + lines[1].charAt(0) + ".arrows"));
    }
    assertThatThrownBy(() -> Table.read(divvy, path("in")).count())
        .hasMessageContaining("unionByName");

    Table.read(divvy, path("in"), ReadOptions.defaults().unionByName(true))
        .write()
        .save(path("out.csv"));
    assertThat(folder.resolve("out.csv")).hasContent("n,note,more\n1,,\n2,x,2024-03-01\n");
  }

  @ParameterizedTest
  @CsvSource({"NONE, good.arrow", "LZ4, good.arrows", "ZSTD, good.arrow"})
  void aDamagedFileIsReadOrRefusedByName(Compression codec, String name) throws IOException {
    randomRows(20).write().compression(codec).save(path(name));
    byte[] good = Files.readAllBytes(folder.resolve(name));
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < Integer.getInteger("rounds", 150); round++) {
      byte[] bytes =
          Arrays.copyOf(good, round % 10 == 0 ? 1 + random.nextInt(good.length) : good.length);
      bytes[random.nextInt(bytes.length)] = (byte) (round % 2 == 0 ? 0x7F : random.nextInt());
      Files.write(folder.resolve("bad.arrow"), bytes);
      Throwable thrown =
          catchThrowable(
              () ->
                  Table.read(divvy, path("bad.arrow"))
                      .write()
                      .dryRun(true)
                      .save(path("out.parquet")));
      if (thrown != null) {
        assertThat(thrown).isInstanceOf(BadInputException.class).hasMessageContaining("bad.arrow");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(30);
  }

  /** A stream of only a schema, whose structs all have the very same table several times. */
  private String schemaOf(short endianness, int depth, int members) throws IOException {
    FlatBufferBuilder out = new FlatBufferBuilder();
    int name = out.createString("a");
    out.startTable(0);
    int type = out.endTable();
    int field = Field.createField(out, name, true, Type.Bool, type, 0, 0, 0);
    for (int level = 0; level < depth; level++) {
      int[] children = new int[members];
      Arrays.fill(children, field);
      field =
          Field.createField(
              out, name, true, Type.Struct_, type, 0, out.createVectorOfTables(children), 0);
    }
    int schema =
        org.apache.arrow.flatbuf.Schema.createSchema(
            out, endianness, out.createVectorOfTables(new int[] {field}), 0, 0);
    return Files.write(
            folder.resolve("in.arrows"), ArrowField.message(out, MessageHeader.Schema, schema, 0))
        .toString();
  }

  @ParameterizedTest
  @CsvSource({
    "true, 1, 1, big-endian",
    "false, 150, 1, nests more than 100",
    "false, 50000, 1, corrupt",
    "false, 60, 2, corrupt"
  })
  void anOddSchemaIsRefused(boolean isBig, int depth, int members, String words)
      throws IOException {
    String file = schemaOf(isBig ? Endianness.Big : Endianness.Little, depth, members);

    assertThatThrownBy(() -> Table.read(divvy, file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("in.arrows", words);
  }

  @Test
  void twoStreamsInOneFileAreNotTakenForTheFirst() throws IOException {
    randomRows(3).write().save(path("in.arrows"));
    Path file = folder.resolve("in.arrows");
    Files.write(file, Files.readAllBytes(file), StandardOpenOption.APPEND);

    assertThatThrownBy(() -> Table.read(divvy, path("in.arrows")))
        .hasMessageContaining("several streams");
  }
}
