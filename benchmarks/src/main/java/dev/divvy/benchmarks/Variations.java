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

  private Variations() {}
}
