/** Divvy on Apache Spark. Start at {@link dev.divvy.spark.DivvySpark}. */
@NullMarked
package dev.divvy.spark;

import org.jspecify.annotations.NullMarked;
