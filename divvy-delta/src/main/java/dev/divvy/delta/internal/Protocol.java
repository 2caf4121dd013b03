package dev.divvy.delta.internal;

import dev.divvy.table.internal.snapshot.Snapshots;
import java.util.List;
import java.util.Set;

/** The features that a table's readers and writers have to know. */
record Protocol(
    long readerVersion,
    long writerVersion,
    List<String> readerFeatures,
    List<String> writerFeatures) {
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
   * Divvy keeps the first few, and the others are about changes of rows, which moving them is not.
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

  boolean has(String feature) {
    return writerFeatures.contains(feature);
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
