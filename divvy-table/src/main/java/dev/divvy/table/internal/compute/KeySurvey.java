package dev.divvy.table.internal.compute;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks at the values of some keys of text while rows pass by. Once one task has found a key to be
 * plainly text, no task that shares this object decodes it again.
 */
public final class KeySurvey implements Serializable {
  private final Map<KeyExpression, TextType.Unknown> keys;
  private final Set<KeyExpression> settled = ConcurrentHashMap.newKeySet();

  /** Takes keys that have no transform, in an order that {@link #start} keeps. */
  public KeySurvey(Map<KeyExpression, TextType.Unknown> keys) {
    this.keys = new LinkedHashMap<>(keys);
  }

  /** An empty survey of each key. */
  public List<TextSurvey> start() {
    return keys.values().stream().map(TextSurvey::new).toList();
  }

  /** Whether no further row can make a difference. */
  private boolean isSettled() {
    return settled.size() == keys.size();
  }

  /** Passes blocks on, and adds their values to what {@link #start} has given. */
  public Cursor<Block<RowRef>> watch(
      Cursor<Block<RowRef>> blocks, List<TextSurvey> into, Task task) {
    if (isSettled()) {
      return blocks;
    }
    return task.mapAhead(blocks, block -> Map.entry(block, surveyOf(block)))
        .map(
            seen -> {
              merge(into, seen.getValue());
              Iterator<TextSurvey> surveys = into.iterator();
              keys.keySet().stream()
                  .filter(key -> surveys.next().isPlainlyText())
                  .forEach(settled::add);
              return seen.getKey();
            });
  }

  /** Reads a partition for nothing else, and only as far as need be. */
  public List<TextSurvey> run(int partition, Cursor<Block<RowRef>> blocks, Task task) {
    List<TextSurvey> surveys = start();
    try (Cursor<Block<RowRef>> watched = watch(blocks, surveys, task)) {
      while (!isSettled() && watched.next() != null) {
        task.checkCancelled();
      }
    }
    return surveys;
  }

  private List<TextSurvey> surveyOf(Block<RowRef> block) {
    List<TextSurvey> surveys = start();
    List<KeyExpression> all = List.copyOf(keys.keySet());
    List<KeyExpression> open = all.stream().filter(key -> !settled.contains(key)).toList();
    List<TextSurvey> ofOpen = open.stream().map(key -> surveys.get(all.indexOf(key))).toList();
    try (Cursor<ColumnBatch> batches = new KeyProjection(open).decode(block)) {
      for (ColumnBatch batch;
          !ofOpen.stream().allMatch(TextSurvey::isPlainlyText)
              && (batch = batches.next()) != null; ) {
        for (int key = 0; key < open.size(); key++) {
          ofOpen.get(key).add(batch.columns(key, key + 1));
        }
      }
    }
    return surveys;
  }

  /** Adds what later rows showed of each key, and returns the first list. */
  public static List<TextSurvey> merge(List<TextSurvey> into, List<TextSurvey> later) {
    for (int key = 0; key < into.size(); key++) {
      into.get(key).merge(later.get(key));
    }
    return into;
  }
}
