package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the first pass of a sort finds in one partition.
 *
 * @param words for each untyped term that holds something other than numbers, the first such value
 */
public record PartitionStats(BlockSizes sizes, Map<String, String> words) implements Serializable {
  /** Reads no row, unless a term is untyped. */
  public static Action<RowRef, PartitionStats> gauge(Ordering ordering) {
    List<KeyExpression> untyped =
        ordering.terms().stream().filter(Term::isUntyped).map(Term::key).toList();
    return (partition, blocks, task) -> {
      Map<String, String> words = new ConcurrentHashMap<>();
      Cursor<Block<RowRef>> seen =
          untyped.isEmpty()
              ? blocks
              : task.mapAhead(
                      blocks, block -> Map.entry(block, wordsIn(block, untyped, words.keySet())))
                  .map(
                      looked -> {
                        looked.getValue().forEach(words::putIfAbsent);
                        return looked.getKey();
                      });
      BlockSizes sizes = BlockSizes.<RowRef>gauge().run(partition, seen, task);
      return new PartitionStats(sizes, new HashMap<>(words));
    };
  }

  private static Map<String, String> wordsIn(
      Block<RowRef> block, List<KeyExpression> untyped, Set<String> settled) {
    List<KeyExpression> open =
        untyped.stream().filter(key -> !settled.contains(key.column().name())).toList();
    Map<String, String> words = new HashMap<>();
    new KeyProjection(open)
        .decode(block)
        .drain(
            keys -> {
              for (int key = 0; key < open.size(); key++) {
                String name = open.get(key).column().name();
                SortKey.firstWord(keys.columns(key, key + 1))
                    .ifPresent(word -> words.putIfAbsent(name, word));
              }
            });
    return words;
  }

  /** The same order, in which each untyped term that holds only numbers goes by those. */
  static Ordering settle(Ordering ordering, List<PartitionStats> surveys, Job job) {
    Map<String, String> words = new TreeMap<>();
    surveys.forEach(survey -> survey.words.forEach(words::putIfAbsent));
    words.forEach(
        (column, word) -> {
          if (ValueText.resemblesNumberOrNull(word)) {
            job.note(
                new Finding(
                    Finding.Kind.KEPT_AS_TEXT,
                    "'"
                        + column
                        + "' is sorted as text, since '"
                        + ValueText.shortened(word)
                        + "' is not a number"));
          }
        });
    return ordering.with(
        ordering.terms().stream()
            .map(
                term ->
                    term.isUntyped() && !words.containsKey(term.key().column().name())
                        ? term.asNumbers()
                        : term)
            .toList());
  }

  public static Sizes<RowRef> sizesOf(Measurement<RowRef, PartitionStats> measured, Job job) {
    return new Sizes<>(
        new Measurement<>(
            measured.held(), measured.readings().stream().map(PartitionStats::sizes).toList()),
        job);
  }
}
