package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Listing;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Knows which files make up a table, and how to change that all at once. It is found by {@link
 * ServiceLoader}. Divvy reads and writes the files themselves.
 */
public interface TableFormat {
  /** The one that takes an input's name, as the user wrote it. */
  static TableFormat of(String name, ReadSpec options) {
    return !options.isInCatalog(name)
        ? at(name)
        : all()
            .filter(TableFormat::hasCatalogs)
            .findFirst()
            .orElseThrow(
                () ->
                    new BadInputException(
                        Message.of(Option.CATALOG, " needs divvy-iceberg on the class path")));
  }

  /** The one that claims a path. */
  static TableFormat at(String path) {
    return all().filter(format -> format.claims(path)).findFirst().orElseThrow();
  }

  /** The one of some name in any letter case, if it is the name of a format of tables. */
  static Optional<TableFormat> named(String name) {
    Optional<TableFormat> found =
        all()
            .filter(format -> !format.isFallback() && format.name().equalsIgnoreCase(name))
            .findFirst();
    if (found.isEmpty() && name.matches("(?i)delta|iceberg")) {
      throw new BadInputException(
          name + " needs divvy-" + name.toLowerCase(Locale.ROOT) + " on the class path");
    }
    return found;
  }

  private static Stream<TableFormat> all() {
    return ServiceLoader.load(TableFormat.class, TableFormat.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparing(TableFormat::isFallback));
  }

  /** What a user calls it to have a table made. It is empty if that cannot be asked for. */
  default String name() {
    return "";
  }

  boolean claims(String path);

  /** Whether it gives way to any other that claims the same path. */
  default boolean isFallback() {
    return false;
  }

  /** Whether it takes the names that {@link ReadSpec#catalog} knows. */
  default boolean hasCatalogs() {
    return false;
  }

  /** Takes several names as one table, in their order. */
  TableSource open(List<String> names, ReadSpec options);

  /**
   * A format whose tables are the files that lie in their folders, so that an append can choose
   * some.
   */
  interface Listed extends TableFormat {
    /** Every file that the names stand for. It opens none. */
    Listing list(List<String> names, ReadSpec options);

    /** Those of some listed files that hold data. */
    TableSource open(Listing listing, List<String> names, ReadSpec options);
  }

  /** The versions of a table, unless it has none or they cannot be expired safely. */
  default History history(String name, ReadSpec reading, CommitSpec commits, boolean dryRun) {
    throw new BadInputException(
        Message.of(
            name,
            " is no Delta Lake or Iceberg table, and only those have old versions; name a table's folder, or give ",
            Option.CATALOG));
  }

  /** Refuses a table that cannot be changed in this way. It changes nothing, and takes no lock. */
  default void requireWritable(String name, Transaction.Mode mode, WriteSpec options) {}

  /**
   * The table of some name, to be written to.
   *
   * @param reading how its own files are found and read
   */
  Dataset dataset(String name, ReadSpec reading, WriteSpec writing);
}
