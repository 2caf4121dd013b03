package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the rows that a shuffle has brought into one range of keys. A range that is too large for
 * memory is divided again by the same means, on the task's own disk.
 *
 * @param rangeBytes the rows that a range is meant to have
 */
record RangeSorter(long rangeBytes, @Nullable Grouping grouping) implements Serializable {
  /** A range may be so many times as large as it was meant to be. */
  private static final int SLACK = 3;

  private static final int MAX_RANGES = 256;
  private static final int SAMPLES_PER_RANGE = 64;

  /** Long keys get a smaller sample. Each of its keys still divides the range. */
  private static final long SAMPLE_BYTES = 4 << 20;

  /** Takes blocks of {@link SortBatch}es, in the order of the input. */
  Cursor<Block<RowRef>> sort(Cursor<Block<RowRef>> pieces, boolean isOneKey, Task task) {
    Cursor<Block<RowRef>> sorted =
        isOneKey
            ? gather(pieces, rangeBytes).map(some -> new SortedBlock(some, grouping))
            : Cursor.<Block<RowRef>>lazy(() -> sortAny(pieces, task)).onClose(pieces::close);
    // Groups are told apart only when their rows are loaded.
    return grouping == null ? sorted : loaded(sorted, task);
  }

  private static Cursor<List<Block<RowRef>>> gather(Cursor<Block<RowRef>> pieces, long enough) {
    Cursor<List<Block<RowRef>>> gathered =
        () -> {
          List<Block<RowRef>> some = take(pieces, enough);
          return some.isEmpty() ? null : some;
        };
    return gathered.onClose(pieces::close);
  }

  /** Pulls until there are more than so many bytes. */
  private static List<Block<RowRef>> take(Cursor<Block<RowRef>> pieces, long enough) {
    List<Block<RowRef>> some = new ArrayList<>();
    long bytes = 0;
    for (Block<RowRef> piece; bytes <= enough && (piece = pieces.next()) != null; ) {
      some.add(piece);
      bytes += piece.bytes();
    }
    return some;
  }

  private static Cursor<Block<RowRef>> loaded(Cursor<Block<RowRef>> blocks, Task task) {
    return task.mapAhead(blocks, block -> block.load().toList()).flatMap(Cursor::over);
  }

  private Cursor<Block<RowRef>> sortAny(Cursor<Block<RowRef>> pieces, Task task) {
    List<Block<RowRef>> first = take(pieces, SLACK * rangeBytes);
    if (first.stream().mapToLong(Block::bytes).sum() <= SLACK * rangeBytes) {
      return first.isEmpty() ? Cursor.empty() : Cursor.of(new SortedBlock(first, grouping));
    }
    SpillableBuffer buffer = task.openBuffer();
    // What is handed on must outlive the buffer, so it is loaded.
    return loaded(Cursor.lazy(() -> divide(pieces.after(first), buffer, task)), task)
        .onClose(buffer::close);
  }

  private Cursor<Block<RowRef>> divide(
      Cursor<Block<RowRef>> pieces, SpillableBuffer buffer, Task task) {
    List<Block<RowRef>> held = pieces.map(buffer::keep).toList();
    long bytes = held.stream().mapToLong(Block::bytes).sum();
    int ranges = (int) Math.min(MAX_RANGES, bytes / rangeBytes + 1);
    double share = (double) SAMPLES_PER_RANGE * ranges / held.stream().mapToLong(Block::rows).sum();
    RangeBounds splitters =
        RangeBounds.of(
            SortBatch.concatKeys(
                chunksOf(
                    held,
                    task,
                    chunk -> sampleOf(chunk, share, SAMPLE_BYTES * chunk.bytes() / bytes))),
            ranges);
    List<SpillableBuffer.Run<RowRef>> runs =
        chunksOf(
            held,
            task,
            chunk ->
                buffer.keepRun(
                    chunk.scatter(splitters.route(chunk.keys()), splitters.ranges()),
                    chunk.kind()));
    return Cursor.range(splitters.ranges())
        .flatMap(
            range -> {
              Cursor<Block<RowRef>> part =
                  Cursor.pulling(
                      runs.stream()
                          .map(run -> run.bucket(range))
                          .filter(Objects::nonNull)
                          .iterator());
              return sort(part, splitters.isOneKey(range), task);
            });
  }

  private <R> List<R> chunksOf(List<Block<RowRef>> pieces, Task task, Function<SortBatch, R> work) {
    return task.mapAhead(
            gather(Cursor.over(pieces), rangeBytes).map(some -> new Morsel<>(0, some)),
            chunk -> chunk.load().stream().map(batch -> work.apply((SortBatch) batch)).toList())
        .<R>flatMap(Cursor::over)
        .toList();
  }

  private static ValueList sampleOf(SortBatch chunk, double share, long mostBytes) {
    double affordable = (mostBytes + 1.0) / chunk.keys().bytes();
    int count = (int) Math.ceil(chunk.rows() * Math.min(1, Math.min(share, affordable)));
    int[] rows = new SplittableRandom(0).ints(count, 0, chunk.rows()).toArray();
    return SortBatch.selectKeys(chunk.keys(), rows, 0, count);
  }
}
