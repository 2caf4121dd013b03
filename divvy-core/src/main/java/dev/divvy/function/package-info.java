/**
 * The shapes of users' functions. As in Spark, each may throw a checked exception, and is
 * serializable so that it can be sent to a cluster.
 */
@NullMarked
package dev.divvy.function;

import org.jspecify.annotations.NullMarked;
