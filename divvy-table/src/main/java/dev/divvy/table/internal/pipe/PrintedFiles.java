package dev.divvy.table.internal.pipe;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.table.internal.scan.KeyTypes;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RejectLimit;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out how to read what the programs have printed, from how the rows were given to them.
 *
 * @param fed the rows that the programs were given
 * @param hasHeader whether they were given one, if the format allows that
 * @param schema the types that the user has declared for what they print
 */
record PrintedFiles(Relation fed, FileFormat format, boolean hasHeader, List<Column> schema) {
  /** Takes at least one file. */
  Lineage.Input inputOf(List<InputFile> files) {
    TableSource source = sourceOf(files, format);
    ReadSpec given = fed.scans().isEmpty() ? ReadSpec.plain(null) : fed.scans().get(0).options();
    FormatOptions dialect = dialectOf(given.formatOptions());
    List<Column> types = new ArrayList<>(keptTypes(source, dialect));
    types.addAll(schema);
    ReadSpec options =
        new ReadSpec(
            null,
            given.unionByName(),
            dialect,
            null,
            null,
            given.statedZone(),
            null,
            null,
            RejectLimit.DEFAULT,
            given.decimalComma() && keepsDialect(),
            types.isEmpty() ? null : types,
            given.inferTypes(),
            ColumnChoice.ALL,
            null);
    return new Lineage.Input(List.of(), options, Long.MAX_VALUE).with(source);
  }

  /** An empty file, which has neither rows nor columns as JSON Lines. */
  Lineage.Input inputOfNothing(InputFile empty) {
    return new Lineage.Input(List.of(), ReadSpec.plain(null), Long.MAX_VALUE)
        .with(sourceOf(List.of(empty), FileFormats.named("jsonl")));
  }

  /** Its listing is that of the pipe's own input, which no output may overlap. */
  private TableSource sourceOf(List<InputFile> files, FileFormat printed) {
    List<Listing> read = fed.listings();
    return new TableSource(
        new Suffix(printed, printed.suffixes().get(0), Compression.NONE),
        files.stream().map(file -> new DataFile(file, PartitionValues.NONE)).toList(),
        PartitionSpec.NONE,
        new Listing(
            read.stream().flatMap(listing -> listing.roots().stream()).toList(),
            read.stream().flatMap(listing -> listing.files().stream()).toList()),
        List.of());
  }

  private boolean keepsDialect() {
    return format.traits().isDelimited()
        && !fed.scans().isEmpty()
        && fed.scans().get(0).format().traits().isDelimited();
  }

  /** What the user has stated of the input's dialect, as far as the programs were given that. */
  private FormatOptions dialectOf(FormatOptions stated) {
    if (!format.traits().isDelimited()) {
      return FormatOptions.NONE;
    }
    List<String> kept = new ArrayList<>();
    if (keepsDialect()) {
      kept.addAll(List.of("encoding", "nullText", "escape"));
      if (format.equals(fed.scans().get(0).format())) {
        kept.addAll(
            stated.has("backslashes") ? List.of("delimiter") : List.of("delimiter", "quoting"));
      }
    }
    FormatOptions dialect = FormatOptions.NONE;
    for (String option : kept) {
      dialect = dialect.with(option, stated.values().get(option));
    }
    // Unless the header is confirmed, a first line that looks like a row is refused.
    return hasHeader && !stated.get("header", Boolean.class, false)
        ? dialect
        : dialect.with("header", hasHeader);
  }

  /** Text has no types, so a column that comes back under its name gets the one that it had. */
  private List<Column> keptTypes(TableSource source, FormatOptions dialect) {
    if (format.traits().storesTypes() || (format.traits().isDelimited() && !hasHeader)) {
      return List.of();
    }
    List<String> declared = schema.stream().map(TargetSchema::nameOf).toList();
    List<Column> typed =
        typedColumns().stream()
            .filter(column -> ColumnNames.indexOf(declared, column.name()) < 0)
            .toList();
    if (typed.isEmpty()) {
      return typed;
    }
    List<String> printed =
        ColumnNames.of(
            Relation.scan(fed.divvy(), source, ReadSpec.byName(dialect), Long.MAX_VALUE)
                .columns()
                .among(ColumnNames.of(typed)));
    return typed.stream()
        .filter(column -> printed.contains(column.name()))
        .filter(column -> !format.traits().isDelimited() || isPlain(column.type()))
        .map(column -> TargetSchema.literal(keepsDialect() ? column : column.unformatted()))
        .toList();
  }

  /** CSV has nested values only as text, and does not tell the JSON string "12" from the number. */
  private static boolean isPlain(Type type) {
    return (type instanceof Type.Simple && type != Type.JSON) || type instanceof Type.Decimal;
  }

  /** Types that were only inferred do not count, and finding them could take a pass. */
  private List<Column> typedColumns() {
    boolean isUntyped =
        fed.properties().keepsRows()
            && !fed.scans().get(0).format().traits().storesTypes()
            && fed.scans().get(0).options().schema() == null;
    KeyTypes types = fed.keyTypes();
    return isUntyped
        ? List.of()
        : fed.columns().all().stream().filter(column -> types.spellingOf(column) == null).toList();
  }
}
