package dev.divvy.table.internal.format.parquet.footer;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One known kind of key-value entry, which can be compared, merged and edited. It is immutable. */
interface FooterEntry extends Serializable {
  /** Says what it adds to the file's schema. */
  void describe(LogicalField root, Consumer<Meaning> meanings);

  /** The categorical fields, each with whether its categories are ordered. */
  default Map<LogicalField, Boolean> categoricals(LogicalField root) {
    return Map.of();
  }

  /**
   * An entry for the rows of both, with the columns of either.
   *
   * @param other of this class, and with the same meanings for the columns that both have
   */
  FooterEntry merge(FooterEntry other);

  /** The entry for only some of its columns. */
  FooterEntry retain(Predicate<String> columns);

  /** The entry for rows that come with others, which lack these columns. */
  default FooterEntry withNulls(Set<String> columns) {
    return this;
  }

  /**
   * The entry for a schema in which some leaves have become wider. By default it forgets their
   * columns.
   */
  default FooterEntry withTypesOf(LogicalField root, Set<List<String>> widened) {
    return retain(column -> widened.stream().noneMatch(path -> path.get(0).equals(column)));
  }

  /** The entry for a schema in which the list at a path no longer has a fixed size. */
  default FooterEntry withOrdinaryList(LogicalField root, List<String> path) {
    return this;
  }

  /** The entry for rows that it knows nothing about, but for their types. */
  default FooterEntry withUnknownRows() {
    return this;
  }

  /** The entry for only some of its rows, which tells nothing of the values of the others. */
  default FooterEntry forSomeRows() {
    return this;
  }

  /** The entry for a file in which some fields have no values, and so no say in their types. */
  default FooterEntry withoutTypesOf(LogicalField root, Set<List<String>> paths) {
    return retain(column -> paths.stream().noneMatch(path -> path.get(0).equals(column)));
  }

  /** Adds itself to the footer of a file that has this schema. */
  void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer);
}
