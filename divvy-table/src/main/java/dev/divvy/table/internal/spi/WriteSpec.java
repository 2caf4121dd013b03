package dev.divvy.table.internal.spi;

import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Overwrite;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about writing, as {@code TableWriter} describes it. A null follows the input.
 *
 * @param append null unless the rows are added to those that the output has
 * @param zone in which the days of derived keys begin
 * @param shares the weight of each subfolder, in their order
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
    Map<String, Double> shares,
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
        shares,
        flatten,
        emptyAsNull,
        dryRun,
        inPlace,
        commits,
        old);
  }

  public static WriteSpec inPlace(
      @Nullable Compression compression,
      ZoneId zone,
      FormatOptions formatOptions,
      boolean dryRun,
      CommitSpec commits) {
    return new WriteSpec(
        Overwrite.NEVER,
        null,
        compression,
        formatOptions,
        List.of(),
        zone,
        null,
        Map.of(),
        false,
        false,
        dryRun,
        true,
        commits,
        null);
  }

  /**
   * In place, with the codec that a table prefers and the keys that it now has, whose days are in
   * UTC.
   */
  public WriteSpec forTable(@Nullable Compression preferred, List<String> keys) {
    return new WriteSpec(
        overwrite,
        append,
        compression != null ? compression : preferred,
        formatOptions,
        keys,
        keys.isEmpty() ? zone : ZoneOffset.UTC,
        names,
        shares,
        flatten,
        emptyAsNull,
        dryRun,
        inPlace,
        commits,
        precedent);
  }
}
