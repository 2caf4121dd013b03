package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.table.Table;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Spark and DuckDB read Divvy's Parquet as they read its input, and Divvy reads theirs. */
class ParquetPeersTest {
  private static final List<String> LAYOUTS = List.of("merged", "cut", "dealt", "keyed", "copied");
  private static final List<String> KEYS = Arrays.asList("DE", "a b/c=d", "50%", "x+y", null);

  /** Both engines pass over row groups by their statistics, and Spark over pages by their index. */
  static final List<String> FILTERS =
      List.of(
          "id = 77777",
          "id between 19990 and 20010",
          "price < -590.00",
          "wide between -1.5 and 1.5",
          "ratio = 0",
          "ratio > 1e9",
          "day = date '1969-12-31'",
          "name >= '" + "é".repeat(20) + "x".repeat(40) + "119990'",
          "rare is not null",
          "country is null and id < 50",
          "nested.n = 20001");

  @TempDir static Path root;
  @AutoClose static Divvy divvy = Divvy.local();
  @AutoClose static Connection duck;

  @BeforeAll
  static void writeEveryLayout() throws SQLException {
    duck = DriverManager.getConnection("jdbc:duckdb:");
    Dataset<Row> rows =
        LocalSpark.session()
            .range(0, 120_000, 1, 12)
            .selectExpr(
                "id",
                "cast((id - 60000) / 100 as decimal(9,2)) as price",
                "cast((id - 60000) / 8 as decimal(30,3)) as wide",
                "case id when 500 then double('-0.0') when 70000 then 0d when 90000 then double('Infinity') else id + 0.5d end as ratio",
                "date_add(date '1970-01-01', int(id / 100) - 600) as day",
                "concat(repeat('é', 20), repeat('x', 40), lpad(id, 6, '0')) as name",
                "if(id between 65000 and 65100, id % 3, null) as rare",
                "if(id % 7 = 0, null, string(id % 5)) as country",
                "named_struct('n', id, 'l', array_repeat(id, int(id % 3))) as nested");
    rows.write().parquet(path("in"));
    rows.coalesce(1).write().parquet(path("large"));

    Table input = Table.read(divvy, path("in"));
    input.coalesce(1).write().parquet(path("merged"));
    input.rebalance(7).write().parquet(path("cut"));
    input.repartition(2).write().parquet(path("dealt"));
    input.repartition(2, "day").write().parquet(path("keyed"));
    Table.read(divvy, path("large"))
        .select(Stream.of(rows.columns()).sorted().toArray(String[]::new))
        .write()
        .parquet(path("copied"));
  }

  @ParameterizedTest
  @FieldSource("FILTERS")
  void sparkFindsTheSameRows(String filter) {
    Function<String, List<Row>> found =
        name ->
            LocalSpark.session()
                .read()
                .parquet(path(name))
                .where(filter)
                .selectExpr("id", "wide", "name", "rare", "nested")
                .collectAsList();
    List<Row> expected = found.apply("in");

    assertThat(expected).isNotEmpty();
    for (String layout : LAYOUTS) {
      assertThat(found.apply(layout)).as(layout).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @ParameterizedTest
  @FieldSource("FILTERS")
  void duckDbFindsTheSameRows(String filter) throws SQLException {
    String query =
        "select (id, wide, name, rare, nested)::varchar from '%s/*.parquet' where "
            + filter
            + " order by id";
    List<String> expected = duck(query.formatted(path("in")));

    assertThat(expected).isNotEmpty();
    for (String layout : LAYOUTS) {
      assertThat(duck(query.formatted(path(layout)))).as(layout).isEqualTo(expected);
    }
  }

  @Test
  void duckDbFindsUnsignedNumbersAndNaN() throws SQLException {
    duck(
        "copy (select 9223372036854775800::ubigint + i::ubigint as u, if(i = 3, 'NaN'::double, i) as d from range(20) t(i)) to '"
            + path("odd.parquet")
            + "'");
    Table.read(divvy, path("odd.parquet")).rebalance(3).write().parquet(path("odd"));
    String count = "select count(*) from '" + path("odd") + "/*.parquet' where ";

    assertThat(duck(count + "u > 9223372036854775807")).containsExactly("12");
    assertThat(duck(count + "u < 9223372036854775802")).containsExactly("2");
    assertThat(duck(count + "d > 100")).containsExactly("1");
  }

  @Test
  void bothReadDivvysKeyFoldersAndTheirFlattening() throws SQLException {
    keyedRows().write().parquet(path("plain"));
    Table.read(divvy, path("plain")).write().partitionBy("k").parquet(path("folders"));
    Table.read(divvy, path("folders")).coalesce(1).write().flatten(true).parquet(path("flat"));

    for (String name : List.of("folders", "flat")) {
      assertThat(LocalSpark.session().read().parquet(path(name)).orderBy("id").collectAsList())
          .as(name)
          .extracting(row -> row.<String>getAs("k"))
          .isEqualTo(KEYS);
      assertThat(duck("select k from '" + path(name) + "/**/*.parquet' order by id"))
          .as(name)
          .isEqualTo(KEYS);
    }
    assertThat(LocalSpark.session().read().parquet(path("flat")).schema())
        .isEqualTo(LocalSpark.session().read().parquet(path("plain")).schema());
  }

  @Test
  void divvyReadsTheKeyFoldersOfBoth() throws SQLException {
    keyedRows().write().partitionBy("k").parquet(path("by-spark"));
    keyedRows().write().parquet(path("source"));
    duck(
        "copy (from '"
            + path("source")
            + "/*.parquet') to '"
            + path("by-duckdb")
            + "' (format parquet, partition_by (k))");

    for (String name : List.of("by-spark", "by-duckdb")) {
      assertThat(
              Table.read(divvy, path(name))
                  .compare(Table.read(divvy, path("source")), false)
                  .difference())
          .as(name)
          .isEmpty();
    }
  }

  private static Dataset<Row> keyedRows() {
    List<Row> rows =
        IntStream.range(0, KEYS.size())
            .mapToObj(id -> RowFactory.create(KEYS.get(id), id))
            .toList();
    return LocalSpark.session().createDataFrame(rows, StructType.fromDDL("k string, id int"));
  }

  /** Runs a statement, and returns the first column of its result. */
  private static List<String> duck(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = duck.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        values.add(result.getString(1));
      }
    }
    return values;
  }

  private static String path(String name) {
    return root.resolve(name).toString();
  }
}
