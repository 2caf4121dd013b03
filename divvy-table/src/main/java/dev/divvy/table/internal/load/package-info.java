/** Tells which of an append's inputs a dataset has not loaded yet. */
@NullMarked
package dev.divvy.table.internal.load;

import org.jspecify.annotations.NullMarked;
