package dev.divvy.benchmarks;

/** A program that is timed. */
enum Tool {
  DIVVY("Divvy"),
  DUCKDB("DuckDB"),
  POLARS("Polars"),
  SPARK("Spark local[2]"),
  /** Copies the input's bytes into one file and syncs it: what the job's I/O alone costs. */
  CAT("cat and sync");

  final String label;

  Tool(String label) {
    this.label = label;
  }
}
