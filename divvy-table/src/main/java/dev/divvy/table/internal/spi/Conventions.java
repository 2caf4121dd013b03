package dev.divvy.table.internal.spi;

import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a dataset's first load was told, and later ones need not be told again.
 *
 * @param declared the columns of the user's schema, with their patterns and time zones
 * @param infersTypes whether the types of CSV were found from its values
 * @param dialect the options with which the dataset's own files are read
 */
public record Conventions(
    WriteDefaults defaults, List<Column> declared, boolean infersTypes, FormatOptions dialect) {
  public static final Conventions NONE =
      new Conventions(WriteDefaults.NONE, List.of(), false, FormatOptions.NONE);

  public Conventions with(WriteDefaults others) {
    return new Conventions(others, declared, infersTypes, dialect);
  }

  /** A declared column, whose timestamps are in this zone if they name none. */
  public static Column inZone(Column column, @Nullable ZoneId zone) {
    TextFormat format = column.format();
    return zone == null || column.type() != Type.TIMESTAMP
        ? column
        : new Column(
            column.name(),
            column.type(),
            new TextFormat(format == null ? "" : format.pattern(), zone, column.hasNanos()));
  }

  /** Whether they hold something that Parquet files would not show by themselves. */
  public boolean sayMoreThanFiles() {
    return defaults.size() != null
        || !declared.isEmpty()
        || !defaults.clusterBy().isEmpty()
        || defaults.sortBy().stream().anyMatch(key -> key.contains("("));
  }
}
