/** Finds and deletes the files that no kept version of a table needs. */
@NullMarked
package dev.divvy.table.internal.vacuum;

import org.jspecify.annotations.NullMarked;
