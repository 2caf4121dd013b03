package dev.divvy.benchmarks;

import java.util.Locale;
import java.util.OptionalInt;

/**
 * One task, as each tool is told to do it.
 *
 * <p>A tool starts in the {@link Workspace}, where the input has its {@link Dataset}'s name, and
 * may write anywhere under the empty folder {@code out}. Spark's tables go there by themselves.
 * Both SQL dialects see the input as the view {@code lineitem}.
 */
enum Job {
  MERGE(
      "1,000 CSV files into one",
      Dataset.CSV_PARTS,
      Format.CSV,
      OptionalInt.of(1),
      "coalesce csv-parts -o out/all.csv",
      "COPY lineitem TO 'out/all.csv'",
      "CREATE TABLE merged " + Job.SPARK_CSV + " AS SELECT /*+ COALESCE(1) */ * FROM lineitem"),

  SPLIT(
      "one CSV file into files of 95 MB",
      Dataset.CSV_WHOLE,
      Format.CSV,
      OptionalInt.empty(),
      "rebalance csv-whole/lineitem.csv -o out/parts --size 95MB",
      "COPY lineitem TO 'out/parts' (FORMAT csv, FILE_SIZE_BYTES '95MiB')",
      "SET spark.sql.files.maxPartitionBytes = 95m;"
          + "CREATE TABLE parts "
          + Job.SPARK_CSV
          + " AS SELECT * FROM lineitem"),

  KEYS(
      "one CSV file into a folder for each of 7 ship modes",
      Dataset.CSV_WHOLE,
      Format.CSV,
      OptionalInt.empty(),
      "rebalance csv-whole/lineitem.csv -o out/keys --partition-by shipmode",
      "COPY lineitem TO 'out/keys' (FORMAT csv, PARTITION_BY (shipmode))",
      "CREATE TABLE keys "
          + Job.SPARK_CSV
          + " PARTITIONED BY (shipmode) AS SELECT * FROM lineitem"),

  PARQUET(
      "1,000 Parquet files into 2 (DuckDB on 2 threads, a file each)",
      Dataset.PARQUET_PARTS,
      Format.PARQUET,
      OptionalInt.of(2),
      "rebalance parquet-parts -o out/parts -n 2",
      "SET threads = 2; COPY lineitem TO 'out/parts' (FORMAT parquet, PER_THREAD_OUTPUT)",
      "CREATE TABLE parts USING parquet AS SELECT /*+ COALESCE(2) */ * FROM lineitem"),
  PARQUET_KEYS(
      "1,000 Parquet files into a folder for each of 7 ship modes",
      Dataset.PARQUET_PARTS,
      Format.PARQUET,
      OptionalInt.empty(),
      "rebalance parquet-parts -o out/keys --partition-by shipmode",
      "COPY lineitem TO 'out/keys' (FORMAT parquet, PARTITION_BY (shipmode))",
      "CREATE TABLE keys USING parquet PARTITIONED BY (shipmode) AS SELECT * FROM lineitem"),
  QUOTED(
      "one fully quoted CSV file into files of 95 MB",
      Dataset.CSV_QUOTED,
      Format.CSV,
      "rebalance csv-quoted -o out/parts --size 95MB",
      "COPY lineitem TO 'out/parts' (FORMAT csv, FORCE_QUOTE *, FILE_SIZE_BYTES '95MiB')"),
  WIDE(
      "one CSV file of 500 columns into 7 key folders",
      Dataset.CSV_WIDE,
      Format.CSV,
      "rebalance csv-wide -o out/keys --partition-by shipmode",
      "COPY lineitem TO 'out/keys' (FORMAT csv, PARTITION_BY (shipmode))"),
  NESTED(
      "small Parquet files of nested lists and structs into 2",
      Dataset.PARQUET_NESTED,
      Format.PARQUET,
      "rebalance parquet-nested -o out/parts -n 2",
      "SET threads = 2; COPY lineitem TO 'out/parts' (FORMAT parquet, PER_THREAD_OUTPUT)"),
  GZIP(
      "small gzip CSV files into one",
      Dataset.CSV_GZIP,
      Format.GZIP,
      "coalesce csv-gzip -o out/all.csv.gz",
      "COPY lineitem TO 'out/all.csv.gz'"),
  REPARTITION(
      "one CSV file dealt into 8",
      Dataset.CSV_WHOLE,
      Format.CSV,
      "repartition csv-whole -o out/dealt -n 8",
      "COPY (SELECT *, row_number() OVER () % 8 AS turn FROM lineitem) TO 'out/dealt' (FORMAT csv, PARTITION_BY (turn))"),
  CONVERT(
      "one CSV file into Parquet, as text",
      Dataset.CSV_WHOLE,
      Format.PARQUET,
      "rebalance csv-whole -o out/all.parquet",
      "COPY lineitem TO 'out/all.parquet'"),
  MANY_KEYS(
      "one CSV file into a folder for each of 10,000 suppliers",
      Dataset.CSV_WHOLE,
      Format.CSV,
      "rebalance csv-whole -o out/keys --partition-by suppkey",
      "COPY lineitem TO 'out/keys' (FORMAT csv, PARTITION_BY (suppkey))");

  /** Left to its defaults, Spark trims the spaces around each value that it writes. */
  private static final String SPARK_CSV =
      "USING csv OPTIONS (header true,"
          + " ignoreLeadingWhiteSpace false, ignoreTrailingWhiteSpace false)";

  final String title;
  final Dataset input;
  final Format output;

  /** How many files must come out, where the job fixes that. */
  final OptionalInt files;

  final String divvyArguments;
  final String duckDbSql;

  /** Empty where Spark is left out. */
  final String sparkSql;

  /** A job that guards against tuning to one dataset, beside DuckDB alone. */
  Job(String title, Dataset input, Format output, String divvyArguments, String duckDbSql) {
    this(title, input, output, OptionalInt.empty(), divvyArguments, duckDbSql, "");
  }

  Job(
      String title,
      Dataset input,
      Format output,
      OptionalInt files,
      String divvyArguments,
      String duckDbSql,
      String sparkSql) {
    this.title = title;
    this.input = input;
    this.output = output;
    this.files = files;

    this.divvyArguments = divvyArguments;
    this.duckDbSql = duckDbSql;
    this.sparkSql = sparkSql;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
