package dev.divvy.arrow.internal;

import dev.divvy.table.option.Compression;
import java.io.Serializable;

/**
 * One record batch, or several small ones that lie back to back and have the same dictionaries.
 *
 * @param start where in the file its first message is
 * @param firstRow the rows of the file before it
 * @param bytes what it decodes to, apart from its dictionaries
 */
record Run(
    long start,
    int batches,
    long firstRow,
    int rows,
    long bytes,
    Compression codec,
    Dictionaries dictionaries)
    implements Serializable {}
