package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.option.Format;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Divvy, Spark and DuckDB get the same rows from each other's partition folders. */
class KeyFolderExchangeTest {
  private static final List<String> KEYS =
      Arrays.asList(
          "plain",
          "007",
          "7",
          "a b",
          "a+b",
          "a/b",
          "a=b",
          "100%",
          "%41",
          "café",
          "日本",
          "..",
          "NULL",
          "null",
          "\"#'*:?\\[]{}<>|^",
          "line\nbreak",
          null);

  /** A value that names its row, and then a key. */
  private static final List<List<String>> ROWS =
      IntStream.range(0, 2 * KEYS.size())
          .mapToObj(i -> Arrays.asList("row, " + i, KEYS.get(i % KEYS.size())))
          .toList();

  @AutoClose final Divvy divvy = Divvy.local();
  private String out;

  @BeforeEach
  void nameOutput(@TempDir Path folder) {
    out = folder + "/out";
  }

  private void writeWithDivvy(Format format) {
    Table.of(divvy, Schema.of("v", "k"), ROWS.stream().map(row -> Row.of(row.toArray())).toList())
        .write()
        .partitionBy("k")
        .save(out, format);
  }

  private void assertDivvyReads(ReadOptions options) {
    assertThat(
            Table.read(divvy, out, options)
                .rows()
                .map(row -> Arrays.asList(row.getString("v"), row.getString("k")))
                .collect())
        .containsExactlyInAnyOrderElementsOf(ROWS);
  }

  private static Dataset<org.apache.spark.sql.Row> inSpark() {
    return LocalSpark.session()
        .createDataFrame(
            ROWS.stream().map(row -> RowFactory.create(row.toArray())).toList(),
            StructType.fromDDL("v string, k string"));
  }

  @ParameterizedTest
  @CsvSource({"CSV, csv", "JSONL, json"})
  void sparkReadsOurs(Format format, String source) {
    writeWithDivvy(format);

    assertThat(
            LocalSpark.session()
                .read()
                .format(source)
                .option("header", true)
                .load(out)
                .select("v", "k")
                .collectAsList())
        .map(row -> Arrays.asList(row.getString(0), row.getString(1)))
        .containsExactlyInAnyOrderElementsOf(ROWS);
  }

  @ParameterizedTest
  @CsvSource({"CSV, read_csv", "JSONL, read_json"})
  void duckDbReadsOurs(Format format, String function) throws SQLException {
    writeWithDivvy(format);

    List<List<String>> rows = new ArrayList<>();
    try (Connection duckDb = openDuckDb();
        Statement statement = duckDb.createStatement();
        ResultSet result =
            statement.executeQuery("select v, k from %s('%s/*/*')".formatted(function, out))) {
      while (result.next()) {
        rows.add(Arrays.asList(result.getString(1), result.getString(2)));
      }
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void weReadSparks(String source) {
    inSpark().write().format(source).option("header", true).partitionBy("k").save(out);

    assertDivvyReads(ReadOptions.defaults());
  }

  @Test
  void weReadSparksDefaultCsvOnceToldThatItHasNoHeader() {
    inSpark().write().partitionBy("k").csv(out);

    assertThatThrownBy(() -> Table.read(divvy, out).count())
        .hasMessageContaining("ReadOptions.header(false)");
    assertDivvyReads(ReadOptions.defaults().columns("v"));
  }

  @Test
  void weReadDuckDbs() throws SQLException {
    try (Connection duckDb = openDuckDb();
        Statement statement = duckDb.createStatement()) {
      statement.execute("create table t (v text, k text)");
      try (PreparedStatement insert = duckDb.prepareStatement("insert into t values (?, ?)")) {
        for (List<String> row : ROWS) {
          insert.setString(1, row.get(0));
          insert.setString(2, row.get(1));
          insert.execute();
        }
      }
      statement.execute("copy t to '%s' (format csv, partition_by (k))".formatted(out));
    }

    assertDivvyReads(ReadOptions.defaults());
  }

  private static Connection openDuckDb() throws SQLException {
    return DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
  }
}
