package dev.divvy.table;

import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.inspect.Census;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.type.Structure;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * What reading some files showed.
 *
 * @param header the names that were taken from a CSV header, so that a wrong guess can be seen
 * @param passedOver files that lie among the data, and are none
 * @param heaviestKeys of the columns that were asked about, heaviest first
 * @param lookups for Parquet, of the columns that were asked about or that a write has ordered by
 * @param structure if one input was inspected
 */
public record Inspection(
    FileSet files,
    List<String> header,
    List<String> passedOver,
    List<Finding> findings,
    List<Key> heaviestKeys,
    List<Lookup> lookups,
    Optional<Structure> structure) {

  /**
   * One key, and how many rows have it.
   *
   * @param text such as {@code country=DE, day=null}
   */
  public record Key(String text, long rows) implements Serializable {}

  static Inspection of(
      InputReport input, List<Census.Key> heaviest, Optional<Structure> structure) {
    return new Inspection(
        FileSet.of(input.format(), input.files()),
        input.header(),
        input.passedOver(),
        input.findings(),
        heaviest.stream().map(key -> new Key(key.text(), key.rows())).toList(),
        input.lookups(),
        structure);
  }
}
