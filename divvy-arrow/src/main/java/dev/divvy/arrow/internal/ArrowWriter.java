package dev.divvy.arrow.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.IdleThreads;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.format.parquet.ArrowNodes;
import dev.divvy.table.internal.format.parquet.ArrowOutput;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Writes Arrow files or streams, in record batches of a few megabytes that all cores encode. */
final class ArrowWriter implements FormatWriter.Copying {
  /** Where nulls or dictionaries stand for many bytes, a record batch gets fewer rows. */
  private static final long MAX_BATCH_BYTES = 4L * Morsel.MAX_BYTES;

  /** What a thread may encode ahead of the one that writes. */
  private static final long MAX_AHEAD_BYTES = 3 * MAX_BATCH_BYTES;

  private final ArrowOutput output;
  private final Projection columns;
  private final List<FieldLayout> layouts;
  private final Compression codec;
  private final boolean isStream;

  /** What a row takes even if it has only nulls. */
  private final long leastRowBytes;

  ArrowWriter(FileFormat.WriteRequest request, boolean isStream) {
    this.codec = request.compression();
    if (codec != Compression.NONE && codec != Compression.LZ4 && codec != Compression.ZSTD) {
      throw new BadInputException("Arrow has no " + codec + "; choose lz4, zstd or none");
    }
    this.output = new ArrowOutput(request);
    this.columns = Projection.all(request.columns().get());
    this.layouts =
        FieldLayout.of(
            output.schema(), output.fields(), LongStream.iterate(0, id -> id + 1).iterator());
    this.isStream = isStream;
    this.leastRowBytes = layouts.stream().mapToLong(FieldLayout::leastBytes).sum();
  }

  /** Rows that still lie in their file stay there until they are written. */
  @Override
  public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    Predicate<Block<RowRef>> stays =
        block -> block.kind() == null || ColumnBatch.hasFields(block, output.fields());
    return task.<Block<RowRef>, List<? extends Block<RowRef>>>mapAhead(
            blocks.flatMap(block -> stays.test(block) ? Cursor.of(block) : block.inPieces()),
            block ->
                stays.test(block) ? List.of(block) : RowBatch.load(block).map(this::cast).toList())
        .flatMap(Cursor::over);
  }

  @Override
  public RowBatch encode(RowBatch batch, Task task) {
    return ColumnBatch.hasFields(batch, output.fields()) ? batch : cast(batch);
  }

  private ColumnBatch cast(RowBatch batch) {
    return Cast.to(output.fields(), batch, columns, () -> {});
  }

  /**
   * Idle threads write a file's batches in order, while the task reads on. A stream is written by
   * the task, since its reader may keep a thread waiting.
   */
  @Override
  public void write(Cursor<Block<RowRef>> blocks, Sink sink, Task task) {
    try (Cursor<Supplier<OutgoingBatch>> batches =
            task.mapMorsels(blocks, Morsel.MAX_BYTES, this::batchesOf);
        Backlog backlog = new Backlog(isStream ? IdleThreads.NONE : task.idleThreads())) {
      // Nothing is written before the first rows have proved good.
      Supplier<OutgoingBatch> next = batches.next();
      IpcOutput out = new IpcOutput(output, layouts, codec, isStream, sink);
      CompletableFuture<?> written = CompletableFuture.completedFuture(out);
      for (; next != null; next = batches.next()) {
        OutgoingBatch batch = next.get();
        long bytes = batch.footprint();
        written = written.thenRunAsync(() -> out.add(batch), backlog);
        backlog.add(written, bytes);
      }
      backlog.finish();
      out.finish();
    }
  }

  /**
   * Encodes the first batches of a morsel, and leaves to the caller those that would fill the heap.
   */
  private List<Supplier<OutgoingBatch>> batchesOf(Morsel<RowRef> morsel) {
    List<Supplier<OutgoingBatch>> batches = new ArrayList<>();
    long bytes = 0;
    for (Morsel<RowRef> some :
        Morsel.gatherPieces(partsOf(morsel), Long.MAX_VALUE, Morsel.MAX_BYTES).toList()) {
      Supplier<OutgoingBatch> later =
          () -> {
            ColumnBatch all = (ColumnBatch) some.load().get(0);
            return ArrayEncoder.encode(layouts, all.leaves(), all.rows(), codec);
          };
      bytes += some.bytes();
      OutgoingBatch now = bytes <= MAX_AHEAD_BYTES ? later.get() : null;
      batches.add(now == null ? later : () -> now);
    }
    return batches;
  }

  /** Some rows, weighed as they will be in Arrow. */
  private record Weighed(Block<RowRef> block, long bytes) implements Block<RowRef> {
    @Override
    public int rows() {
      return block.rows();
    }

    @Override
    public Block<RowRef> slice(int from, int to) {
      return block.slice(from, to);
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return block.load();
    }
  }

  private Cursor<Block<RowRef>> partsOf(Morsel<RowRef> morsel) {
    return Cursor.over(morsel.load())
        .filter(batch -> batch.rows() > 0)
        .map(batch -> cast((RowBatch) batch))
        .flatMap(
            batch -> {
              long values = batch.leaves().stream().mapToLong(Vector::plainBytes).sum();
              long rowBytes = Math.max(leastRowBytes, values / batch.rows());
              return batch
                  .inParts((int) Math.max(1, MAX_BATCH_BYTES / rowBytes))
                  .map(part -> new Weighed(part, Math.max(part.bytes(), rowBytes * part.rows())));
            });
  }

  @Override
  public List<Finding> findings() {
    return output.findings();
  }

  @Override
  public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
    ArrowFile written = ArrowFormat.open(file);
    return written.blocks(ArrowNodes.asItIs(written.schema())).<Block<RowRef>>flatMap(Block::load);
  }
}
