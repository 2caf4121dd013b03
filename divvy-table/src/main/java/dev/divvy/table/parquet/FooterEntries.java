package dev.divvy.table.parquet;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/** The key-value entries on which all footers agree, and the keys of the others. */
final class FooterEntries implements Serializable {
  /** These repeat the schema, and their readers believe them over the schema itself. */
  private static final Set<String> SCHEMA_COPIES =
      Set.of(
          "ARROW:schema",
          "org.apache.spark.sql.parquet.row.metadata",
          "pandas",
          "parquet.avro.schema",
          "avro.schema",
          "iceberg.schema",
          "huggingface");

  private @Nullable List<KeyValue> agreed;
  private final Set<String> keys = new TreeSet<>();

  void add(FileMetaData footer) {
    List<KeyValue> own = Objects.requireNonNullElse(footer.getKey_value_metadata(), List.of());
    own.forEach(entry -> keys.add(entry.getKey()));
    agreeWith(own);
  }

  void addAll(FooterEntries later) {
    keys.addAll(later.keys);
    agreeWith(requireNonNull(later.agreed));
  }

  private void agreeWith(List<KeyValue> entries) {
    agreed = agreed == null ? entries : agreed.stream().filter(entries::contains).toList();
  }

  List<KeyValue> kept(boolean sameSchema) {
    return requireNonNull(agreed).stream()
        .filter(entry -> sameSchema || !SCHEMA_COPIES.contains(entry.getKey()))
        .toList();
  }

  List<String> keys() {
    return List.copyOf(keys);
  }
}
