package dev.divvy.benchmarks;

/** A file format, and how DuckDB and Spark read it without changing a value. */
enum Format {
  CSV(
      "csv",
      "read_csv(%s, header = true, all_varchar = true, hive_types_autocast = false)",
      "csv OPTIONS (path '%s', header true)"),
  GZIP("csv.gz", CSV.duckDbReader, CSV.sparkSource),
  PARQUET(
      "parquet", "read_parquet(%s, hive_types_autocast = false)", "parquet OPTIONS (path '%s')");

  final String suffix;
  private final String duckDbReader;
  private final String sparkSource;

  Format(String suffix, String duckDbReader, String sparkSource) {
    this.suffix = suffix;
    this.duckDbReader = duckDbReader;
    this.sparkSource = sparkSource;
  }

  /** The table function that reads {@code files}, a quoted pattern or a list of quoted paths. */
  String duckDbReader(String files) {
    return duckDbReader.formatted(files);
  }

  /** What follows {@code USING} in a view of {@code folder}. */
  String sparkSource(String folder) {
    return sparkSource.formatted(folder);
  }
}
