package dev.divvy.internal.spill;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.SerializedBlock;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list in which a spilled batch is four numbers, and no object. A large sort holds a
 * million of them, which the collector would otherwise have to trace again and again.
 *
 * @param <T> the rows
 */
public final class BlockList<T extends @Nullable Object> extends AbstractList<Block<T>> {
  private static final int ENTRY = 8 + 4 + 4 + 4;

  private final Batch.Kind<T> kind;
  private final SpillFile file;
  private final ByteBuffer entries;

  /** The blocks that are not of that kind in that file, by their position. */
  private final Map<Integer, Block<T>> others = new HashMap<>();

  private BlockList(List<Block<T>> blocks, Batch.Kind<T> kind, SpillFile file) {
    this.kind = kind;
    this.file = file;
    this.entries = ByteBuffer.allocate(ENTRY * blocks.size());
    for (int i = 0; i < blocks.size(); i++) {
      if (blocks.get(i) instanceof SerializedBlock<T> block
          && block.content() instanceof SpilledBytes bytes
          && bytes.file() == file
          && block.kind().equals(kind)
          && block.bytes() <= Integer.MAX_VALUE) {
        entries
            .position(i * ENTRY)
            .putLong(bytes.offset())
            .putInt(bytes.length())
            .putInt(block.rows())
            .putInt((int) block.bytes());
      } else {
        others.put(i, blocks.get(i));
      }
    }
  }

  /** The same blocks. Those that are spilled mostly come last. */
  public static <T extends @Nullable Object> List<Block<T>> compact(List<Block<T>> blocks) {
    return !blocks.isEmpty()
            && blocks.get(blocks.size() - 1) instanceof SerializedBlock<T> last
            && last.content() instanceof SpilledBytes bytes
        ? new BlockList<>(blocks, last.kind(), bytes.file())
        : blocks;
  }

  @Override
  public Block<T> get(int index) {
    Block<T> other = others.get(index);
    int at = index * ENTRY;
    return other != null
        ? other
        : new SerializedBlock<>(
            kind,
            new SpilledBytes(file, entries.getLong(at), entries.getInt(at + 8)),
            entries.getInt(at + 12),
            entries.getInt(at + 16));
  }

  @Override
  public int size() {
    return entries.capacity() / ENTRY;
  }
}
