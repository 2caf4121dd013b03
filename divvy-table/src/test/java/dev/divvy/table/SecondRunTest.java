package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Target;
import dev.divvy.layout.Strategy;
import dev.divvy.table.option.Format;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the files and the target, a second run in place finds nothing to do. */
class SecondRunTest extends TableFixture {
  private static final int SEEDS = Integer.getInteger("seeds", 6);

  @ParameterizedTest
  @ValueSource(strings = {"csv", "csv.gz", "jsonl", "jsonl.zst", "parquet"})
  void aSecondRunRewritesNothing(String suffix) throws IOException {
    int roomForOneRow = suffix.equals("parquet") ? 9_000 : 4_000;
    int rewritten = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(31L * seed + suffix.hashCode());
      Folder data = new Folder(folder.root().resolve("seed" + seed));
      for (int file = random.nextInt(6); file >= 0; file--) {
        Table.read(divvy, folder.write("source.csv", rows(random)))
            .write()
            .save(data.path(file + "." + suffix));
      }
      Target target =
          switch (seed % 8) {
            case 0 -> Target.partitions(1 + random.nextInt(5));
            case 1 -> Target.rows(20 + random.nextInt(200));
            default -> Target.bytes(roomForOneRow + random.nextInt(8_000));
          };
      List<String> rows = rowsOf(data);
      InPlace inPlace = InPlace.of(divvy, data.path("")).minAge(Duration.ZERO);

      rewritten += inPlace.rebalance(target).strategy() == Strategy.KEEP ? 0 : 1;
      Map<String, String> afterFirst = data.files();
      WriteResult second = inPlace.rebalance(target);

      assertThat(second.strategy()).as("seed %d, %s", seed, target).isEqualTo(Strategy.KEEP);
      assertThat(data.files()).as("seed %d", seed).isEqualTo(afterFirst);
      assertThat(rowsOf(data)).as("seed %d", seed).isEqualTo(rows);
    }
    assertThat(rewritten).isGreaterThan(SEEDS / 3);
  }

  /** Files differ widely in their rows, in the width of those, and in how well they compress. */
  private static String rows(Random random) {
    int width = List.of(4, 40, 400, 2_500).get(random.nextInt(4));
    boolean repeats = random.nextInt(3) == 0;
    StringBuilder text = new StringBuilder("id,text\n");
    for (int row = random.nextInt(1 + Math.min(400, 30_000 / width)); row > 0; row--) {
      int length = 1 + random.nextInt(width);
      text.append(random.nextInt(1_000_000))
          .append(',')
          .append(repeats ? "x".repeat(length) : new BigInteger(5 * length, random).toString(32))
          .append('\n');
    }
    return text.toString();
  }

  private List<String> rowsOf(Folder data) {
    return Table.read(divvy, data.path("")).rows().collect().stream()
        .map(row -> row.values().toString())
        .sorted()
        .toList();
  }

  @Test
  void overwritingSparesAJsonDocument() throws IOException {
    folder.write("out/package.json", "{\n  \"a\": 1\n}\n");
    Table rows = table("in.csv", "a,b\nx,y\n");

    assertRefused(() -> rows.write().overwrite().save(folder.path("out")), "package.json");
    assertThat(folder.data("out")).containsOnlyKeys("package.json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\":1}", "{\"a\":1}\n", "[{\"a\":1}]\n", "{\"a\":{}\n}\n"})
  void aDocumentOfAnyLayoutIsNotPartOfADataset(String document) throws IOException {
    folder.write("out/Settings.JSON", document);
    Table rows = table("in.csv", "k,v\na,1\n");

    assertRefused(() -> rows.write().overwrite().csv(folder.path("out")), "Settings.JSON");
    assertThat(folder.data("out")).isEqualTo(Map.of("Settings.JSON", document));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\":1}", "[{\"a\":1}]\n", "{\n\"a\":1\n}\n"})
  void aDocumentThatIsNamedAsTheOutputStays(String document) throws IOException {
    folder.write("saved.json", document);

    assertRefused(() -> saved(table("in.csv", "k\na\n"), ".json"), "saved.json is not a data file");
    assertThat(folder.text("saved.json")).isEqualTo(document);
  }

  @Test
  void jsonLinesCalledJsonAreReplaced() throws IOException {
    folder.write("out/events.json", "{\"a\":1}\n{\"a\":2}");
    folder.write("out/part-00000.json", "{\"a\":1}");
    saved(table("old.csv", "k\nold\n"), ".json");
    Table rows = table("in.csv", "k\na\n");

    rows.write().overwrite().csv(folder.path("out"));

    assertThat(folder.data("out")).containsOnlyKeys("part-00000.csv");
    assertThat(saved(rows, ".json")).isEqualTo("{\"k\":\"a\"}\n");
  }

  @Test
  void rejectsReplaceOnlyADataFile() throws IOException {
    String csv = "k,v\na,1\nb,2,3\n";
    ReadOptions options = ReadOptions.defaults();
    Table overNotes = table("a.csv", csv, options.rejects(folder.write("notes.txt", "mine")));
    Table overRejects = table("b.csv", csv, options.rejects(folder.write("bad.csv", "x,y,z\n")));

    assertRefused(() -> saved(overNotes, ".csv"), "notes.txt is not a data file");
    saved(overRejects, ".csv");

    assertThat(folder.text("notes.txt")).isEqualTo("mine");
    assertThat(folder.text("bad.csv")).isEqualTo("b,2,3\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"CSV", "PARQUET"})
  void newFoldersGetTheColumnsOfThoseThatStay(Format format) throws IOException {
    replaceFolders(table("a.csv", "k,v,w\na,1,2\n"), format);
    replaceFolders(table("b.csv", "w,k,v\n2,b,1\n"), format);
    Map<String, String> before = folder.data("out");

    assertRefused(
        () -> replaceFolders(table("c.csv", "k,v,x\nc,1,2\n"), format), "c.csv", "no column 'x'");
    assertThat(folder.data("out")).hasSize(2).isEqualTo(before);
    assertThat(before.values().stream().distinct()).hasSize(1);
  }

  @Test
  void newParquetFoldersGetTheTypesOfThoseThatStay() throws IOException {
    replaceFolders(table("a.csv", "k,v\na,1\n"), Format.PARQUET);
    replaceFolders(
        table("b.csv", "k,v\nb,1\n", ReadOptions.defaults().inferTypes(true)), Format.PARQUET);

    assertThat(open("out").schema()).hasToString("k string, v string");
  }

  private void replaceFolders(Table table, Format format) {
    table.write().partitionBy("k").overwrite(Overwrite.PARTITIONS).save(folder.path("out"), format);
  }

  @Test
  void anInputIsStillOneAfterItsRowsWereObjects() throws IOException {
    Table read =
        table(
            "in.csv", "k,v\na,1\nb,2,3\n", ReadOptions.defaults().rejects(folder.path("bad.csv")));
    Table again = Table.of(divvy, read.schema(), read.rows().repartition(2).rebalance(1).cache());

    assertRefused(() -> again.write().overwrite().csv(folder.path("in.csv")), "is the input");
    assertThat(saved(again, ".csv")).isEqualTo("k,v\na,1\n");
    assertThat(folder.text("bad.csv")).isEqualTo("b,2,3\n");
  }

  @Test
  void linesThatWereReadAsTextAreAnInputToo() throws IOException {
    String lines = folder.write("in/lines.csv", "a\nb\n");
    Table table =
        Table.of(
            divvy, Schema.of("line"), divvy.textFile(folder.path("in")).map(line -> Row.of(line)));

    assertRefused(() -> table.write().overwrite().csv(lines), "is inside the input");
    assertThat(folder.text("in/lines.csv")).isEqualTo("a\nb\n");
  }
}
