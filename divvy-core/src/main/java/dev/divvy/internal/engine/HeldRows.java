package dev.divvy.internal.engine;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Partitions whose blocks are in a buffer. One task fills each; after that, anyone may seek in it.
 */
final class HeldRows<T extends @Nullable Object> implements PartitionReader<T> {
  private final class Partition {
    final List<Block<T>> blocks = new ArrayList<>(1);

    /** The rows before each block, and then all. */
    long[] starts = new long[2];
  }

  private final List<Partition> partitions = new ArrayList<>();

  HeldRows(int count) {
    for (int i = 0; i < count; i++) {
      partitions.add(new Partition());
    }
  }

  void add(int partition, Block<T> block) {
    Partition held = partitions.get(partition);
    if (block.rows() > 0) {
      held.blocks.add(block);
      int count = held.blocks.size();
      held.starts =
          count < held.starts.length ? held.starts : Arrays.copyOf(held.starts, 2 * count);
      held.starts[count] = held.starts[count - 1] + block.rows();
    }
  }

  @Override
  public Cursor<Block<T>> open(int partition, Task task) {
    return Cursor.over(partitions.get(partition).blocks);
  }

  @Override
  public Cursor<Block<T>> open(Slice slice, Task task) {
    Partition held = partitions.get(slice.partition());
    int found = Arrays.binarySearch(held.starts, 0, held.blocks.size() + 1, slice.from());
    int first = found >= 0 ? found : ~found - 1;
    return PartitionReader.between(
        Cursor.over(held.blocks.subList(first, held.blocks.size())),
        slice.from() - held.starts[first],
        slice.to() - held.starts[first]);
  }
}
