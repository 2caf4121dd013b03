package dev.divvy.table.internal.spi;

import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Overwrite;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about writing, as {@code TableWriter} describes it. A null follows the input.
 *
 * @param append null unless the rows are added to those that the output has
 * @param zone in which the days of derived keys begin
 * @param inPlace whether the new files take the place of those that are read. Keys then stay in the
 *     files.
 * @param precedent null unless the new files have to be like some that the output keeps
 */
public record WriteSpec(
    Overwrite overwrite,
    @Nullable AppendSpec append,
    @Nullable Compression compression,
    FormatOptions formatOptions,
    List<String> partitionBy,
    ZoneId zone,
    @Nullable NamePattern names,
    SplitSpec split,
    boolean flatten,
    boolean emptyAsNull,
    boolean dryRun,
    boolean inPlace,
    CommitSpec commits,
    @Nullable Precedent precedent) {

  /** For a dataset that has files, and this codec unless the user has chosen one. */
  public WriteSpec following(Precedent old, Compression codec) {
    return new WriteSpec(
        overwrite,
        append,
        compression != null ? compression : codec,
        formatOptions,
        partitionBy,
        zone,
        names,
        split,
        flatten,
        emptyAsNull && !old.takesEmptyKeys(),
        dryRun,
        inPlace,
        commits,
        old);
  }

  /** For rows that go to no output, and of whose form the user has said nothing. */
  public static WriteSpec uncompressed() {
    return flat(
        Compression.NONE, ZoneOffset.UTC, FormatOptions.NONE, false, false, CommitSpec.SAFE);
  }

  public static WriteSpec inPlace(
      @Nullable Compression compression,
      ZoneId zone,
      FormatOptions formatOptions,
      boolean dryRun,
      CommitSpec commits) {
    return flat(compression, zone, formatOptions, dryRun, true, commits);
  }

  private static WriteSpec flat(
      @Nullable Compression compression,
      ZoneId zone,
      FormatOptions formatOptions,
      boolean dryRun,
      boolean inPlace,
      CommitSpec commits) {
    return new WriteSpec(
        Overwrite.NEVER,
        null,
        compression,
        formatOptions,
        List.of(),
        zone,
        null,
        SplitSpec.NONE,
        false,
        false,
        dryRun,
        inPlace,
        commits,
        null);
  }

  /** With the codec and the options that a dataset prefers, and with other keys. */
  public WriteSpec preferring(WriteDefaults dataset, List<String> keys, ZoneId zoneOfKeys) {
    return new WriteSpec(
        overwrite,
        append,
        compression != null ? compression : dataset.compression(),
        formatOptions.or(dataset.options()),
        keys,
        zoneOfKeys,
        names,
        split,
        flatten,
        emptyAsNull,
        dryRun,
        inPlace,
        commits,
        precedent);
  }

  /** The names of the subfolders of a split, in their order. */
  public Set<String> shares() {
    return split.weights().keySet();
  }

  /** As {@link Precedent#takesEmptyKeys}. */
  public boolean takesEmptyKeys() {
    return precedent != null && precedent.takesEmptyKeys();
  }
}
