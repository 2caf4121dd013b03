package dev.divvy.table.internal.spi;

import dev.divvy.table.option.Append;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about an append.
 *
 * @param batchId if the dataset has seen it, nothing is added
 */
public record AppendSpec(Append files, @Nullable String batchId) {}
