package dev.divvy.delta.internal;

import dev.divvy.table.internal.snapshot.Snapshots;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The features that a table's readers and writers have to know. */
record Protocol(
    long readerVersion,
    long writerVersion,
    List<String> readerFeatures,
    List<String> writerFeatures) {
  static final String LOCAL_TIMES = "timestampNtz";

  private static final int NEWEST_READER = 3;
  private static final int NEWEST_WRITER = 7;
  private static final Set<String> READ =
      Set.of(
          "columnMapping",
          "deletionVectors",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantShredding-preview",
          "variantType",
          "variantType-preview");

  /**
   * Divvy keeps the first few. The others are about changes of rows, and {@link WriteRules} has
   * them.
   */
  private static final Set<String> KEPT =
      Set.of(
          "clustering",
          "domainMetadata",
          "inCommitTimestamp",
          "rowTracking",
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "generatedColumns",
          "identityColumns",
          "invariants");

  static Protocol of(Struct action) {
    return new Protocol(
        action.number("minReaderVersion"),
        action.number("minWriterVersion"),
        action.texts("readerFeatures"),
        action.texts("writerFeatures"));
  }

  /** The oldest that allows for a new table's columns, which is what most programs can read. */
  static Protocol forNewTable(boolean mapsColumns, boolean hasLocalTimes) {
    if (!hasLocalTimes) {
      return new Protocol(mapsColumns ? 2 : 1, mapsColumns ? 5 : 2, List.of(), List.of());
    }
    List<String> read = mapsColumns ? List.of("columnMapping", LOCAL_TIMES) : List.of(LOCAL_TIMES);
    return new Protocol(
        NEWEST_READER,
        NEWEST_WRITER,
        read,
        Stream.concat(read.stream(), Stream.of("appendOnly", "invariants")).toList());
  }

  Map<String, Object> toJson() {
    return Struct.of(
        "minReaderVersion",
        readerVersion,
        "minWriterVersion",
        writerVersion,
        "readerFeatures",
        readerVersion < NEWEST_READER ? null : readerFeatures,
        "writerFeatures",
        writerVersion < NEWEST_WRITER ? null : writerFeatures);
  }

  boolean has(String feature) {
    return writerFeatures.contains(feature);
  }

  boolean allowsColumnMapping() {
    return readerVersion == 2
        || readerFeatures.contains("columnMapping")
        || writerFeatures.contains("columnMapping");
  }

  void requireReadable(String table) {
    if (readerVersion > NEWEST_READER) {
      throw Snapshots.unsupported(table, "Delta's reader version " + readerVersion);
    }
    refuse(table, readerFeatures.stream().filter(feature -> !READ.contains(feature)).toList());
  }

  void requireRewritable(String table) {
    requireReadable(table);
    if (writerVersion > NEWEST_WRITER) {
      throw Snapshots.unsupported(table, "Delta's writer version " + writerVersion);
    }
    refuse(
        table,
        writerFeatures.stream()
            .filter(feature -> !READ.contains(feature) && !KEPT.contains(feature))
            .toList());
  }

  private static void refuse(String table, List<String> features) {
    if (!features.isEmpty()) {
      throw Snapshots.unsupported(table, "the table feature " + String.join(" and ", features));
    }
  }
}
