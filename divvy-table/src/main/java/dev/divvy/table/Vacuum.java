package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.History;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.vacuum.Sweep;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Expires the old versions of a Delta Lake or Iceberg table, and deletes the files that no kept
 * version needs.
 *
 * <pre>{@code
 * long freed = Vacuum.of("orders/").olderThan(Duration.ofDays(30)).run().deletedBytes();
 * }</pre>
 *
 * <p>It keeps what branches, tags and the change feed need, touches nothing outside the table's
 * folder, and in doubt keeps a file. Other programs may write to the table meanwhile.
 */
public final class Vacuum {
  private final String table;
  private ReadOptions reading = ReadOptions.defaults();
  private @Nullable Duration olderThan;
  private boolean force;
  private boolean dryRun;
  private CommitSpec commits = CommitSpec.SAFE;

  private Vacuum(String table) {
    this.table = table;
  }

  /** Takes a table's folder, or its name in a {@link #catalog}. */
  public static Vacuum of(String table) {
    return new Vacuum(table);
  }

  /** As {@link ReadOptions#catalog}. */
  public Vacuum catalog(String uri) {
    reading = reading.catalog(uri);
    return this;
  }

  /**
   * Keeps every version that has been current within this time. The default is the table's own
   * retention, and less than that needs {@link #force}.
   */
  public Vacuum olderThan(Duration age) {
    if (age.isNegative()) {
      throw new BadInputException("the age of old versions must be 0 or more, not " + age);
    }
    olderThan = age;
    return this;
  }

  /** Allows a time below the table's retention. Whoever still reads an older version then fails. */
  public Vacuum force(boolean wanted) {
    force = wanted;
    return this;
  }

  /** Says what would be deleted, but changes nothing. */
  public Vacuum dryRun(boolean wanted) {
    dryRun = wanted;
    return this;
  }

  /**
   * As {@link InPlace#conditionalCommits}. Only an Iceberg table on S3 that has no catalog needs
   * it, since the vacuum of a Delta table makes no commit.
   */
  public Vacuum conditionalCommits(boolean allWriters) {
    commits = new CommitSpec(allWriters, commits.mayBeNonAtomic());
    return this;
  }

  /**
   * Runs the vacuum.
   *
   * @throws BadInputException before anything is deleted, if the table may share its files, is
   *     damaged, or has a feature that Divvy does not know
   */
  public VacuumResult run() {
    ReadSpec options = reading.toSpec();
    try (History history =
        TableFormat.of(table, options).history(table, options, commits, dryRun)) {
      return VacuumResult.of(Sweep.run(history, olderThan, force, dryRun));
    }
  }
}
