package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.OldOutput;
import dev.divvy.table.option.Overwrite;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An output as the user has asked for it.
 *
 * @param format of its files, or null to leave that to its name, its old files or the input
 * @param table the format of the table that it is to be, or null to leave that to what is there
 * @param catalog the one that knows its name, or null if that is a path
 */
public record Output(
    String name,
    @Nullable FileFormat format,
    @Nullable TableFormat table,
    @Nullable String catalog) {
  /** Takes the name of a file format or of a table format, or null for none. */
  public static Output of(String name, @Nullable String format, @Nullable String catalog) {
    TableFormat table = format == null ? null : TableFormat.named(format).orElse(null);
    boolean isInCatalog = Suffix.of(name).isEmpty() && ReadSpec.plain(catalog).isInCatalog(name);
    return new Output(
        name,
        format == null ? null : FileFormats.named(table == null ? format : "parquet"),
        table,
        isInCatalog ? catalog : null);
  }

  /** Whether some of its files, or its definition, would outlast an overwrite. */
  public boolean staysInPart(Overwrite mode) {
    return mode == Overwrite.PARTITIONS
        || (mode != Overwrite.NEVER && !TableFormat.of(name, ReadSpec.plain(catalog)).isFallback());
  }

  /** Its dataset, unless that cannot be written in this way or overlaps an input. */
  public Dataset open(Transaction.Mode mode, WriteSpec writing, List<Listing> inputs) {
    ReadSpec reading = ReadSpec.plain(catalog);
    TableFormat found = TableFormat.of(name, reading);
    if (table != null && !found.isFallback() && !found.name().equals(table.name())) {
      throw new BadInputException(
          "%s takes the format %s, and not %s; leave the format out, or choose another output"
              .formatted(name, found.name(), table.name()));
    }
    TableFormat chosen = table != null ? table : found;
    chosen.requireWritable(name, mode, writing);
    Dataset dataset = chosen.dataset(name, reading, writing);
    try {
      if (catalog != null && table == null && dataset.layout().isEmpty()) {
        throw new BadInputException(
            Message.of(
                "the catalog has no table " + name + "; check its name, or make it with ",
                Option.TO_ICEBERG,
                "\na folder is named with a slash, as in " + name + "/"));
      }
      inputs.forEach(listing -> refuseOverlap(dataset, listing));
      return dataset;
    } catch (RuntimeException e) {
      dataset.close();
      throw e;
    }
  }

  /** Refuses an input that is, holds or lies inside its dataset. */
  public void refuseOverlap(Dataset dataset, Listing input) {
    if (!name.equals(InputFile.STANDARD) && (catalog == null || dataset.folder().isPresent())) {
      OldOutput.refuseOverlap(
          dataset.folder().orElse(name),
          dataset.location().orElseGet(() -> Location.of(name)),
          input);
    }
  }
}
