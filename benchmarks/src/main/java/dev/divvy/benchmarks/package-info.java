/**
 * Times Divvy beside DuckDB, Spark and {@code cat}, each as a whole process, on TPC-H {@code
 * lineitem}. To add a benchmark, add a constant to {@code Job}. {@code LibraryBenchmark} times the
 * library, on the programs in {@code engine}.
 */
@NullMarked
package dev.divvy.benchmarks;

import org.jspecify.annotations.NullMarked;
