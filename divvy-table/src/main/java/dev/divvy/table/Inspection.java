package dev.divvy.table;

import dev.divvy.report.Finding;
import dev.divvy.table.internal.inspect.Census;
import dev.divvy.table.internal.scan.InputReport;
import java.io.Serializable;
import java.util.List;

/**
 * What reading some files showed.
 *
 * @param header the names that were taken from a CSV header, so that a wrong guess can be seen
 * @param passedOver files that lie among the data, and are none
 * @param heaviestKeys of the columns that were asked about, heaviest first
 */
public record Inspection(
    FileSet files,
    List<String> header,
    List<String> passedOver,
    List<Finding> findings,
    List<Key> heaviestKeys) {

  /**
   * One key, and how many rows have it.
   *
   * @param text such as {@code country=DE, day=null}
   */
  public record Key(String text, long rows) implements Serializable {}

  static Inspection of(InputReport input, List<Census.Key> heaviest) {
    return new Inspection(
        FileSet.of(input.format(), input.files()),
        input.header(),
        input.passedOver(),
        input.findings(),
        heaviest.stream().map(key -> new Key(key.text(), key.rows())).toList());
  }
}
