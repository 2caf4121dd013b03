package dev.divvy.internal.advice;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a stage's plan says about it, as far as advice depends on that.
 *
 * @param countedBy the operation that was asked for this many partitions; null if the source has
 *     them
 * @param functions the user's functions that run in the stage, first to last
 * @param resizer the last of them that can change the number of rows
 * @param merged how many functions run before a {@code merger} joins their partitions
 * @param merger what joins partitions without measuring them
 * @param next the operation that takes the rows
 */
public record StageSummary(
    @Nullable CallSite countedBy,
    List<CallSite> functions,
    @Nullable CallSite resizer,
    int merged,
    @Nullable CallSite merger,
    CallSite next,
    Exit exit,
    int nextPartitions) {

  /** Where a stage's rows go. */
  public enum Exit {
    /** To the action. */
    RESULT,
    /** Into a shuffle that deals them in turn. */
    ROUND_ROBIN,
    /** Into a shuffle by key. */
    BY_KEY,
    /** The same, after the values of each key have been combined. */
    COMBINED,
    /**
     * To work that Divvy planned itself, such as measuring, and whose sizes are not the user's
     * concern.
     */
    INTERNAL
  }
}
