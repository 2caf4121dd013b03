package dev.divvy.table;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.choose.Distinct;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.write.Compaction;
import dev.divvy.table.internal.write.CompactionSpec;
import dev.divvy.table.internal.write.WriteReport;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Keep;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rebalances a folder where it lies, as a nightly compaction does.
 *
 * <pre>{@code
 * InPlace.of(divvy, "events/").minAge(Duration.ofHours(1)).rebalance(Target.size("256MB"));
 * }</pre>
 *
 * <p>Each folder of files changes all at once or not at all. Files that are a good size already,
 * that are young, or that are being written keep their names, so the order of rows across files is
 * not kept. Other programs may add files meanwhile. A run that was killed is finished by the next,
 * and a second run rewrites nothing.
 *
 * <p>A Delta Lake or Iceberg table loses no file. Its commit changes no data, unless {@link
 * #distinct} drops rows.
 */
public final class InPlace {
  private final Divvy divvy;
  private final List<String> folders;
  private ReadOptions reading = ReadOptions.defaults();
  private Duration minAge = Duration.ofMinutes(10);
  private @Nullable Compression compression;
  private @Nullable OrderSpec order;
  private @Nullable Distinct distinct;
  private @Nullable ZoneId zone;
  private FormatOptions formatOptions = FormatOptions.NONE;
  private boolean dryRun;
  private CommitSpec commits = CommitSpec.SAFE;

  private InPlace(Divvy divvy, List<String> folders) {
    this.divvy = divvy;
    this.folders = folders;
  }

  /** Takes folders, each with its subfolders. */
  public static InPlace of(Divvy divvy, String... folders) {
    return new InPlace(divvy, List.of(folders));
  }

  /**
   * How to read the files. Options that would drop or rename anything are refused. Files of any
   * size are rewritten if they lack a column or a type of {@link ReadOptions#schema} or, under
   * {@link ReadOptions#unionByName}, of the whole dataset.
   */
  public InPlace options(ReadOptions options) {
    ReadSpec asked = options.toSpec();
    FormatOptions text = asked.formatOptions();
    boolean renames = text.has("columns") && text.get("header", Boolean.class, false);
    if (asked.rejects() != null || renames || text.get("skipLines", Integer.class, 0) > 0) {
      throw new BadInputException(
          Message.of(
              Option.IN_PLACE,
              " never drops a line or renames a column, so it takes no ",
              Option.REJECTS,
              ", ",
              Option.SKIP_LINES,
              " or ",
              Option.HEADER,
              " with ",
              Option.COLUMNS,
              "; write a copy with ",
              Option.OUTPUT));
    }
    if (text.get("skipFooter", Integer.class, 0) > 0
        || asked.sourceColumn() != null
        || text.get("backslashes", Boolean.class, false)) {
      throw new BadInputException(
          Message.of(
              Option.IN_PLACE,
              " keeps every record as it is, so it takes no ",
              Option.SKIP_FOOTER,
              ", ",
              Option.SOURCE_COLUMN,
              " or ",
              Option.BACKSLASHES,
              "; write a copy with ",
              Option.OUTPUT));
    }
    reading = options;
    return this;
  }

  /**
   * Files that changed more recently than this may not be whole yet, and stay. The default is 10
   * minutes.
   */
  public InPlace minAge(Duration age) {
    if (age.isNegative()) {
      throw new BadInputException("the minimum age must be 0 or more, not " + age);
    }
    minAge = age;
    return this;
  }

  /**
   * Files that may be rewritten are, if they have another compression. Without this, new files get
   * that of the first that they replace.
   */
  public InPlace compression(Compression codec) {
    compression = codec;
    return this;
  }

  /**
   * Puts each folder's rows in an order, as {@link Table#sortBy} does. That rewrites files of a
   * good size too, unless the folder is in this order already.
   */
  public InPlace sortBy(String... keys) {
    order = new OrderSpec.Sorted(List.of(keys));
    return this;
  }

  /** As {@link #sortBy}, for the order of {@link Table#clusterBy}. */
  public InPlace clusterBy(String... keys) {
    order = new OrderSpec.Clustered(List.of(keys));
    return this;
  }

  /** As {@link Table#shuffle}, inside each folder. Every run rewrites all files that it may. */
  public InPlace shuffle(long seed) {
    order = new OrderSpec.Shuffled(seed);
    return this;
  }

  /** As {@link #distinct(Keep, String...)}, keeping the first row of each key. */
  public InPlace distinct(String... keys) {
    return distinct(Keep.FIRST, keys);
  }

  /**
   * As {@link Table#distinct(Keep, String...)}, inside each folder. Files that are too young to be
   * rewritten are not compared. It is refused if equal rows could lie in two folders.
   */
  public InPlace distinct(Keep keep, String... keys) {
    distinct = new Distinct(List.of(keys), keep);
    return this;
  }

  /** As {@link TableWriter#timeZone}. */
  public InPlace timeZone(ZoneId wanted) {
    zone = wanted;
    return this;
  }

  /** As {@link TableWriter#rowGroupSize}. A folder whose files have another is rewritten. */
  public InPlace rowGroupSize(Target size) {
    formatOptions = formatOptions.with("rowGroupSize", TableWriter.rowGroupGoal(size));
    return this;
  }

  /** As {@link TableWriter#bloomFilter}. A folder whose files lack one is rewritten. */
  public InPlace bloomFilter(String... columns) {
    formatOptions =
        formatOptions.with("bloomFilter", columns.length == 0 ? null : List.of(columns));
    return this;
  }

  /** Reads and checks everything, and says what would be done, but changes nothing. */
  public InPlace dryRun(boolean wanted) {
    dryRun = wanted;
    return this;
  }

  /**
   * States that every program which writes to a table on S3 during the run commits with {@code
   * If-None-Match}. Without this, a Delta table there is refused, and so is an Iceberg table that
   * has no catalog.
   */
  public InPlace conditionalCommits(boolean allWriters) {
    commits = new CommitSpec(allWriters, commits.mayBeNonAtomic());
    return this;
  }

  /**
   * Allows the files of a folder on S3 to be replaced, which cannot be done in one step. No row is
   * lost, but other programs can see old and new rows together until this run, or the next, has
   * finished. Elsewhere it changes nothing.
   */
  public InPlace nonAtomic(boolean allowed) {
    commits = new CommitSpec(commits.areConditional(), allowed);
    return this;
  }

  /**
   * As {@link #rebalance(Target)}, to the size that a table asks for, or else to 128 MB. A table's
   * larger files stay.
   */
  public WriteResult rebalance() {
    return rebalanceTo(null);
  }

  /**
   * Applies the target inside each folder. Under a size, files from 50% to 110% of it stay. The
   * result lists the files that were read, and what stands in their place.
   *
   * @throws PartialFailureException after all other folders are done, if some had bad files
   */
  public WriteResult rebalance(Target target) {
    return rebalanceTo(Internals.goal(target));
  }

  private WriteResult rebalanceTo(@Nullable Goal goal) {
    ReadSpec asked = reading.toSpec();
    WriteSpec writing =
        WriteSpec.inPlace(
            compression, zone == null ? asked.zone() : zone, formatOptions, dryRun, commits);
    WriteReport report =
        Compaction.run(
            divvy, folders, new CompactionSpec(asked, writing, goal, order, distinct, minAge));
    return PartialFailureException.throwIfAny(WriteResult.of(report));
  }
}
