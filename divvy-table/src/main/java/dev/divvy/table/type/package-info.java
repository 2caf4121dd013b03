/** Columns and their types. */
@NullMarked
package dev.divvy.table.type;

import org.jspecify.annotations.NullMarked;
