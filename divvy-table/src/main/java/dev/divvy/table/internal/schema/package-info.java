/**
 * Reads files whose fields differ as one table, for every format that stores types. Not part of the
 * API.
 *
 * <p>{@code SchemaUnion} finds the fields that hold the rows of all files, or {@code TableMapping}
 * takes those that a table declares. A {@code FileMapping} then says where each of their leaves
 * comes from in one file. A format that extends {@code TypedFormat} gets all this done for it.
 */
@NullMarked
package dev.divvy.table.internal.schema;

import org.jspecify.annotations.NullMarked;
