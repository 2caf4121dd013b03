package dev.divvy.table.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.parquet.format.Type.INT96;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.spi.StoredColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts away what Parquet files said about a column that moves into folder names, and brings it
 * back.
 */
final class KeyColumns implements Serializable {
  /** Stands among a declaration's entries for the footer's field of that name. */
  private static final Map.Entry<String, String> PARQUET_MR = Map.entry("created_by", "parquet-mr");

  private final Map<String, Node> fields = new HashMap<>();
  private final Map<String, FooterMetadata> metadata = new LinkedHashMap<>();

  /** Also takes the fields that a table declares for its keys. */
  KeyColumns(List<StoredColumn> declarations, Map<String, Node> ofTable) {
    fields.putAll(ofTable);
    try {
      declarations.forEach(this::restore);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "a key's declaration in _divvy.json is damaged; remove that file to read the keys as text",
          e);
    }
  }

  private void restore(StoredColumn declaration) {
    Node field =
        Node.parse(List.of(Base64.getDecoder().decode(declaration.element())).iterator(), 0);
    ParquetSchema schema = ParquetSchema.of(List.of(field));
    LogicalField root = LogicalFields.of(schema);
    FooterMetadata parsed =
        FooterMetadata.parse(
            declaration.entries(), declaration.entries().entrySet().contains(PARQUET_MR), root);
    List<String> values =
        declaration.categories().stream()
            .map(value -> new String(Base64.getDecoder().decode(value), ISO_8859_1))
            .toList();
    Map<List<String>, Categories> categories = new HashMap<>();
    parsed
        .categoricals()
        .forEach(
            (path, isOrdered) -> categories.put(path, new Categories(isOrdered, values, false)));
    fields.put(
        field.name(), LogicalFields.converted(schema, root, parsed.meanings()).fields().get(0));
    if (!declaration.entries().isEmpty()) {
      metadata.put(field.name(), parsed.withCategories(categories));
    }
  }

  /** Returns null for a field that is no single leaf. */
  static @Nullable StoredColumn declare(Node field, FooterMetadata all) {
    List<byte[]> elements = new ArrayList<>();
    field.addBytesTo(elements);
    if (elements.size() > 1) {
      return null;
    }
    FooterMetadata own = all.ofColumn(field.name());
    Categories categories = own.categories().get(List.of(field.name()));
    CategoryReader.requireOrder(categories, List.of(field.name()));
    // Unordered ones are found again in the folders' names, and the list may hold other values.
    List<String> values =
        categories == null || !categories.isOrdered() || categories.values() == null
            ? List.of()
            : categories.values();
    Map<String, String> entries = own.toEntries(LogicalFields.of(ParquetSchema.of(List.of(field))));
    if (own.isParquetMr() && field.physical() == INT96) {
      entries.put(PARQUET_MR.getKey(), PARQUET_MR.getValue());
    }
    return new StoredColumn(
        Base64.getEncoder().encodeToString(elements.get(0)),
        entries,
        values.stream()
            .map(value -> Base64.getEncoder().encodeToString(value.getBytes(ISO_8859_1)))
            .toList());
  }

  Map<String, Node> fields() {
    return fields;
  }

  /** By column, for those that had any. */
  Map<String, FooterMetadata> metadata() {
    return metadata;
  }
}
