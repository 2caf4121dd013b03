package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Listing;
import java.util.Comparator;
import java.util.List;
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
                        "ReadOptions.catalog needs divvy-iceberg on the class path"));
  }

  /** The one that claims a path. */
  static TableFormat at(String path) {
    return all().filter(format -> format.claims(path)).findFirst().orElseThrow();
  }

  private static Stream<TableFormat> all() {
    return ServiceLoader.load(TableFormat.class, TableFormat.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparing(TableFormat::isFallback));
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
   * Starts a write of all of a table, and refuses at once what could not be committed at the end.
   *
   * @param inputs all that the rows are read from
   */
  Transaction begin(Destination destination, WriteSpec options, List<Listing> inputs);

  /** Refuses a table whose files cannot be replaced. It changes nothing, and takes no lock. */
  default void requireRewritable(String name, WriteSpec options) {}

  /** Starts replacing some of a table's files. */
  TableRewrite beginInPlace(String name, ReadSpec reading, WriteSpec writing);
}
