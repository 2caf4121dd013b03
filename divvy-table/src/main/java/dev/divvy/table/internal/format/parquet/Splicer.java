package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.IdleThreads;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the row groups of one file. A large row group is copied, and so is a small one that has no
 * neighbour to be joined with. All else is joined into large ones.
 */
final class Splicer {
  private static final long MAX_BYTES_AHEAD = 24 << 20;
  private static final long SMALL_BATCH = 32 << 10;

  /** What a chunk takes in memory apart from its values. */
  private static final long BYTES_PER_CHUNK = 256;

  /** A row group that cannot be copied is cut if a chunk of it has more than this. */
  static final long MAX_CHUNK = 32 << 20;

  /**
   * A block that is ready to go in.
   *
   * @param rows if it lies in a Parquet file
   * @param copier if it is large and can be copied
   */
  record Piece(Block<RowRef> block, @Nullable RowGroupRows rows, @Nullable RowGroupCopier copier) {}

  /** Rows that are in memory. */
  private record BatchRows(List<Vector> leaves) implements RowGroupBuilder.Rows {
    @Override
    public void transfer(int leaf, ChunkReader.Receiver receiver) {
      receiver.accept(leaves.get(leaf), null);
    }

    @Override
    public boolean raisesDictionaryLimit() {
      return leaves.stream().anyMatch(DictionaryLimit::isRaisedBy);
    }
  }

  private final Cursor<Piece> pieces;
  private final FileWriter out;
  private final Task task;
  private final Deque<Piece> ahead = new ArrayDeque<>();
  private final boolean isSizeAsked;
  private final RowGroupBuilder builder;

  /** Whether the rest has been found to be small, so that it need not be counted again. */
  private boolean takesRest;

  Splicer(Cursor<Piece> pieces, FileWriter out, Task task) {
    this.pieces = pieces;
    this.out = out;
    this.task = task;
    this.isSizeAsked = out.format.options().rowGroups().size() != null;
    this.builder = new RowGroupBuilder(out, task);
  }

  /** Any thread may do this. */
  static Piece prepare(Block<RowRef> block, OutputFormat format, Task task) {
    if (!(block instanceof RowGroupRef ref)) {
      return new Piece(block, null, null);
    }
    RowGroupReader reader = new RowGroupReader(ref, PageDecoder.LARGE_PAGE, task::admit);
    RowGroupRows rows = new RowGroupRows(reader, 0, ref.rows());
    if (isDecodedAhead(ref, task) && format.options().rowGroups().size() == null) {
      rows.decodeAhead(format.codec());
    }
    return new Piece(block, rows, ref.isLarge() ? RowGroupCopier.of(reader, format, task) : null);
  }

  /** The memory that a block may hold once it has been prepared. */
  static long preparedBytes(Block<RowRef> block, Task task) {
    return block instanceof RowGroupRef ref && isDecodedAhead(ref, task)
        ? ref.decodedBytes()
        : block.bytes();
  }

  /** One thread at a time writes a chunk. Where many wait for it, they decode its input first. */
  private static boolean isDecodedAhead(RowGroupRef ref, Task task) {
    IdleThreads idle = task.idleThreads();
    return !ref.isInLargeGroup()
        && !ref.group().sharesPrefixes()
        && idle.count() > 1
        && ref.decodedBytes() <= idle.bytes() / 2;
  }

  void run() {
    try (pieces;
        builder) {
      while (hasNext()) {
        Piece piece = ahead.remove();
        RowGroupCopier copier = piece.copier();
        if (copier == null && piece.rows() != null && builder.rows() == 0 && isAtEndOfRun()) {
          copier = RowGroupCopier.of(piece.rows().reader, out.format, task);
        }
        // A copy would cut the open row group short of the size that was asked for.
        if (copier != null && !(isSizeAsked && builder.rows() > 0)) {
          endRowGroup();
          builder.copy(copier);
        } else if (piece.rows() != null) {
          join(piece.rows());
        } else {
          Cursor.over(withSmallNeighbours(piece.block()).load())
              .<Batch<RowRef>>flatMap(Batch::load)
              .drain(batch -> join((ColumnBatch) batch));
        }
        endRowGroupIfFull();
      }
      builder.flush();
    }
  }

  private boolean hasNext() {
    Piece piece = ahead.isEmpty() ? pieces.next() : null;
    return piece != null ? ahead.add(piece) : !ahead.isEmpty();
  }

  /** Whether nothing comes next that could be joined. */
  private boolean isAtEndOfRun() {
    return !hasNext() || ahead.element().copier() != null;
  }

  /** Copying small batches together is cheaper than taking each through every writer. */
  private Morsel<RowRef> withSmallNeighbours(Block<RowRef> first) {
    List<Block<RowRef>> blocks = new ArrayList<>(List.of(first));
    for (long bytes = first.bytes();
        first.bytes() < SMALL_BATCH
            && bytes < Morsel.MAX_BYTES / 4
            && hasNext()
            && ahead.element().rows() == null
            && ahead.element().block().bytes() < SMALL_BATCH; ) {
      bytes += ahead.element().block().bytes();
      blocks.add(ahead.remove().block());
    }
    return new Morsel<>(0, blocks);
  }

  private void join(ColumnBatch batch) {
    for (int done = 0, rows; done < batch.rows(); done += rows) {
      rows = takeRoom(batch.rows() - done, (double) batch.bytes() / batch.rows());
      add(rows == batch.rows() ? batch : (ColumnBatch) batch.slice(done, done + rows));
    }
  }

  /**
   * How many of some rows go in next. Only a size that was asked for ends a row group inside a
   * block.
   */
  private int takeRoom(int rows, double bytesPerRow) {
    if (isSizeAsked && builder.isFull()) {
      endRowGroup();
    }
    return (int) Math.min(rows, builder.room(bytesPerRow));
  }

  private void add(ColumnBatch batch) {
    builder.add(new BatchRows(batch.leaves()), batch.rows(), batch.bytes(), batch.bytes());
  }

  /** What is large ends its row group, and so is written one column after another. */
  private void join(RowGroupRows all) {
    RowGroupReader reader = all.reader;
    RowGroupRef ref = reader.ref;
    if (isSizeAsked) {
      ref.load(task::admit).drain(batch -> join((ColumnBatch) batch));
    } else if (reader.largestChunk() > MAX_CHUNK && ref.isInLargeGroup()) {
      joinInRounds(reader);
    } else if (!ref.isLarge()) {
      builder.add(
          all,
          ref.rows(),
          ref.bytes(),
          Math.max(ref.bytes(), ref.decodedBytes())
              + BYTES_PER_CHUNK * reader.input.meta.chunks.size());
    } else {
      // A chunk counts as no more than a round, so that threads can each take one however large.
      long held =
          Math.min(ref.bytes(), RowGroupBuilder.ROUND_BYTES * reader.input.meta.chunks.size());
      builder.add(all, ref.rows(), 0, held);
      endRowGroup();
    }
  }

  /** Only the pages can tell where the bytes of a large chunk lie among its rows. */
  private void joinInRounds(RowGroupReader reader) {
    RowGroupRef ref = reader.ref;
    try (reader) {
      for (int done = 0, rows; done < ref.rows(); done += rows) {
        if (builder.isFull() && (builder.isOverfull() || ref.rows() - done > builder.rows() / 2)) {
          endRowGroup();
        }
        rows = reader.rowsWithin(done, Integer.MAX_VALUE, 2 * RowGroupBuilder.ROUND_BYTES);
        RowGroupRows round = new RowGroupRows(reader, done, rows);
        long decoded = round.decode();
        task.admit(decoded);
        builder.add(round, rows, ref.group().share(ref.group().bytes(), rows), decoded);
      }
    }
  }

  /** A full row group still takes the rest, if that would be less than half of one. */
  private void endRowGroupIfFull() {
    if (!builder.isFull() || (takesRest && !builder.isOverfull())) {
      return;
    }
    long rows = 0;
    long bytes = 0;
    Deque<Piece> seen = new ArrayDeque<>();
    takesRest = false;
    while (rows < builder.rows() / 2
        && bytes < Math.min(MAX_BYTES_AHEAD, builder.inputBytes())
        && !builder.isOverfull()) {
      if (isAtEndOfRun()) {
        takesRest = true;
        break;
      }
      seen.push(ahead.remove());
      rows += seen.element().block().rows();
      bytes += seen.element().block().bytes();
    }
    seen.forEach(ahead::push);
    if (!takesRest) {
      endRowGroup();
    }
  }

  private void endRowGroup() {
    builder.endRowGroup();
    takesRest = false;
  }
}
