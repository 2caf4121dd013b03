/**
 * Sizes the files of Spark's own writes. {@link WriteRule} marks a write, and {@link
 * JoiningProtocol} joins what its tasks have written before Spark commits it.
 */
@NullMarked
package dev.divvy.spark.internal.extension;

import org.jspecify.annotations.NullMarked;
