package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.StoredBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.function.LongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Some rows of a block that still lies in its file. The others are dropped when it is loaded.
 *
 * @param live their positions in the block; never none
 */
public record LiveRows(Block<RowRef> block, RoaringBitmap live)
    implements Block<RowRef>, Projection.Projectable, Serializable {
  /** The same for a block that is read whole, and cannot change its columns before that. */
  private record Stored(StoredBatch<RowRef> block, RoaringBitmap live)
      implements StoredBatch<RowRef>, Serializable {
    @Override
    public int rows() {
      return live.getCardinality();
    }

    @Override
    public long bytes() {
      return shareOf(block, rows());
    }

    @Override
    public Batch<RowRef> read() {
      return block.read().select(live.toArray(), 0, rows());
    }
  }

  /** Of a block that starts at some position, as far as any are left. */
  public static Cursor<Block<RowRef>> of(Block<RowRef> block, RoaringBitmap all, int first) {
    RoaringBitmap own =
        RoaringBitmap.addOffset(all.selectRange(first, (long) first + block.rows()), -first);
    int rows = own.getCardinality();
    if (rows == 0 || rows == block.rows()) {
      return rows == 0 ? Cursor.empty() : Cursor.of(block);
    } else if (block instanceof Batch<RowRef> batch) {
      return Cursor.of(batch.select(own.toArray(), 0, rows));
    } else if (block instanceof Projection.Projectable) {
      return Cursor.of(new LiveRows(block, own));
    }
    return block instanceof StoredBatch<RowRef> stored && stored.kind() == null
        ? Cursor.of(new Stored(stored, own))
        : new LiveRows(block, own).load().map(batch -> batch);
  }

  private static long shareOf(Block<RowRef> block, int rows) {
    return Math.max(1, (long) ((double) block.bytes() * rows / block.rows()));
  }

  @Override
  public int rows() {
    return live.getCardinality();
  }

  @Override
  public long bytes() {
    return shareOf(block, rows());
  }

  @Override
  public Block<RowRef> slice(int from, int to) {
    if (from == to) {
      return block.slice(0, 0);
    }
    int first = live.select(from);
    return requireNonNull(of(block.slice(first, live.select(to - 1) + 1), live, first).next());
  }

  @Override
  public Block<RowRef> project(Projection projection) {
    return new LiveRows(((Projection.Projectable) block).project(projection), live);
  }

  @Override
  public Cursor<Block<RowRef>> inPieces() {
    return among(block.inPieces());
  }

  @Override
  public Cursor<Block<RowRef>> inPieces(LongConsumer admission) {
    return among(block.inPieces(admission));
  }

  @Override
  public long leastLoad() {
    return block.leastLoad();
  }

  @Override
  public boolean isStoredByColumn() {
    return block instanceof Projection.Projectable inner && inner.isStoredByColumn();
  }

  @Override
  public Cursor<Block<RowRef>> weighed() {
    return among(block.weighed());
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    return among(block.load()).flatMap(Block::load);
  }

  private Cursor<Block<RowRef>> among(Cursor<? extends Block<RowRef>> parts) {
    int[] end = {0};
    return parts.flatMap(
        part -> {
          end[0] += part.rows();
          return of(part, live, end[0] - part.rows());
        });
  }
}
