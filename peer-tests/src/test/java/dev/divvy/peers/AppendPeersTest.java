package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark and DuckDB read their own files together with those that Divvy has added. */
class AppendPeersTest {
  private static final String ROW =
      "select cast(1 as smallint) id, cast(1.5 as decimal(20,2)) price, timestamp '2024-03-01 10:00:00' seen, %s tags, 7 k";

  @AutoClose final Divvy divvy = Divvy.local();
  @TempDir Path folder;

  private void append(String time) throws IOException {
    String record = "{\"k\":8,\"tags\":[2],\"seen\":\"" + time + "\",\"price\":19.5,\"id\":2}\n";
    Table.read(divvy, Files.writeString(folder.resolve("new.jsonl"), record).toString())
        .write()
        .append()
        .save(folder + "/out");
  }

  @Test
  void duckDbFindsOneSchema() throws IOException, SQLException {
    String files = "'" + folder + "/out/*/*.parquet'";
    try (Connection duckDb =
            DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          "copy ("
              + ROW.formatted("[1]")
              + ") to '"
              + folder
              + "/out' (format parquet, partition_by (k))");
      append("2024-03-02 10:00:00");

      assertThat(
              first(
                  statement,
                  "select string_agg(concat_ws('|', id, price, seen, tags[1], k), ' and ' order by id) from "
                      + files))
          .isEqualTo("1|1.50|2024-03-01 10:00:00|1|7 and 2|19.50|2024-03-02 10:00:00|2|8");
      assertThat(
              first(
                  statement,
                  "select count(*) from ((select * exclude (file_name) from parquet_schema("
                      + files
                      + ") where file_name like '%k=8%') except (select * exclude (file_name) from parquet_schema("
                      + files
                      + ") where file_name like '%k=7%'))"))
          .isEqualTo("0");
    }
  }

  private static String first(Statement statement, String query) throws SQLException {
    try (ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getString(1);
    }
  }

  @Test
  void sparkMergesNothing() throws IOException {
    LocalSpark.session()
        .sql(ROW.formatted("array(1)"))
        .write()
        .partitionBy("k")
        .parquet(folder + "/out");
    append("2024-03-02T10:00:00Z");

    assertThat(LocalSpark.session().read().parquet(folder + "/out/k=8").schema())
        .isEqualTo(LocalSpark.session().read().parquet(folder + "/out/k=7").schema());
    assertThat(
            LocalSpark.session()
                .read()
                .parquet(folder + "/out")
                .where("id = 2")
                .selectExpr("concat_ws('|', price, unix_seconds(seen), tags[0], k)")
                .first()
                .getString(0))
        .isEqualTo("19.50|1709373600|2|8");
  }
}
