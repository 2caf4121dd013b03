package dev.divvy.table.parquet;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/** The key-value entries on which all footers agree, and the keys of the others. */
final class FooterEntries {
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
  private int agreedFrom = Integer.MAX_VALUE;
  private final Set<String> keys = new TreeSet<>();

  /** Files come in any order, and the entries keep that of the first. */
  synchronized void add(int file, FileMetaData footer) {
    List<KeyValue> own = Objects.requireNonNullElse(footer.getKey_value_metadata(), List.of());
    own.forEach(entry -> keys.add(entry.getKey()));
    List<KeyValue> known = Objects.requireNonNullElse(agreed, own);
    agreed =
        file < agreedFrom
            ? own.stream().filter(known::contains).toList()
            : known.stream().filter(own::contains).toList();
    agreedFrom = Math.min(agreedFrom, file);
  }

  synchronized List<KeyValue> kept(boolean sameSchema) {
    return requireNonNull(agreed).stream()
        .filter(entry -> sameSchema || !SCHEMA_COPIES.contains(entry.getKey()))
        .toList();
  }

  synchronized List<String> keys() {
    return List.copyOf(keys);
  }
}
