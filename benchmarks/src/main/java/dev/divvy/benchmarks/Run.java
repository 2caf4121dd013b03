package dev.divvy.benchmarks;

/** One tool's one go at a job: what it cost, and what it wrote. */
record Run(Stopwatch.Reading cost, int files, long bytes) {}
