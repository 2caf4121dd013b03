package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.report.Finding;
import dev.divvy.table.Table;
import dev.divvy.table.option.Overwrite;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB judges the order of every type, and Iceberg the derived keys. */
class OrderPeersTest {
  private static final int ROWS = 3000;

  /** Each is an expression of a random whole number r, which is null in some rows. */
  static final List<String> VALUES =
      List.of(
          "r % 2 = 0",
          "(r % 128)::tinyint",
          "(abs(r) % 256)::utinyint",
          "(abs(r) % 4294967296)::uinteger",
          "(r % 2147483648)::integer",
          "r",
          "if(r is null, null, hash(r))",
          "['NaN', '-NaN', 'inf', '-inf', '-0.0', '0.0', '5e-324', '-5e-324', r::varchar][abs(r) % 9 + 1]::double",
          "['NaN', 'inf', '-inf', '-0.0', '0.0', '1e-45', r::varchar][abs(r) % 7 + 1]::float",
          "(r % 99999 / 100)::decimal(6,2)",
          "(r % 999999999999999)::decimal(18,3)",
          "r::decimal(38,10) * 1000",
          "date '1970-01-01' + (r % 500000)::integer",
          "time '00:00' + to_microseconds(abs(r) % 86400000000)",
          "make_timestamp(r % 9000000000000000)",
          "make_timestamp(r % 9000000000000000)::timestamp_ms",
          "make_timestamp_ns(r % 3000000000)",
          "make_timestamp(r % 9000000000000000)::timestamptz",
          "md5(r::varchar)::uuid",
          "unhex(repeat(['00', '01', '02', '7f', '80', 'ff'][abs(r) % 6 + 1], abs(r) % 5) || repeat('00', abs(r) % 7))",
          "repeat('shared start ', abs(r) % 3) || repeat(chr([1, 65, 97, 233, 65370, 128512][abs(r // 3) % 6 + 1]), abs(r) % 11)");

  @TempDir Path root;
  @AutoClose final Divvy divvy = Divvy.local();
  @AutoClose final Connection duck = DriverManager.getConnection("jdbc:duckdb:");

  OrderPeersTest() throws SQLException {}

  private List<String> duck(String sql) throws SQLException {
    List<String> found = new ArrayList<>();
    try (Statement statement = duck.createStatement()) {
      if (statement.execute(sql.replace("@", root + "/"))) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          found.add(rows.getString(1));
        }
      }
    }
    return found;
  }

  private Table input(String value, int rows) throws SQLException {
    duck(
        """
        copy (select i, i %% 3 as g, %s as v, {'v': v} as s
              from (select i, if(i %% 17 = 0, null, (hash(i) >> 2)::bigint - 2305843009213693952) as r from range(%d) t(i)))
        to '@in.parquet'"""
            .formatted(value, rows));
    return Table.read(divvy, root + "/in.parquet");
  }

  @ParameterizedTest
  @FieldSource("VALUES")
  void everyTypeSortsAsInDuckDb(String value) throws SQLException {
    Table table = input(value, ROWS);

    for (String order : List.of("v", "v desc", "g desc, v nulls first", "s.v desc, g")) {
      table.sortBy(order.split(",")).write().overwrite().parquet(root + "/out.parquet");

      assertThat(duck("select i from '@out.parquet'"))
          .as(order)
          .hasSize(ROWS)
          .isEqualTo(duck("select i from '@in.parquet' order by " + order + ", i"));
    }
  }

  /** So many rows are divided into ranges first. */
  @ParameterizedTest
  @ValueSource(
      strings = {"r % 1000", "'https://example.org/' || (r % 50000)", "if(r % 2 = 0, 0, r / 7)"})
  void largeInputsSortAsInDuckDb(String value) throws SQLException {
    input(value, 600_000).sortBy("v desc").rebalance(5).write().parquet(root + "/out");

    assertThat(
            duck(
                "select md5(string_agg(i, ',' order by filename, file_row_number)) from '@out/*.parquet'"))
        .isEqualTo(duck("select md5(string_agg(i, ',' order by v desc, i)) from '@in.parquet'"));
  }

  static Stream<Arguments> icebergTypes() {
    return Stream.of(
        arguments("(r % 2000000000)::integer", Types.IntegerType.get()),
        arguments("r", Types.LongType.get()),
        arguments("(r % 99999 / 100)::decimal(6,2)", Types.DecimalType.of(6, 2)),
        arguments("r::decimal(38,10)", Types.DecimalType.of(38, 10)),
        arguments("date '1970-01-01' + (r % 50000)::integer", Types.DateType.get()),
        arguments("time '00:00' + to_microseconds(abs(r) % 86400000000)", Types.TimeType.get()),
        arguments("make_timestamp(r % 900000000000000)", Types.TimestampType.withoutZone()),
        arguments(
            "make_timestamp(r % 900000000000000)::timestamptz", Types.TimestampType.withZone()),
        arguments("md5(r::varchar)::uuid", Types.UUIDType.get()),
        arguments("(r::varchar)::blob", Types.BinaryType.get()),
        arguments(
            "repeat(chr([65, 233, 65370, 128512][abs(r) % 4 + 1]), abs(r) % 7) || r",
            Types.StringType.get()));
  }

  @ParameterizedTest
  @MethodSource("icebergTypes")
  void derivedKeysAreIcebergs(String value, org.apache.iceberg.types.Type type)
      throws SQLException {
    Table table = input(value, 60);
    Map<String, Transform<Object, ?>> transforms =
        Map.of(
            "bucket(1000, v)", Transforms.bucket(1000),
            "truncate(3, v)", Transforms.truncate(3),
            "month(v)", Transforms.month(),
            "day(v)", Transforms.day(),
            "hour(v)", Transforms.hour());

    transforms.forEach(
        (key, transform) -> {
          if (transform.canTransform(type)) {
            table.write().partitionBy("key=" + key).overwrite(Overwrite.ALL).parquet(root + "/out");
            assertThat(Table.read(divvy, root + "/out").rows().collect())
                .hasSize(60)
                .allSatisfy(
                    row ->
                        assertThat(shown(row.get("key")))
                            .as(key)
                            .isEqualTo(expected(transform, type, row.get("v"))));
          }
        });
  }

  private static String shown(Object key) {
    return key instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : String.valueOf(key);
  }

  private static <K> String expected(
      Transform<Object, K> transform, org.apache.iceberg.types.Type type, Object value) {
    return transform.toHumanString(
        transform.getResultType(type), transform.bind(type).apply(asIceberg(value)));
  }

  private static Object asIceberg(Object value) {
    if (value instanceof LocalDate date) {
      return (int) date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay() / 1000;
    } else if (value instanceof LocalDateTime time) {
      return asIceberg(time.toInstant(ZoneOffset.UTC));
    } else if (value instanceof Instant moment) {
      return ChronoUnit.MICROS.between(Instant.EPOCH, moment);
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  @Test
  void rowGroupsHaveTheSizeAndTheFiltersThatWereAskedFor() throws SQLException {
    Table table = input("r", 300_000);
    table
        .write()
        .rowGroupSize(Target.rows(70_000))
        .bloomFilter("v")
        .parquet(root + "/rows.parquet");
    table.write().rowGroupSize(Target.size("1MB")).parquet(root + "/bytes.parquet");

    assertThat(
            duck(
                "select row_group_num_rows from parquet_metadata('@rows.parquet') where column_id = 0"))
        .containsExactly("70000", "70000", "70000", "70000", "20000");
    assertThat(
            duck(
                "select count(*) from parquet_bloom_probe('@rows.parquet', 'v', 12345) where bloom_filter_excludes"))
        .containsExactly("5");
    assertThat(
            duck(
                "select sum(total_compressed_size) from parquet_metadata('@bytes.parquet') where row_group_id < 4 group by row_group_id"))
        .hasSize(4)
        .allSatisfy(bytes -> assertThat(Long.parseLong(bytes)).isBetween(800_000L, 1_500_000L));
  }

  @Test
  void aFileWithoutStatisticsGetsThem() throws SQLException {
    LocalSpark.session()
        .range(0, 200_000, 1, 1)
        .write()
        .option("parquet.column.statistics.enabled", "false")
        .parquet(root + "/bare");
    Table bare = Table.read(divvy, root + "/bare");
    bare.rebalance(Target.size("128MB")).write().parquet(root + "/out");

    assertThat(bare.inspect().findings())
        .map(Finding::kind)
        .containsExactly(Finding.Kind.NO_STATISTICS);
    assertThat(duck("select max(stats_max_value::bigint) from parquet_metadata('@out/*.parquet')"))
        .containsExactly("199999");
  }
}
