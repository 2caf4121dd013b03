package dev.divvy.table.internal.verify;

import dev.divvy.Partitioned;
import dev.divvy.table.type.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows in which two tables differ.
 *
 * @param columns the last says which side a row is from
 * @param order the names of those that bring the rows of a key together
 */
public record Diff(
    List<Column> columns, Partitioned<@Nullable Object[]> values, List<String> order) {}
