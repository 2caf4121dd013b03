package dev.divvy.table.internal.vacuum;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.History;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/**
 * The room that a table's old versions take.
 *
 * @param bytes what a vacuum would free that keeps only the current version
 */
public record DeadFiles(OptionalLong bytes, List<Finding> findings) {
  public static final DeadFiles UNKNOWN = new DeadFiles(OptionalLong.empty(), List.of());

  /** A vacuum is advised if it would free at least this share of the bytes that were read. */
  private static final double WORTH_A_VACUUM = 0.1;

  private static final Remedy VACUUM =
      new Remedy("delete them with Vacuum.of(table).run()", List.of("vacuum"), false);

  /** It is unknown for a table that could not be vacuumed, and for any other input. */
  public static DeadFiles of(List<String> names, TableSource source, ReadSpec options) {
    if (names.size() != 1 || !(source.hasLog() || source.files().isEmpty())) {
      return UNKNOWN;
    }
    String name = names.get(0);
    try (History history =
        TableFormat.of(name, options).history(name, options, CommitSpec.SAFE, true)) {
      Sweep sweep = new Sweep(history);
      Verdict all = sweep.forecast(Duration.ZERO);
      double enough =
          WORTH_A_VACUUM * source.files().stream().mapToLong(data -> data.file().size()).sum();
      Verdict due = all.deadBytes() > enough ? sweep.forecast(history.retention()) : all;
      return new DeadFiles(
          OptionalLong.of(all.deadBytes()),
          due.deadBytes() > enough ? List.of(advice(due, history)) : List.of());
    } catch (BadInputException | UncheckedIOException e) {
      return UNKNOWN;
    }
  }

  private static Finding advice(Verdict due, History history) {
    return new Finding(
        Finding.Kind.DEAD_FILES,
        "no version of the last "
            + Amounts.age(history.retention())
            + " needs "
            + Amounts.count(due.dead.size(), "file")
            + " with "
            + Amounts.bytes(due.deadBytes()),
        VACUUM);
  }
}
