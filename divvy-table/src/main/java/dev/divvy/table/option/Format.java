package dev.divvy.table.option;

import java.util.List;
import java.util.Locale;

/** The file formats, with the suffixes that name them. */
public enum Format {
  CSV(".csv"),
  /** CSV whose separator is a tab. */
  TSV(".tsv", ".tab"),
  /** JSON Lines: one JSON value a line. */
  JSONL(".jsonl", ".ndjson", ".json"),
  PARQUET(".parquet", ".parq");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> suffixes;

  Format(String... suffixes) {
    this.suffixes = List.of(suffixes);
  }

  /** In lower case, the usual one first. */
  public List<String> suffixes() {
    return suffixes;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
