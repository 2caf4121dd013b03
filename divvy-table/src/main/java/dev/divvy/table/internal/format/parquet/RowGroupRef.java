package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * Rows of a row group that still lie in their file. Slicing it and choosing columns read nothing.
 */
record RowGroupRef(
    ParquetFile file, ParquetFile.Group group, int from, int rows, ParquetMapping view)
    implements Block<RowRef>, Projection.Projectable, Serializable {
  private static final int MAX_BATCH_ROWS = 1 << 14;

  /** Up to this many decoded bytes, one thread takes all of it while others take the next. */
  private static final long MAX_PIECE = 16 << 20;

  /**
   * A batch keeps no page as it is, so larger pages are streamed where the codec is quick at that.
   * They would otherwise live long enough to fill the old generation.
   */
  private static final int MAX_WHOLE_PAGE = 4 << 20;

  /** The same rows, weighed as they will be in memory. A few bytes on disk can be many there. */
  private record Piece(RowGroupRef ref)
      implements Block<RowRef>, Projection.Projectable, Serializable {
    @Override
    public Block<RowRef> project(Projection projection) {
      return ref.project(projection);
    }

    @Override
    public boolean isStoredByColumn() {
      return true;
    }

    @Override
    public int rows() {
      return ref.rows;
    }

    @Override
    public long bytes() {
      return ref.decodedBytes();
    }

    @Override
    public Cursor<? extends Block<RowRef>> weighed() {
      return ref.parts(bytes -> {});
    }

    @Override
    public Block<RowRef> slice(int first, int end) {
      return ref.slice(first, end);
    }

    @Override
    public Cursor<Block<RowRef>> inPieces() {
      return Cursor.of(this);
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return ref.load();
    }
  }

  @Override
  public long bytes() {
    return Math.max(1, group.share(group.bytes(), rows));
  }

  /** An estimate, which counts the columns that the view leaves out. */
  long decodedBytes() {
    return Math.max(1, group.share(group.decompressedBytes() + 4 * group.entries(), rows));
  }

  @Override
  public long leastLoad() {
    return decodedBytes() / Math.max(1, rows);
  }

  boolean isWhole() {
    return rows == group.rows();
  }

  boolean isInLargeGroup() {
    return group.isLarge(group.rows());
  }

  boolean isLarge() {
    return group.isLarge(rows);
  }

  @Override
  public Block<RowRef> slice(int first, int end) {
    return new RowGroupRef(file, group, from + first, end - first, view);
  }

  @Override
  public Block<RowRef> project(Projection projection) {
    return new RowGroupRef(file, group, from, rows, view.project(projection));
  }

  @Override
  public boolean isStoredByColumn() {
    return true;
  }

  @Override
  public Offsets offsets() {
    return new PageOffsets(this, false);
  }

  @Override
  public Optional<Offsets> closerOffsets() {
    PageOffsets offsets = new PageOffsets(this, true);
    return offsets.hasDecoded() ? Optional.of(offsets) : Optional.empty();
  }

  /** Some entries of a leaf that the file does not hold. */
  Vector generate(int leaf, int first, int count) {
    return view.generate(leaf, group.firstRow() + from + first, count);
  }

  @Override
  public Cursor<? extends Block<RowRef>> inPieces() {
    return inPieces(bytes -> {});
  }

  @Override
  public Cursor<? extends Block<RowRef>> inPieces(LongConsumer admission) {
    return decodedBytes() <= MAX_PIECE && !group.sharesPrefixes()
        ? Cursor.of(new Piece(this))
        : parts(admission);
  }

  @Override
  public long bytesOfPieces() {
    return decodedBytes() <= MAX_PIECE || group.sharesPrefixes() ? 0 : decodedBytes();
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    return load(bytes -> {});
  }

  Cursor<Batch<RowRef>> load(LongConsumer admission) {
    return parts(admission).flatMap(Block::load);
  }

  /** Its rows decoded, but with long values still in their dictionaries. */
  private Cursor<RowBatch> parts(LongConsumer admission) {
    RowGroupReader reader = new RowGroupReader(this, MAX_WHOLE_PAGE, admission);
    int[] done = {0};
    Cursor<ColumnBatch> read =
        () -> {
          int first = done[0];
          done[0] += first == rows ? 0 : reader.rowsWithin(first, MAX_BATCH_ROWS, Morsel.MAX_BYTES);
          return first == rows ? null : read(reader, first, done[0] - first);
        };
    return read.<RowBatch>flatMap(batch -> batch.inParts(MAX_BATCH_ROWS)).onClose(reader::close);
  }

  /** How many of its rows decode to so many bytes, on average. */
  int rowsIn(long bytes) {
    return (int) Math.max(1, Math.min(rows, (double) rows * bytes / decodedBytes()));
  }

  private ColumnBatch read(RowGroupReader reader, int done, int count) {
    List<Vector> vectors = new ArrayList<>();
    for (int leaf = 0; leaf < view.sources().size(); leaf++) {
      List<Vector> parts = new ArrayList<>();
      reader.transfer(
          leaf,
          done,
          count,
          (entries, whole) ->
              parts.add(entries.standsForLongValues() ? entries : entries.compact()));
      Vector all = Vector.concat(view.schema().leaves.get(leaf).shape(), parts);
      vectors.add(reader.rereadsPages() || !isWhole() ? all.trimmed() : all);
    }
    return ColumnBatch.ofLeaves(view.schema().batchFields(), vectors, count);
  }
}
