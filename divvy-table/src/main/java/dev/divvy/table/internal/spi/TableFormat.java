package dev.divvy.table.internal.spi;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.Listing;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/**
 * Knows which files make up a table, and how to change that all at once. It is found by {@link
 * ServiceLoader}. Divvy reads and writes the files themselves.
 */
public interface TableFormat {
  /** The one that claims a name, as the user wrote it. */
  static TableFormat of(String name) {
    return ServiceLoader.load(TableFormat.class, TableFormat.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(format -> format.claims(name))
        .min(Comparator.comparing(TableFormat::isFallback))
        .orElseThrow(() -> new IllegalStateException("no service provides a table format"));
  }

  boolean claims(String name);

  /** Whether it gives way to any other that claims the same name. */
  default boolean isFallback() {
    return false;
  }

  /** Takes several names as one table, in their order. */
  TableSource open(List<String> names, ReadSpec options);

  /** The same for one name, without each partition that has a file which is not the table's. */
  default TableSource openGoodPart(
      String name, ReadSpec options, Consumer<BadFileException> leftOut) {
    return open(List.of(name), options);
  }

  /**
   * Starts a write of all of a table, and refuses at once what could not be committed at the end.
   *
   * @param inputs all that the rows are read from
   */
  Transaction begin(Destination destination, WriteSpec options, List<Listing> inputs);

  /** Refuses a table whose files cannot be replaced. It changes nothing, and takes no lock. */
  default void requireRewritable(String name) {}

  /** Starts replacing some of a table's files, in any number of commits. */
  Transaction beginInPlace(String name, WriteSpec options);
}
