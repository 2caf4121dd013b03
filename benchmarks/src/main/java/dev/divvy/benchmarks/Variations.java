package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How DuckDB makes the less usual datasets from {@code lineitem}, so that tuning cannot suit just
 * one.
 */
final class Variations {
  private static final int WIDE_COLUMNS = 500;
  private static final List<String> NAMES = Splitter.on(',').splitToList(LineItemCsv.HEADER);

  static final String QUOTED = "COPY lineitem TO 'out/lineitem.csv' (FORCE_QUOTE *)";

  /** One row in 32, with its columns over and over: about as many bytes as the whole table. */
  static final String WIDE =
      "COPY (SELECT shipmode, %s FROM lineitem WHERE hash(orderkey) %% 32 = 0) TO 'out/wide.csv'"
          .formatted(
              IntStream.range(1, WIDE_COLUMNS)
                  .mapToObj(i -> NAMES.get(i % NAMES.size()) + " AS c" + i)
                  .collect(joining(", ")));

  /** Only a quarter of the rows, since compressing is slow for every tool. */
  static final String GZIP =
      "COPY (FROM lineitem WHERE hash(orderkey) % 4 = 0) TO 'out' (FORMAT csv, COMPRESSION gzip, FILE_SIZE_BYTES '1MB', FILE_EXTENSION 'csv.gz')";

  /** One row an order, with a list of its items as structs, in small files. */
  static final String NESTED =
      "COPY (SELECT orderkey, list({'part': partkey, 'price': extendedprice, 'shipping': {'day': shipdate, 'mode': shipmode},"
          + " 'words': string_split(comment, ' ')}) AS items FROM lineitem GROUP BY orderkey)"
          + " TO 'out' (FORMAT parquet, ROW_GROUP_SIZE 2048, ROW_GROUPS_PER_FILE 1)";

  static final String WHOLE = "COPY lineitem TO 'out/lineitem.parquet'";

  static final String TINY =
      "SET partitioned_write_max_open_files = 10000; COPY (SELECT *, (row_number() OVER () - 1) // 100 AS part FROM (FROM lineitem LIMIT 1000000)) TO 'out' (FORMAT parquet, PARTITION_BY (part))";

  /** One row in 20, with 300 columns of features: doubles, labels, counts and many nulls. */
  static final String WIDE_PARQUET =
      "COPY (SELECT orderkey, %s FROM lineitem WHERE orderkey %% 20 = 1) TO 'out' (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 4096, ROW_GROUPS_PER_FILE 1)"
          .formatted(
              IntStream.range(1, 300)
                  .mapToObj(
                      i ->
                          List.of(
                                      "%s %% 50000 / 100",
                                      "'label ' || %s %% 30",
                                      "(%s %% 500)::int",
                                      "nullif(%s %% 4, 0)::int")
                                  .get(i % 4)
                                  .formatted(
                                      "hash(hash(orderkey, linenumber) + " + i + "::hugeint)")
                              + " AS c"
                              + i)
                  .collect(joining(", ")));

  /**
   * Half of the rows, with what is slow to read and write: doubles of 17 digits, nulls, quotes,
   * line breaks and other scripts.
   */
  static final String MIXED =
"""
COPY (SELECT orderkey * 8 + linenumber AS id, shipmode, shipdate,
  extendedprice::double / (7 + suppkey) AS ratio,
  CASE WHEN partkey % 3 > 0 THEN sqrt(partkey + 2) END AS weight,
  CASE WHEN suppkey % 5 > 0 THEN trim(replace(replace(comment, ' the ', ' "the" '), '. ', '.' || chr(10))) END AS remark,
  ['Z\u00fcrich', '\u6771\u4eac\u90fd', '\u041c\u043e\u0441\u043a\u0432\u0430', 'S\u00e3o Paulo', 'Oslo'][partkey % 5 + 1] || ' ' || suppkey AS city,
  CASE WHEN linenumber > 2 THEN receiptdate::timestamp + to_seconds(partkey) END AS received
FROM lineitem WHERE hash(orderkey) % 2 = 0) TO 'out' (FORMAT parquet, ROW_GROUP_SIZE 20000, ROW_GROUPS_PER_FILE 1)""";

  private Variations() {}

  static String inParts(Format format) {
    return copy("lineitem", format);
  }

  static String halfInParts(Format format) {
    return copy("(FROM lineitem WHERE hash(orderkey) % 2 = 0)", format);
  }

  private static String copy(String rows, Format format) {
    return "COPY %s TO 'out' (%s, FILE_SIZE_BYTES '2MB', FILE_EXTENSION '%s')"
        .formatted(rows, format.duckDbOptions, format.suffix);
  }
}
