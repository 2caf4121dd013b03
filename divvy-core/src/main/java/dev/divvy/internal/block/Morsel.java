package dev.divvy.internal.block;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring blocks that are worth handing to a thread together, and still small enough to load.
 *
 * @param firstRow how many rows of the partition come before these
 * @param <T> the rows
 */
public record Morsel<T extends @Nullable Object>(long firstRow, List<Block<T>> blocks)
    implements Sized {
  /** The most bytes that a chunk gathers. It is fixed, so that no output depends on the memory. */
  public static final int MAX_BYTES = 2 << 20;

  /** Gathers blocks until a chunk has {@code enoughRows} or {@code enoughBytes}. */
  public static <T extends @Nullable Object> Cursor<Morsel<T>> gather(
      Cursor<Block<T>> blocks, long enoughRows, long enoughBytes) {
    return gatherPieces(blocks.flatMap(Block::inPieces), enoughRows, enoughBytes);
  }

  /** The same for blocks that are {@linkplain Block#inPieces in pieces} already. */
  public static <T extends @Nullable Object> Cursor<Morsel<T>> gatherPieces(
      Cursor<Block<T>> small, long enoughRows, long enoughBytes) {
    return new Cursor<Morsel<T>>() {
      private long rowsBefore;

      @Override
      public @Nullable Morsel<T> next() {
        List<Block<T>> gathered = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        while (rows < enoughRows && bytes < enoughBytes) {
          Block<T> block = small.next();
          if (block == null) {
            break;
          }
          gathered.add(block);
          rows += block.rows();
          bytes += block.bytes();
        }
        rowsBefore += rows;
        return gathered.isEmpty() ? null : new Morsel<>(rowsBefore - rows, gathered);
      }

      @Override
      public void close() {
        small.close();
      }
    };
  }

  @Override
  public long bytes() {
    long bytes = 0;
    for (Block<T> block : blocks) {
      bytes += block.bytes();
    }
    return bytes;
  }

  /** The same rows, in blocks that have been {@linkplain Block#weighed weighed}. */
  public Morsel<T> weighed() {
    return new Morsel<>(firstRow, Cursor.over(blocks).<Block<T>>flatMap(Block::weighed).toList());
  }

  /** Whether it has far more bytes than an estimate said. */
  public boolean outgrows(long estimate) {
    return bytes() > 2 * estimate + 2L * MAX_BYTES;
  }

  /** Loads the blocks, and joins neighbours of one kind. */
  public List<Batch<T>> load() {
    return join(Cursor.<Block<T>>over(blocks).<Batch<T>>flatMap(Block::load).toList());
  }

  /** Joins neighbours of one kind. */
  public static <T extends @Nullable Object> List<Batch<T>> join(List<Batch<T>> batches) {
    List<Batch<T>> joined = new ArrayList<>();
    for (int from = 0, to = 1; from < batches.size(); from = to++) {
      Batch<T> first = batches.get(from);
      while (to < batches.size() && batches.get(to).kind().equals(first.kind())) {
        to++;
      }
      joined.add(to - from == 1 ? first : first.kind().concat(batches.subList(from, to)));
    }
    return joined;
  }
}
