package dev.divvy.benchmarks;

/** A file format, and how each peer reads and writes it without changing a value. */
enum Format {
  CSV(
      "csv",
      "read_csv(%s, header = true, all_varchar = true, hive_types_autocast = false)",
      "FORMAT csv",
      "scanCSV(%s, {inferSchemaLength: 0})",
      "sinkCSV(%s)"),
  /** The same, where each tool is to find the columns' types. */
  TYPED_CSV(
      "csv",
      "read_csv(%s, header = true)",
      "FORMAT csv",
      "scanCSV(%s, {inferSchemaLength: 10000, parseDates: true})",
      ""),
  GZIP("csv.gz", CSV.duckDbReader, "FORMAT csv, COMPRESSION gzip", CSV.polarsReader, ""),
  JSONL(
      "jsonl",
      "read_json(%s, hive_partitioning = false)",
      "FORMAT json",
      "scanJson(%s)",
      "sinkNdJson(%s)"),
  GZIP_JSONL(
      "jsonl.gz", JSONL.duckDbReader, "FORMAT json, COMPRESSION gzip", JSONL.polarsReader, ""),
  PARQUET(
      "parquet",
      "read_parquet(%s, hive_types_autocast = false)",
      "FORMAT parquet",
      "scanParquet(%s)",
      "sinkParquet(%s, {compression: 'snappy'})"),
  ZSTD_PARQUET(
      "parquet",
      PARQUET.duckDbReader,
      "FORMAT parquet, COMPRESSION zstd",
      PARQUET.polarsReader,
      "sinkParquet(%s, {compression: 'zstd'})"),
  GZIP_PARQUET(
      "parquet",
      PARQUET.duckDbReader,
      "FORMAT parquet, COMPRESSION gzip",
      PARQUET.polarsReader,
      "sinkParquet(%s, {compression: 'gzip'})");

  final String suffix;

  /** The options of DuckDB's {@code COPY}. */
  final String duckDbOptions;

  private final String duckDbReader;
  private final String polarsReader;
  private final String polarsWriter;

  Format(
      String suffix,
      String duckDbReader,
      String duckDbOptions,
      String polarsReader,
      String polarsWriter) {
    this.suffix = suffix;
    this.duckDbReader = duckDbReader;
    this.duckDbOptions = duckDbOptions;
    this.polarsReader = polarsReader;
    this.polarsWriter = polarsWriter;
  }

  boolean isParquet() {
    return suffix.equals("parquet");
  }

  /** The table function that reads {@code files}, a quoted pattern or a list of quoted paths. */
  String duckDbReader(String files) {
    return duckDbReader.formatted(files);
  }

  String polarsReader(String pattern) {
    return polarsReader.formatted("'" + pattern + "'");
  }

  /** Empty where Polars cannot write it. */
  String polarsWriter(String file) {
    return polarsWriter.formatted("'" + file + "'");
  }

  /** What follows {@code USING} in a view of {@code folder}. */
  String sparkSource(String folder) {
    return (isParquet() ? "parquet OPTIONS (path '%s')" : "csv OPTIONS (path '%s', header true)")
        .formatted(folder);
  }
}
