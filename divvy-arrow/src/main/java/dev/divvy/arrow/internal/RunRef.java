package dev.divvy.arrow.internal;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.table.internal.format.parquet.ParquetMapping;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import java.io.Serializable;
import java.util.BitSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a run that still lie in their file. Slicing it and choosing columns read nothing.
 *
 * @param bytes what they decode to. For a slice it is an estimate.
 */
record RunRef(
    Source source, FileSchema schema, Run run, int from, int rows, long bytes, ParquetMapping view)
    implements Block<RowRef>, Projection.Projectable, Serializable {

  /** Up to this many bytes, one thread takes all of a run while others take the next. */
  private static final long MAX_PIECE = 16 << 20;

  @Override
  public Block<RowRef> slice(int first, int end) {
    long share = (long) ((double) bytes * (end - first) / Math.max(1, rows));
    return new RunRef(source, schema, run, from + first, end - first, Math.max(1, share), view);
  }

  @Override
  public Block<RowRef> project(Projection projection) {
    return new RunRef(source, schema, run, from, rows, bytes, view.project(projection));
  }

  @Override
  public boolean isStoredByColumn() {
    return true;
  }

  @Override
  public Cursor<? extends Block<RowRef>> inPieces() {
    return inPieces(bytes -> {});
  }

  /**
   * The offsets of a large batch that is not compressed show where to cut it, and any thread can
   * load a piece.
   */
  @Override
  public Cursor<? extends Block<RowRef>> inPieces(LongConsumer admission) {
    if (run.bytes() <= MAX_PIECE) {
      return Cursor.of(this);
    } else if (run.codec() != Compression.NONE) {
      return decoded(admission);
    }
    return read(
        Integer.MAX_VALUE,
        (file, reader, part, before) ->
            new Piece(
                new RunRef(
                    source,
                    schema,
                    run,
                    (int) part.from(),
                    part.rows(),
                    Math.max(1, part.bytes()),
                    view)));
  }

  /** Rows that are known to be few enough to be loaded whole. */
  private record Piece(RunRef ref) implements Block<RowRef>, Projection.Projectable, Serializable {
    @Override
    public int rows() {
      return ref.rows;
    }

    @Override
    public long bytes() {
      return ref.bytes;
    }

    @Override
    public Block<RowRef> slice(int first, int end) {
      return ref.slice(first, end);
    }

    @Override
    public Block<RowRef> project(Projection projection) {
      return ref.project(projection);
    }

    @Override
    public boolean isStoredByColumn() {
      return true;
    }

    @Override
    public Cursor<? extends Block<RowRef>> inPieces() {
      return Cursor.of(this);
    }

    @Override
    public Cursor<? extends Block<RowRef>> weighed() {
      return ref.decoded(bytes -> {});
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return ref.load();
    }
  }

  @Override
  public long bytesOfPieces() {
    return run.bytes() > MAX_PIECE && run.codec() != Compression.NONE ? bytes : 0;
  }

  @Override
  public Cursor<? extends Block<RowRef>> weighed() {
    return run.bytes() <= MAX_PIECE ? decoded(bytes -> {}) : Cursor.of(this);
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    return decoded(bytes -> {}).flatMap(Block::load);
  }

  /** Its rows decoded, but with long values still in their dictionaries. */
  private Cursor<RowBatch> decoded(LongConsumer admission) {
    Cursor<Block<RowRef>> parts =
        read(
            BatchReader.MAX_ROWS,
            (file, reader, part, before) -> {
              admission.accept(part.bytes() / part.rows());
              return view.apply(
                  reader.decode(part, field -> run.dictionaries().of(file, field)),
                  source.name(),
                  run.firstRow() + before + part.from(),
                  part.rows());
            });
    Cursor<Block<RowRef>> joined =
        run.batches() == 1
            ? parts
            : Morsel.gatherPieces(parts, BatchReader.MAX_ROWS, Morsel.MAX_BYTES)
                .flatMap(morsel -> Cursor.over(morsel.load()));
    return joined.flatMap(batch -> ((ColumnBatch) batch).inParts(2 * BatchReader.MAX_ROWS));
  }

  /** Makes a block of a part of a batch. */
  private interface PartReader {
    /** Takes the rows of the run before that batch. */
    Block<RowRef> read(Source.Opened file, BatchReader reader, BatchReader.Part part, int before);
  }

  /** Opens the file with the first pull. */
  private Cursor<Block<RowRef>> read(int mostRows, PartReader each) {
    Cursor<Block<RowRef>> blocks =
        Cursor.lazy(
            () -> {
              Source.Opened file = source.open();
              BitSet leaves = view.leavesRead();
              long[] next = {run.start()};
              int[] done = {0};
              return Cursor.range(run.batches())
                  .<Block<RowRef>>flatMap(
                      any -> {
                        int before = done[0];
                        if (before >= from + rows) {
                          return Cursor.empty();
                        }
                        IpcMessage message = IpcMessage.read(file.bytes(), next[0]);
                        if (!(message.header() instanceof IpcMessage.OfBatch batch)
                            || batch.rows() > run.rows() - before) {
                          throw source.input().changed();
                        }
                        next[0] = message.end();
                        done[0] += (int) batch.rows();
                        if (done[0] <= from) {
                          return Cursor.empty();
                        }
                        BatchReader reader =
                            new BatchReader(file, message, batch, schema.columns(), leaves);
                        return reader
                            .parts(
                                Math.max(0, from - before),
                                Math.min(batch.rows(), from + rows - before),
                                mostRows)
                            .map(part -> each.read(file, reader, part, before))
                            .onClose(reader::close);
                      })
                  .onClose(file::close);
            });
    Cursor<Block<RowRef>> blamed = () -> source.<@Nullable Block<RowRef>>blamed(blocks::next);
    return blamed.onClose(blocks::close);
  }
}
