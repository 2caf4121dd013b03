package dev.divvy.benchmarks;

/** A form of TPC-H {@code lineitem} on disk. */
enum Dataset {
  CSV_PARTS("csv-parts", Format.CSV),
  CSV_WHOLE("csv-whole", Format.CSV),
  PARQUET_PARTS("parquet-parts", Format.PARQUET),
  CSV_QUOTED("csv-quoted", Format.CSV),
  CSV_WIDE("csv-wide", Format.CSV),
  CSV_GZIP("csv-gzip", Format.GZIP),
  PARQUET_NESTED("parquet-nested", Format.PARQUET);

  /** How many files the forms with many files have. */
  static final int PARTS = 1_000;

  /** The name of its folder in the {@link Workspace}. */
  final String folder;

  final Format format;

  Dataset(String folder, Format format) {
    this.folder = folder;
    this.format = format;
  }

  /** Its data files, as a pattern relative to the workspace. */
  String glob() {
    return folder + "/*." + format.suffix;
  }
}
