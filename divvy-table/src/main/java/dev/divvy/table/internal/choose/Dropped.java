package dev.divvy.table.internal.choose;

import dev.divvy.table.internal.scan.TableScan;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A job's note of the rows that one operation has left out.
 *
 * @param scan the one that the rows came from, if there is just one
 * @param reason it follows the number of rows in a sentence
 * @param shuffled the digests that were shuffled to find them, which the job has counted as rows
 */
public record Dropped(@Nullable TableScan scan, String reason, long rows, long shuffled)
    implements Serializable {}
