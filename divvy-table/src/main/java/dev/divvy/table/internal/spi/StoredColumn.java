package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * All that Parquet files said about one column, kept while the column lies in folder names.
 *
 * @param element its schema element, as Thrift in Base64
 * @param entries the footer's entries, for a file of only this column
 * @param categories in Base64 and in their order, if it has ordered ones
 */
public record StoredColumn(String element, Map<String, String> entries, List<String> categories)
    implements Serializable {}
