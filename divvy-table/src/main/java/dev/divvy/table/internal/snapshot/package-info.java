/**
 * What table formats share whose log says which files count, as those of Delta Lake and Iceberg do.
 */
@NullMarked
package dev.divvy.table.internal.snapshot;

import org.jspecify.annotations.NullMarked;
