/**
 * Reads the event log of a Spark application, and says what would make it faster. It needs no
 * Spark.
 */
@NullMarked
package dev.divvy.eventlog;

import org.jspecify.annotations.NullMarked;
