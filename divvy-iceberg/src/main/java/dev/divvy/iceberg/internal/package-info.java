/** Iceberg tables: Iceberg's own library reads and writes their metadata, and Divvy their rows. */
@NullMarked
package dev.divvy.iceberg.internal;

import org.jspecify.annotations.NullMarked;
