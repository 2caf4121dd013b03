/**
 * What runs inside each engine's own JVM: the same jobs for Divvy, Spark and parallel streams. To
 * add one, add a constant to {@code Workload}; the compiler then asks each engine for its version.
 */
@NullMarked
package dev.divvy.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
