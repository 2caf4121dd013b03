package dev.divvy.delta.internal;

import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.List;
import java.util.stream.Stream;

/** The columns of a checkpoint. Each holds one kind of action. */
final class Actions {
  private static final Type TEXTS = new Type.ListOf(Type.STRING);
  private static final Column VECTOR =
      struct(
          "deletionVector",
          text("storageType"),
          text("pathOrInlineDv"),
          new Column("offset", Type.INT),
          new Column("sizeInBytes", Type.INT),
          number("cardinality"),
          number("maxRowIndex"));

  /** Those that are about the table, and not about one of its files. */
  static final List<Column> OF_TABLE =
      List.of(
          struct(
              "protocol",
              new Column("minReaderVersion", Type.INT),
              new Column("minWriterVersion", Type.INT),
              new Column("readerFeatures", TEXTS),
              new Column("writerFeatures", TEXTS)),
          struct(
              "metaData",
              text("id"),
              text("name"),
              text("description"),
              struct("format", text("provider"), properties("options")),
              text("schemaString"),
              new Column("partitionColumns", TEXTS),
              properties("configuration"),
              number("createdTime")),
          struct("txn", text("appId"), number("version"), number("lastUpdated")),
          struct("domainMetadata", text("domain"), text("configuration"), flag("removed")));

  /** As much of an {@code add} as an {@link AddFile} holds. */
  static final Column BARE_ADD =
      struct(
          "add",
          text("path"),
          properties("partitionValues"),
          number("size"),
          VECTOR,
          number("baseRowId"),
          number("defaultRowCommitVersion"),
          text("clusteringProvider"));

  static final Column ADD_WITHOUT_STATISTICS =
      with(BARE_ADD, List.of(number("modificationTime"), flag("dataChange"), properties("tags")));

  static final Column ADD = with(ADD_WITHOUT_STATISTICS, List.of(text("stats")));

  static final Column REMOVE =
      struct(
          "remove",
          text("path"),
          number("deletionTimestamp"),
          flag("dataChange"),
          flag("extendedFileMetadata"),
          properties("partitionValues"),
          number("size"),
          VECTOR,
          number("baseRowId"),
          number("defaultRowCommitVersion"));

  static final Column BARE_SIDECAR = struct("sidecar", text("path"), number("sizeInBytes"));

  /** Those that only a V2 checkpoint has. */
  static final List<Column> OF_V2 =
      List.of(
          struct("checkpointMetadata", number("version"), properties("tags")),
          with(BARE_SIDECAR, List.of(number("modificationTime"), properties("tags"))));

  private Actions() {}

  static Column struct(String name, Column... members) {
    return new Column(name, new Type.Struct(List.of(members)));
  }

  /** The members of a struct. Any other column has none. */
  static List<Column> membersOf(Column column) {
    return column.type() instanceof Type.Struct struct ? struct.fields() : List.of();
  }

  static Column with(Column struct, List<Column> more) {
    return new Column(struct.name(), new Type.Struct(concat(membersOf(struct), more)));
  }

  static List<Column> concat(List<Column> first, List<Column> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static Column text(String name) {
    return new Column(name, Type.STRING);
  }

  static Column number(String name) {
    return new Column(name, Type.LONG);
  }

  static Column flag(String name) {
    return new Column(name, Type.BOOLEAN);
  }

  private static Column properties(String name) {
    return new Column(name, new Type.MapOf(Type.STRING, Type.STRING));
  }
}
