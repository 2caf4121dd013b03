package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.Location;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about reading, as {@code ReadOptions} describes it. A null is left to the
 * files.
 *
 * @param commonSchema the {@link FormatReader.Joined#commonSchema} of a larger set of files, which
 *     these are to be given
 */
public record ReadSpec(
    @Nullable String format,
    boolean unionByName,
    FormatOptions formatOptions,
    @Nullable PartitionFilter where,
    @Nullable String catalog,
    @Nullable ZoneId statedZone,
    @Nullable String sourceColumn,
    @Nullable String rejects,
    RejectLimit maxRejects,
    boolean decimalComma,
    @Nullable List<Column> schema,
    boolean inferTypes,
    ColumnChoice choice,
    @Nullable Serializable commonSchema)
    implements Serializable {
  /** Whether a name is that of a table in the catalog, and no path. */
  public boolean isInCatalog(String name) {
    return catalog != null && isTableName(name) && !Location.of(name).isFile();
  }

  /** Whether it has the form NAMESPACE.TABLE, and is no glob. */
  private static boolean isTableName(String name) {
    return name.matches("[^./*]+(\\.[^./*]+)+");
  }

  public ZoneId zone() {
    return statedZone == null ? ZoneOffset.UTC : statedZone;
  }

  /** With a zone for the times that name none. */
  public ReadSpec inZone(ZoneId zone) {
    return new ReadSpec(
        format,
        unionByName,
        formatOptions,
        where,
        catalog,
        zone,
        sourceColumn,
        rejects,
        maxRejects,
        decimalComma,
        schema,
        inferTypes,
        choice,
        commonSchema);
  }

  public ReadSpec withSchema(@Nullable List<Column> other) {
    return with(other, choice, commonSchema);
  }

  public ReadSpec withChoice(ColumnChoice other) {
    return with(schema, other, commonSchema);
  }

  public ReadSpec withCommonSchema(@Nullable Serializable other) {
    return with(schema, choice, other);
  }

  private ReadSpec with(
      @Nullable List<Column> declared, ColumnChoice chosen, @Nullable Serializable common) {
    return new ReadSpec(
        format,
        unionByName,
        formatOptions,
        where,
        catalog,
        statedZone,
        sourceColumn,
        rejects,
        maxRejects,
        decimalComma,
        declared,
        inferTypes,
        chosen,
        common);
  }

  /** For files that may differ in their columns, and of which only the dialect is known. */
  public static ReadSpec byName(FormatOptions dialect) {
    return of(true, dialect, null);
  }

  /** With no option but a catalog, if there is one. */
  public static ReadSpec plain(@Nullable String catalog) {
    return of(false, FormatOptions.NONE, catalog);
  }

  private static ReadSpec of(boolean byName, FormatOptions dialect, @Nullable String catalog) {
    return new ReadSpec(
        null,
        byName,
        dialect,
        null,
        catalog,
        null,
        null,
        null,
        RejectLimit.DEFAULT,
        false,
        null,
        false,
        ColumnChoice.ALL,
        null);
  }

  /** The same input, as a dataset needs it to be read. */
  public ReadSpec adapted(
      boolean byName, FormatOptions options, @Nullable List<Column> columns, boolean infers) {
    return new ReadSpec(
        format,
        byName,
        options,
        where,
        catalog,
        statedZone,
        sourceColumn,
        rejects,
        maxRejects,
        decimalComma,
        columns,
        infers,
        choice,
        commonSchema);
  }
}
