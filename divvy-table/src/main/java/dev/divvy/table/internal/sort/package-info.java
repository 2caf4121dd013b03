/** The one external sort, and the orders that it serves: by columns, clustered, and at random. */
@NullMarked
package dev.divvy.table.internal.sort;

import org.jspecify.annotations.NullMarked;
