/** Runs a program on each partition, and reads what it prints as a new input. */
@NullMarked
package dev.divvy.table.internal.pipe;

import org.jspecify.annotations.NullMarked;
