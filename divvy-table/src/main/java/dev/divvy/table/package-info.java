/** Tables in CSV, JSON Lines and Parquet files. Start at {@link dev.divvy.table.Table}. */
@NullMarked
package dev.divvy.table;

import org.jspecify.annotations.NullMarked;
