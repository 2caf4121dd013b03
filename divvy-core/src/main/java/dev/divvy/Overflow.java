package dev.divvy;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.internal.step.Scope;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values of a join's hot keys outside its table, and on disk once memory is short. So a
 * key may have any number of values.
 */
final class Overflow {
  /** Stands in a key's list for some of its values. */
  record Chunk(int index) {}

  private final Scope scope;
  private final List<List<Block<@Nullable Object>>> chunks = new ArrayList<>();
  private @Nullable SpillableBuffer buffer;

  Overflow(Scope scope) {
    this.scope = scope;
  }

  Chunk keep(List<@Nullable Object> values) {
    if (buffer == null) {
      buffer = scope.own(scope.task().openBuffer());
    }
    chunks.add(ObjectBatch.<@Nullable Object>pack(values.iterator()).map(buffer::keep).toList());
    return new Chunk(chunks.size() - 1);
  }

  Iterator<@Nullable Object> read(Chunk chunk) {
    return new RowIterator<>(Cursor.<Block<@Nullable Object>>over(chunks.get(chunk.index())));
  }
}
