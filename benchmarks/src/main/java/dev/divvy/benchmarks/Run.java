package dev.divvy.benchmarks;

import java.util.Optional;

/** One tool's one go at a job: what it cost, and what it wrote. */
record Run(Stopwatch.Reading cost, int files, long bytes, Optional<Scan> scan) {
  /** How well a Parquet output serves its readers: rows in the smallest group, and time to read. */
  record Scan(long smallestRowGroup, double seconds) {}
}
