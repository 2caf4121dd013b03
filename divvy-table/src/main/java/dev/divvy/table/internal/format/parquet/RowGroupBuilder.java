package dev.divvy.table.internal.format.parquet;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Builds the new row groups of one file, side by side. The task's thread only decides where each
 * ends, and leaves these steps to a {@link Backlog}:
 *
 * <ol>
 *   <li>Rows are gathered into rounds. One step takes one leaf through a round, so that its
 *       dictionary stays in the processor's cache. It follows the same leaf's step of the round
 *       before, and nothing else. The next row group's steps follow nothing.
 *   <li>Where threads are left over, {@link ChunkWriter} makes each large page a step of its own.
 *   <li>A finished chunk is written after the chunk before it.
 * </ol>
 *
 * <p>The backlog limits the rows that are on their way, and {@link SizeForecast} a row group.
 */
final class RowGroupBuilder implements AutoCloseable {
  /** How much is gathered, as it will be once it is decoded. */
  static final long ROUND_BYTES = 6 << 20;

  /** What a step holds apart from its rows. */
  private static final long STEP_BYTES = 4 << 10;

  /** Some rows that can hand over each leaf by itself. */
  interface Rows {
    void transfer(int leaf, ChunkReader.Receiver receiver);

    /** What a footer said of a leaf's chunk beyond its values. */
    default List<KeyValue> keyValues(int leaf) {
      return List.of();
    }

    /** Whether it is known to have values that could raise a {@link DictionaryLimit}. */
    default boolean raisesDictionaryLimit() {
      return false;
    }

    /** Is called once all leaves have been handed over, or have failed. */
    default void close() {}
  }

  private final FileWriter out;
  private final Task task;
  private final RowGroupSize size;
  private final Backlog backlog;
  private final SizeForecast forecast;
  private final PageStore.Pool slabs = new PageStore.Pool();

  private final List<Rows> gathered = new ArrayList<>();
  private long gatheredBytes;

  /** The step that writes last, of those that there are so far. */
  private CompletableFuture<?> written = completedFuture(true);

  /** Their memory after a recent round. They cannot be spilled, so the task asks for that room. */
  private volatile long largeDictionaries;

  // The open row group.
  private @Nullable Group group;
  private long rowsBefore;
  private long rows;
  private long inputBytes;

  RowGroupBuilder(FileWriter out, Task task) {
    this.out = out;
    this.task = task;
    this.size = out.format.options().rowGroupSize();
    this.backlog = new Backlog(task.idleThreads());
    this.forecast = new SizeForecast(size, out.format.schema().leaves.size(), backlog);
    // Each row group holds all categories, however few rows it has.
    task.admit(
        out.format.categories().stream().mapToLong(all -> all == null ? 0 : all.bytes()).sum());
  }

  long rows() {
    return rows;
  }

  /** The size of the blocks that have gone in. */
  long inputBytes() {
    return inputBytes;
  }

  boolean isFull() {
    return rows >= size.rows(rowsBefore) || forecast.isFull();
  }

  /** Whether it must be written now, however few rows are left for the next. */
  boolean isOverfull() {
    return forecast.isOverfull();
  }

  /**
   * How many more rows, of which each has so many bytes once decoded, go in before it is next
   * looked at.
   */
  long room(double bytesPerRow) {
    return size.asked() == null
        ? Long.MAX_VALUE
        : Math.max(
            1,
            Math.min(
                size.rows(rowsBefore) - rows,
                (long) ((roundBytes() - gatheredBytes) / bytesPerRow)));
  }

  private long roundBytes() {
    return Math.max(1, Math.min(ROUND_BYTES, size.bytes() / 4));
  }

  /** Takes rows that are read later, with the size of their block and their size once decoded. */
  void add(Rows more, int count, long blockBytes, long decodedBytes) {
    if (gatheredBytes >= roundBytes()) {
      encodeRound();
    }
    gathered.add(more);
    gatheredBytes += decodedBytes;
    rows += count;
    inputBytes += blockBytes;
    // The forecast knows only of rounds, and a size that was asked for has no room for a late one.
    if (size.asked() != null && gatheredBytes >= roundBytes() * 3 / 4) {
      encodeRound();
    }
  }

  private void encodeRound() {
    Group open = openGroup();
    List<Rows> round = List.copyOf(gathered);
    long input = gatheredBytes;
    CompletableFuture<EncodedSize> total = completedFuture(EncodedSize.ZERO);
    for (Lane lane : open.lanes) {
      total = total.thenCombine(lane.then(round, false, ChunkWriter::size), EncodedSize::plus);
      backlog.add(total, bytesOfStep(open));
    }
    total =
        total.thenApply(
            after -> {
              largeDictionaries = after.largeDictionaries();
              return after;
            });
    releaseAfter(total, round);
    forecast.add(input, total);
    // Unless a size was asked for, the row group ends before its dictionaries take too much.
    if (size.asked() != null) {
      open.dictionaries.add(input, round.stream().anyMatch(Rows::raisesDictionaryLimit), total);
    }
    task.admit(largeDictionaries);
  }

  /**
   * Ends the open row group, if it has rows. Each chunk is written as soon as it can be, so rows
   * that came all at once are never all in memory.
   */
  void endRowGroup() {
    if (rows == 0) {
      return;
    }
    Group ended = openGroup();
    List<Rows> round = List.copyOf(gathered);
    List<WrittenChunk> chunks = new ArrayList<>();
    long count = rows;
    for (Lane lane : ended.lanes) {
      written =
          written.thenAcceptBothAsync(
              lane.finish(round),
              (before, chunk) -> chunks.add(chunk.writeTo(out, count)),
              backlog);
      backlog.add(written, bytesOfStep(ended));
    }

    written =
        written.thenRunAsync(
            () -> {
              out.addRowGroup(chunks, count, OrderCheck.holding(ended.order), null);
            },
            backlog);
    group = null;
    backlog.add(written, 0, ended.store::release);
    releaseAfter(written, round);
    forecast.startRowGroup();
    rowsBefore += rows;
    rows = 0;
    inputBytes = 0;
  }

  /** Ends the open row group, and waits until all are in the file. */
  void flush() {
    endRowGroup();
    backlog.finish();
  }

  /** Writes a row group as it is, after all rows that came before it. */
  void copy(RowGroupCopier copier) {
    flush();
    copier.copyTo(out);
    rowsBefore = out.rows();
  }

  private Group openGroup() {
    group = group != null ? group : new Group();
    return group;
  }

  private long bytesOfStep(Group of) {
    return STEP_BYTES + gatheredBytes / of.lanes.size();
  }

  private void releaseAfter(CompletableFuture<?> done, List<Rows> round) {
    gathered.clear();
    gatheredBytes = 0;
    backlog.add(done, 0, () -> round.forEach(Rows::close));
  }

  /** Gives up what has not been written, and closes the files of its rows. */
  @Override
  public void close() {
    backlog.close();
    if (group != null) {
      group.store.release();
    }
    gathered.forEach(Rows::close);
  }

  /** What the steps of one row group share. */
  private final class Group {
    final PageStore store = new PageStore(slabs, task.openBuffer());
    final DictionaryBudget dictionaries = new DictionaryBudget(backlog);
    final List<OrderCheck> order;
    final List<Lane> lanes = new ArrayList<>();

    Group() {
      List<LeafColumn> leaves = out.format.schema().leaves;
      order =
          out.format.indexes().orderIn(out.format.schema()).stream()
              .map(column -> new OrderCheck(column, leaves.get(column.getColumn_idx())))
              .toList();
      while (lanes.size() < leaves.size()) {
        lanes.add(new Lane(lanes.size(), order, store, dictionaries));
      }
    }
  }

  /** The steps that build one chunk. Only they touch its writer, one after another. */
  private final class Lane {
    private final int leaf;
    private final PageStore store;
    private final DictionaryBudget dictionaries;
    private final List<OrderCheck> order;
    private CompletableFuture<?> last = completedFuture(true);
    private @Nullable ChunkWriter writer;

    Lane(int leaf, List<OrderCheck> order, PageStore store, DictionaryBudget dictionaries) {
      this.dictionaries = dictionaries;
      this.store = store;
      this.leaf = leaf;
      this.order = order;
    }

    /** Adds a step. The next may begin while the pages of this one are still being compressed. */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is what it returns.
    <R> CompletableFuture<R> then(
        List<Rows> round, boolean isLast, Function<ChunkWriter, CompletableFuture<R>> result) {
      boolean isBudgetSpent = dictionaries.isSpent();
      CompletableFuture<CompletableFuture<R>> step =
          last.thenApplyAsync(
              before -> result.apply(encode(round, isLast, isBudgetSpent)), backlog);
      last = step;
      return step.thenCompose(pages -> pages);
    }

    /** Adds the last step, and keeps nothing of the chunk. */
    CompletableFuture<FinishedChunk> finish(List<Rows> round) {
      CompletableFuture<FinishedChunk> chunk =
          then(
              round,
              true,
              full -> {
                writer = null;
                return full.finish();
              });
      last = completedFuture(true);
      return chunk;
    }

    private ChunkWriter encode(List<Rows> round, boolean isLast, boolean isBudgetSpent) {
      task.checkCancelled();
      ChunkWriter chunk =
          writer != null ? writer : new ChunkWriter(out.format, leaf, store, isLast, backlog);
      writer = chunk;
      if (isBudgetSpent) {
        chunk.lowerDictionaryLimit();
      }
      ChunkReader.Receiver receiver = out.watching(leaf, chunk);
      for (OrderCheck check : order) {
        ChunkReader.Receiver next = receiver;
        receiver =
            check.leaf() != leaf
                ? next
                : (entries, whole) -> {
                  check.add(entries);
                  next.accept(entries, whole);
                };
      }
      for (Rows some : round) {
        chunk.keepKeyValuesIfAll(some.keyValues(leaf));
        some.transfer(leaf, receiver);
      }
      return chunk;
    }
  }
}
