package dev.divvy.table;

import dev.divvy.error.Message;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.inspect.Inspector;
import dev.divvy.table.internal.write.WriteReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a write chose, and what it made.
 *
 * @param strategy of several folders, the costliest that any needed
 * @param input the files that the rows came from, and all that was found on the way
 * @param dropped the rows that {@link Table#distinct} or a sample left out, by the reason in words
 * @param replacedRows the rows of the old files that an overwrite deleted. It is 0 in place, where
 *     the rows stay, and empty if an old file was too damaged to count.
 * @param loadedBefore in an append, how many of the input's files the dataset had already
 * @param untouched in place, the files that were left as they are; in an append, those that wait
 *     for the next
 * @param lookups for Parquet, of each column that the new files are sorted or clustered by
 * @param plan how the rows were to be partitioned, ordered and sized, in words
 */
public record WriteResult(
    Strategy strategy,
    String reason,
    Inspection input,
    FileSet output,
    long shuffledRows,
    Map<String, Long> dropped,
    OptionalLong replacedRows,
    long loadedBefore,
    List<Untouched> untouched,
    List<Lookup> lookups,
    String plan) {
  /**
   * A file that was left as it is, and why.
   *
   * @param text the reason, with the options that it names as data
   */
  public record Untouched(String path, Message text) {
    public Untouched(String path, String reason) {
      this(path, Message.of(reason));
    }

    /** The reason, with options as Java spells them. */
    public String reason() {
      return text.toString();
    }
  }

  /** All that were {@link #dropped}. */
  public long droppedRows() {
    return dropped.values().stream().mapToLong(Long::longValue).sum();
  }

  static WriteResult of(WriteReport report) {
    return new WriteResult(
        report.choice().strategy(),
        report.choice().reason(),
        Inspection.of(
            new Inspector.Result(
                report.input(), List.of(), Optional.empty(), List.of(), report.failures())),
        FileSet.of(report.format(), report.output()),
        report.shuffledRows(),
        report.dropped(),
        report.replacedRows(),
        report.loadedBefore(),
        report.untouched().entrySet().stream()
            .map(file -> new Untouched(file.getKey(), file.getValue()))
            .toList(),
        report.lookups(),
        report.plan());
  }
}
