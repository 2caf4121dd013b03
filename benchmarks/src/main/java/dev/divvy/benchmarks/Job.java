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
      OptionalInt.of(1),
      "",
      "coalesce csv-parts -o out/all.csv",
      "COPY lineitem TO 'out/all.csv'",
      "CREATE TABLE merged " + Job.SPARK_CSV + " AS SELECT /*+ COALESCE(1) */ * FROM lineitem"),

  SPLIT(
      "one CSV file into files of 95 MB",
      Dataset.CSV_WHOLE,
      OptionalInt.empty(),
      "",
      "rebalance csv-whole/lineitem.csv -o out/parts --size 95MB",
      "COPY lineitem TO 'out/parts' (FORMAT csv, FILE_SIZE_BYTES '95MiB')",
      "SET spark.sql.files.maxPartitionBytes = 95m;"
          + "CREATE TABLE parts "
          + Job.SPARK_CSV
          + " AS SELECT * FROM lineitem"),

  KEYS(
      "one CSV file into a folder for each of 7 ship modes",
      Dataset.CSV_WHOLE,
      OptionalInt.empty(),
      "",
      "rebalance csv-whole/lineitem.csv -o out/keys --partition-by shipmode",
      "COPY lineitem TO 'out/keys' (FORMAT csv, PARTITION_BY (shipmode))",
      "CREATE TABLE keys "
          + Job.SPARK_CSV
          + " PARTITIONED BY (shipmode) AS SELECT * FROM lineitem"),

  PARQUET(
      "1,000 Parquet files into 2 (Divvy in a 256 MB heap; DuckDB on 2 threads, a file each)",
      Dataset.PARQUET_PARTS,
      OptionalInt.of(2),
      "-Xmx256m",
      "rebalance parquet-parts -o out/parts -n 2",
      "SET threads = 2; COPY lineitem TO 'out/parts' (FORMAT parquet, PER_THREAD_OUTPUT)",
      "CREATE TABLE parts USING parquet AS SELECT /*+ COALESCE(2) */ * FROM lineitem");

  /** Left to its defaults, Spark trims the spaces around each value that it writes. */
  private static final String SPARK_CSV =
      "USING csv OPTIONS (header true,"
          + " ignoreLeadingWhiteSpace false, ignoreTrailingWhiteSpace false)";

  final String title;
  final Dataset input;

  /** How many files must come out, where the job fixes that. */
  final OptionalInt files;

  /** Added to {@code DIVVY_OPTS}, after what the environment has there. */
  final String divvyJvmOptions;

  final String divvyArguments;
  final String duckDbSql;
  final String sparkSql;

  Job(
      String title,
      Dataset input,
      OptionalInt files,
      String divvyJvmOptions,
      String divvyArguments,
      String duckDbSql,
      String sparkSql) {
    this.title = title;
    this.input = input;
    this.files = files;
    this.divvyJvmOptions = divvyJvmOptions;
    this.divvyArguments = divvyArguments;
    this.duckDbSql = duckDbSql;
    this.sparkSql = sparkSql;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
