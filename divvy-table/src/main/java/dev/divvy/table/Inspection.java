package dev.divvy.table;

import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.inspect.Inspector;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.vacuum.DeadFiles;
import dev.divvy.table.type.SchemaFiles;
import dev.divvy.table.type.Structure;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What reading some files showed.
 *
 * @param header the names that were taken from a CSV header, so that a wrong guess can be seen
 * @param passedOver the files and folders that lie among the data, and were not read
 * @param heaviestKeys of the columns that were asked about, heaviest first
 * @param lookups for Parquet, of the columns that were asked about or that a write has ordered by
 * @param structure if one input was inspected; of its largest schema if it has several
 * @param schemas empty unless the files have several that cannot be read as one
 * @param failures the files that are damaged or, in place, the folders that stayed as they were
 * @param deadBytes of a table with a log that was inspected by its name: what a {@link Vacuum} can
 *     free once the table's retention has passed
 */
public record Inspection(
    FileSet files,
    List<String> header,
    List<String> passedOver,
    List<Finding> findings,
    List<Key> heaviestKeys,
    List<Lookup> lookups,
    Optional<Structure> structure,
    List<SchemaFiles> schemas,
    List<Failure> failures,
    OptionalLong deadBytes) {
  /**
   * One key, and how many rows have it.
   *
   * @param text such as {@code country=DE, day=null}
   */
  public record Key(String text, long rows) implements Serializable {}

  static Inspection of(Inspector.Result found) {
    return of(found, DeadFiles.UNKNOWN);
  }

  static Inspection of(Inspector.Result found, DeadFiles dead) {
    InputReport input = found.input();
    return new Inspection(
        FileSet.of(input.format(), input.files()),
        input.header(),
        input.passedOver(),
        Stream.concat(input.findings().stream(), dead.findings().stream()).toList(),
        found.heaviestKeys().stream().map(key -> new Key(key.text(), key.rows())).toList(),
        input.lookups(),
        found.structure(),
        found.schemas(),
        found.failures(),
        dead.bytes());
  }
}
