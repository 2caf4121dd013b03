package dev.divvy.table.internal.spi;

import java.io.Serializable;

/**
 * The note that a reader leaves of a file whose rows it can read, but could not write back as they
 * were.
 */
public record NotReplaceable(String file, String reason) implements Serializable {}
