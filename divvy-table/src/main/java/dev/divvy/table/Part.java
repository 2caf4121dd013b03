package dev.divvy.table;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One written file that has no name yet.
 *
 * @param stagedId null in a dry run, and on standard output
 */
record Part(@Nullable String stagedId, long rows, OptionalLong bytes) {}
