/** The {@code divvy} command: a thin client of {@link dev.divvy.table.Table}. */
@NullMarked
package dev.divvy.cli;

import org.jspecify.annotations.NullMarked;
