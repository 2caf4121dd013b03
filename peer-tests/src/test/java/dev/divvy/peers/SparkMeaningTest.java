package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.spark.DivvySpark;
import dev.divvy.table.InPlace;
import dev.divvy.table.Table;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark reads the same from a dataset that it wrote, before and after each verb. */
class SparkMeaningTest {
  private static final String[] TYPES = {
    "id",
    "string(id % 2) || 'k' as k",
    "make_ym_interval(int(id), 2) as term",
    "array(make_dt_interval(int(id), 1, 2, 3.5)) as waits",
    "collate('Ab' || id, 'UTF8_LCASE') as name",
    "timestamp_ntz '2024-03-01 10:00:00.25' as local",
    "timestamp '2024-03-01 10:00:00Z' + make_dt_interval(int(id % 2)) as at",
    "parse_json(if(id % 3 = 0, '[1, \"x\"]', '{\"a\": ' || id || ', \"b\": {\"c\": [true, null, 1.50]}}')) as v"
  };

  private static final String[] OLD = {
    "id",
    "string(id % 2) || 'k' as k",
    "date_add(date '0001-01-01', int(id * 36500)) as day",
    "timestamp '0001-01-02 03:04:05.678901' + make_dt_interval(int(id * 36500)) as at"
  };

  @TempDir Path root;
  @AutoClose final Divvy divvy = Divvy.local();
  private final SparkSession spark = LocalSpark.session().newSession();

  private String path(String name) {
    return root.resolve(name).toString();
  }

  private void write(String name, String[] columns) {
    spark.range(0, 20, 1, 3).selectExpr(columns).write().mode("append").parquet(path(name));
  }

  private void writeLegacy(String name, String timestampType) {
    spark.conf().set("spark.sql.parquet.outputTimestampType", timestampType);
    setCalendar("LEGACY");
    write(name, OLD);
    setCalendar("CORRECTED");
  }

  private void setCalendar(String mode) {
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", mode);
    spark.conf().set("spark.sql.parquet.int96RebaseModeInWrite", mode);
  }

  /** Each column's type, and then every row as JSON. */
  private List<String> seen(String name, String[] columns) {
    String[] names =
        Stream.of(columns).map(column -> column.replaceAll(".* as ", "")).toArray(String[]::new);
    Dataset<Row> rows = spark.read().parquet(path(name)).selectExpr(names);
    return Stream.concat(
            Stream.of(rows.schema().toDDL()), rows.toJSON().collectAsList().stream().sorted())
        .toList();
  }

  private void assertEveryVerbKeeps(String[] columns) {
    List<String> before = seen("in", columns);
    Table in = Table.read(divvy, path("in"));
    in.coalesce(1).write().parquet(path("coalesced"));
    in.repartition(2, "id").write().parquet(path("dealt"));
    in.rebalance(4).write().partitionBy("k").parquet(path("filed"));
    in.write().partitionBy("at").parquet(path("timed"));
    Table.read(divvy, path("timed")).coalesce(1).write().flatten(true).parquet(path("flat"));
    in.withColumn("id", Type.LONG, row -> row.get("id")).write().parquet(path("computed"));
    for (String name : List.of("coalesced", "dealt", "filed", "flat", "computed")) {
      assertThat(seen(name, columns)).as(name).isEqualTo(before);
      assertThat(in.compare(Table.read(divvy, path(name)), false).difference()).as(name).isEmpty();
    }
    InPlace.of(divvy, path("in")).minAge(Duration.ZERO).rebalance();
    assertThat(seen("in", columns)).isEqualTo(before);
  }

  @Test
  void typesThatOnlySparksSchemaHas() {
    spark.conf().set("spark.sql.variant.writeShredding.enabled", false);
    write("in", TYPES);
    assertEveryVerbKeeps(TYPES);
  }

  @Test
  void shreddedVariants() {
    spark.conf().set("spark.sql.variant.writeShredding.enabled", true);
    spark.conf().set("spark.sql.variant.inferShreddingSchema", true);
    String[] columns = {TYPES[0], TYPES[1], TYPES[6], TYPES[7].replace("id % 3 = 0", "false")};
    write("in", columns);
    assertThat(Table.read(divvy, path("in")).schema().column("v").type()).isEqualTo(Type.JSON);
    assertEveryVerbKeeps(columns);
  }

  @Test
  void variantsThatAreShreddedDifferentlyStayApartAndConvertAlike() throws IOException {
    String[] columns = {TYPES[0], TYPES[7]};
    spark.conf().set("spark.sql.variant.writeShredding.enabled", true);
    for (String shredding : List.of("a bigint", "array<string>")) {
      spark.conf().set("spark.sql.variant.forceShreddingSchemaForTest", shredding);
      write("in", columns);
    }
    List<String> before = seen("in", columns);

    assertThat(InPlace.of(divvy, path("in")).minAge(Duration.ZERO).rebalance().output().files())
        .hasSize(2);
    assertThat(seen("in", columns)).isEqualTo(before);
    Table.read(divvy, path("in")).write().jsonl(path("out.jsonl"));
    assertThat(Files.readString(root.resolve("out.jsonl")).replace("1.50", "1.5").lines())
        .containsExactlyInAnyOrderElementsOf(before.subList(1, before.size()));
  }

  @ParameterizedTest
  @CsvSource({"INT96, UTC", "INT96, America/Los_Angeles", "TIMESTAMP_MICROS, Europe/Amsterdam"})
  void theOldCalendar(String timestampType, String zone) {
    spark.conf().set("spark.sql.session.timeZone", zone);
    writeLegacy("in", timestampType);

    assertThat(
            Table.read(divvy, path("in"))
                .rows()
                .map(
                    row ->
                        row.getDate("day").toEpochDay() + " " + row.getInstant("at").toEpochMilli())
                .collect())
        .containsExactlyInAnyOrderElementsOf(
            spark
                .read()
                .parquet(path("in"))
                .selectExpr("unix_date(day) || ' ' || unix_millis(at)")
                .as(org.apache.spark.sql.Encoders.STRING())
                .collectAsList());
    assertEveryVerbKeeps(OLD);
  }

  @Test
  void twoCalendarsNeverShareAFile() {
    writeLegacy("in", "INT96");
    write("in", OLD);
    List<String> before = seen("in", OLD);

    assertThatThrownBy(() -> Table.read(divvy, path("in")).coalesce(1).write().parquet(path("out")))
        .hasMessageContainingAll("'at'", "calendar");
    assertThat(InPlace.of(divvy, path("in")).minAge(Duration.ZERO).rebalance().output().files())
        .hasSize(2);
    assertThat(seen("in", OLD)).isEqualTo(before);
  }

  @Test
  void timestampAndBinaryKeysAreSpelledAsSparkDoes() throws IOException {
    spark.conf().set("spark.sql.session.timeZone", "UTC");
    write("in", new String[] {"id", TYPES[5], TYPES[6], "binary('a/' || id % 2) as bytes"});
    spark
        .read()
        .parquet(path("in"))
        .write()
        .partitionBy("local", "at", "bytes")
        .parquet(path("spark"));
    Table.read(divvy, path("in"))
        .write()
        .partitionBy("local", "at", "bytes")
        .parquet(path("divvy"));

    assertThat(folders("divvy")).hasSizeGreaterThan(4).isEqualTo(folders("spark"));
  }

  private List<Path> folders(String name) throws IOException {
    try (Stream<Path> paths = Files.walk(root.resolve(name))) {
      return paths.filter(Files::isDirectory).map(root.resolve(name)::relativize).sorted().toList();
    }
  }

  /** Hadoop's reader fills one object for all lines. */
  private JavaPairRDD<LongWritable, Text> reusing(List<String> lines) throws IOException {
    Files.write(root.resolve("lines"), lines);
    return LocalSpark.context()
        .hadoopFile(
            path("lines"),
            org.apache.hadoop.mapred.TextInputFormat.class,
            LongWritable.class,
            Text.class,
            1);
  }

  private static List<String> lines(int alike) {
    return IntStream.range(0, 100).mapToObj(i -> "line " + Math.max(i, alike)).toList();
  }

  @Test
  void anRddThatShowsItsReuseTooLateIsRefused() throws IOException {
    var reused = reusing(lines(50)).map(line -> List.<Object>of(line._1().get(), line._2()));

    assertThatThrownBy(() -> DivvySpark.rebalance(reused, 4).close())
        .hasMessageContaining("map each row to a copy");
  }

  @ParameterizedTest
  @CsvSource({"0", "50"})
  void anRddThatReusesOneObjectKeepsItsRows(int alike) throws IOException {
    List<String> lines = lines(alike);
    var reused = reusing(lines).values();

    try (var even = DivvySpark.rebalance(reused, 4)) {
      assertThat(even.get().map(Text::toString).collect()).isEqualTo(lines);
    }
  }
}
