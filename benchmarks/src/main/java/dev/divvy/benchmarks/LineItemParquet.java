package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.LineItemColumn;
import java.util.Arrays;

/** How Spark turns {@code lineitem} from CSV into small typed Parquet files, in key order. */
final class LineItemParquet {
  /** The table that {@link #SPARK_SQL} writes, and so the name of its folder. */
  static final String TABLE = "typed";

  static final String SPARK_SQL =
      "CREATE TABLE %s USING parquet OPTIONS (compression 'snappy') AS SELECT /*+ REPARTITION_BY_RANGE(%s, orderkey) */ %s FROM lineitem"
          .formatted(
              TABLE,
              Dataset.PARTS,
              Arrays.stream(LineItemColumn.values())
                  .map(LineItemParquet::cast)
                  .collect(joining(", ")));

  private LineItemParquet() {}

  private static String cast(LineItemColumn column) {
    String type =
        switch (column.getType().getBase()) {
          case IDENTIFIER -> "bigint";
          case INTEGER -> "int";
          // The generator's doubles are decimals in the TPC-H specification.
          case DOUBLE -> "decimal(15, 2)";
          case DATE -> "date";
          case VARCHAR -> "string";
        };
    return "cast(%1$s AS %2$s) AS %1$s".formatted(column.getSimplifiedColumnName(), type);
  }
}
