package dev.divvy.table;

import dev.divvy.layout.Strategy;

/**
 * What a write chose, and what it made.
 *
 * @param input the files that the rows came from, and all that was found on the way
 */
public record WriteResult(
    Strategy strategy, String reason, Inspection input, FileSet output, long shuffledRows) {}
