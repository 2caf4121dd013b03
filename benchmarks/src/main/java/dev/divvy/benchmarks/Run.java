package dev.divvy.benchmarks;

import java.util.OptionalDouble;

/**
 * One tool's one go at a job: what it cost, and what it wrote.
 *
 * @param secondsToScan what DuckDB takes to read the output, if that is Parquet
 */
record Run(Stopwatch.Reading cost, long bytes, OptionalDouble secondsToScan) {}
