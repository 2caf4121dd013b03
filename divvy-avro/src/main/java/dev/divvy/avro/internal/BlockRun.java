package dev.divvy.avro.internal;

import dev.divvy.avro.internal.AvroFile.Frame;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.schema.FileMapping;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows of some neighbouring blocks that still lie in their file. Slicing it reads nothing.
 *
 * @param mapping null for the file's own fields
 * @param projection applies after the mapping; null for all columns
 */
record BlockRun(
    AvroFile file,
    Extent extent,
    int from,
    int rows,
    @Nullable FileMapping mapping,
    @Nullable Projection projection)
    implements Block<RowRef>, Projection.Projectable, Serializable {
  /** A run ends at so many bytes or, if it is not tiny, so many blocks, which may inflate a lot. */
  private static final int ENOUGH_BYTES = 1 << 20;

  private static final int ENOUGH_BLOCKS = 16;
  private static final int TINY = 64 << 10;

  /** Up to this many decoded bytes, one thread takes all of it while others take the next. */
  private static final long MAX_PIECE = 16 << 20;

  /**
   * Where the blocks lie.
   *
   * @param firstRow how many rows of the file come before them
   */
  record Extent(long start, int length, int blocks, long firstRow, int rows)
      implements Serializable {}

  /** The same rows, weighed as they will be in memory. */
  private record Piece(BlockRun run, long bytes)
      implements Block<RowRef>, Projection.Projectable, Serializable {
    @Override
    public int rows() {
      return run.rows;
    }

    @Override
    public Block<RowRef> slice(int first, int end) {
      return run.slice(first, end);
    }

    @Override
    public Block<RowRef> project(Projection columns) {
      return run.project(columns);
    }

    @Override
    public Cursor<Block<RowRef>> inPieces() {
      return Cursor.of(this);
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return run.load();
    }
  }

  /** All rows of a file. */
  static Cursor<BlockRun> allOf(AvroFile file, @Nullable FileMapping mapping) {
    Cursor<Frame> frames = file.frames();
    long[] firstRow = {0};
    Cursor<BlockRun> runs =
        () -> {
          Frame first = frames.next();
          if (first == null) {
            return null;
          }
          Extent extent = gather(first, frames, firstRow[0]);
          firstRow[0] += extent.rows();
          return new BlockRun(file, extent, 0, extent.rows(), mapping, null);
        };
    return runs.onClose(frames::close).filter(BlockRun::hasRows);
  }

  private static Extent gather(Frame first, Cursor<Frame> rest, long firstRow) {
    int blocks = 0;
    int rows = 0;
    int length = 0;
    for (Frame frame = first; frame != null; ) {
      blocks++;
      rows += frame.rows();
      length = (int) (frame.end() - first.start());
      boolean isFull =
          length >= (blocks < ENOUGH_BLOCKS ? ENOUGH_BYTES : TINY) || rows > Integer.MAX_VALUE / 2;
      frame = isFull ? null : rest.next();
    }
    return new Extent(first.start(), length, blocks, firstRow, rows);
  }

  /** Blocks that claim to have no rows are read now, to be sure of that, since nobody else will. */
  private boolean hasRows() {
    if (rows == 0) {
      parts().drain(BlockPart::checked);
    }
    return rows > 0;
  }

  @Override
  public long bytes() {
    return Math.max(1, share(extent.length()));
  }

  private long share(long ofAll) {
    return (long) ((double) ofAll * rows / extent.rows());
  }

  @Override
  public Block<RowRef> slice(int first, int end) {
    return new BlockRun(file, extent, from + first, end - first, mapping, projection);
  }

  @Override
  public Block<RowRef> project(Projection columns) {
    List<Column> own =
        projection != null ? projection.columns() : fields().stream().map(Field::column).toList();
    boolean keepsAll =
        columns.keepsAll(own.size())
            && ColumnNames.of(columns.columns()).equals(ColumnNames.of(own));
    return keepsAll
        ? this
        : new BlockRun(file, extent, from, rows, mapping, columns.after(projection));
  }

  private List<Field> fields() {
    return mapping == null ? file.header.schema().fields() : mapping.fields();
  }

  @Override
  public Cursor<? extends Block<RowRef>> inPieces() {
    long decoded =
        share(file.plainBytes(extent.blocks(), extent.length()))
            + 4L * rows * file.header.schema().shape().leaves;
    return decoded <= MAX_PIECE ? Cursor.of(new Piece(this, Math.max(1, decoded))) : load();
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    long[] next = {extent.firstRow() + from};
    return decode()
        .map(
            own -> {
              ColumnBatch mapped =
                  mapping == null ? own : mapping.apply(own, file.input.name(), next[0]);
              next[0] += own.rows();
              return projection == null ? mapped : mapped.decode(projection);
            });
  }

  /** Whether its bytes are its rows under another schema too. */
  boolean isEncodedAs(AvroSchema schema) {
    return projection == null
        && (mapping == null || mapping.isIdentity())
        && schema.isLike(file.header.schema());
  }

  /** Its rows with the file's own fields. */
  Cursor<ColumnBatch> decode() {
    RowDecoder decoder = new RowDecoder(file, rows);
    Cursor<ColumnBatch> full =
        Cursor.lazy(this::parts)
            .flatMap(
                part -> {
                  Input in = part.fromFirstRow();
                  int[] left = {part.rows};
                  return () -> {
                    left[0] -= decoder.add(in, left[0]);
                    if (left[0] == 0) {
                      part.requireEnd(in);
                    }
                    return decoder.isFull() ? decoder.build() : null;
                  };
                });
    Cursor<ColumnBatch> last = () -> decoder.isEmpty() ? null : decoder.build();
    return Cursor.over(List.of(full, last)).flatMap(batches -> batches);
  }

  /** Reads the blocks that have some of the rows. */
  Cursor<BlockPart> parts() {
    byte[] bytes = file.read(extent.start(), extent.length());
    List<Frame> frames = file.framesIn(bytes);
    if (frames.stream().mapToLong(Frame::rows).sum() != extent.rows()) {
      throw file.input.changed();
    }
    BlockPart.Scratch scratch = new BlockPart.Scratch();
    List<BlockPart> parts = new ArrayList<>();
    int first = 0;
    for (Frame frame : frames) {
      int skipped = Math.max(0, from - first);
      int taken = Math.min(frame.rows(), from + rows - first) - skipped;
      if (taken > 0 || frame.rows() == 0) {
        parts.add(
            new BlockPart(
                file, bytes, frame, taken > 0 ? skipped : 0, Math.max(0, taken), scratch));
      }
      first += frame.rows();
    }
    return Cursor.over(parts);
  }
}
