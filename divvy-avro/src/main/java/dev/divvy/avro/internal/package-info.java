/**
 * Avro's container files. Apache's library reads and writes their headers and schemas. Blocks are
 * handled here, since it gives no access to one that is still compressed, and inflates any size.
 */
@NullMarked
package dev.divvy.avro.internal;

import org.jspecify.annotations.NullMarked;
