package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the first pass of a sort finds in one partition.
 *
 * @param holdText those of the untyped terms that hold something other than numbers
 */
public record Survey(BlockSizes sizes, Set<String> holdText) implements Serializable {
  /** Reads no row, unless a term is untyped. */
  public static Action<RowRef, Survey> gauge(Ordering ordering) {
    List<KeyExpression> untyped =
        ordering.terms().stream().filter(Term::isUntyped).map(Term::key).toList();
    return (partition, blocks, task) -> {
      Set<String> holdText = ConcurrentHashMap.newKeySet();
      Cursor<Block<RowRef>> seen =
          untyped.isEmpty()
              ? blocks
              : task.mapAhead(blocks, block -> look(block, untyped, holdText));
      BlockSizes sizes = BlockSizes.<RowRef>gauge().run(partition, seen, task);
      return new Survey(sizes, new HashSet<>(holdText));
    };
  }

  private static Block<RowRef> look(
      Block<RowRef> block, List<KeyExpression> untyped, Set<String> holdText) {
    List<KeyExpression> open =
        untyped.stream().filter(key -> !holdText.contains(key.column().name())).toList();
    new KeyProjection(open)
        .decode(block)
        .drain(
            keys -> {
              for (int key = 0; key < open.size(); key++) {
                if (!SortKey.areNumbers(keys.columns(key, key + 1))) {
                  holdText.add(open.get(key).column().name());
                }
              }
            });
    return block;
  }

  /** The same order, in which each untyped term that holds only numbers goes by those. */
  static Ordering settle(Ordering ordering, List<Survey> surveys) {
    Set<String> holdText = new HashSet<>();
    surveys.forEach(survey -> holdText.addAll(survey.holdText));
    return ordering.with(
        ordering.terms().stream()
            .map(
                term ->
                    term.isUntyped() && !holdText.contains(term.key().column().name())
                        ? term.asNumbers()
                        : term)
            .toList());
  }

  public static Sizes<RowRef> sizesOf(Measurement<RowRef, Survey> measured, Job job) {
    return new Sizes<>(
        new Measurement<>(
            measured.held(), measured.readings().stream().map(Survey::sizes).toList()),
        job);
  }
}
