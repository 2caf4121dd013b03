package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.compute.DistinctKeys;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the rows of each key, in order, with no open file for a key.
 *
 * <p>Each chunk of input is sorted into one piece a key, and the pieces are held. A key's rows are
 * then a list of slices, and nothing has been shuffled. That works while pieces are large. A chunk
 * with too many keys is left as it is, and if there is one, the same is tried with much larger
 * chunks. Only beyond a few thousand keys is everything shuffled by a hash of the key, so that each
 * bucket has few enough.
 *
 * @param rest the columns that go into the files, or null for all
 */
record KeyGrouping(
    Origin origin,
    KeyProjection key,
    @Nullable Projection rest,
    FormatWriter writer,
    boolean emptyAsNull)
    implements Serializable {
  private static final int MAX_KEYS_IN_CHUNK = 128;
  private static final int MAX_KEYS_IN_LARGE_CHUNK = 4096;
  private static final int LARGE_PIECE = 56 << 10;

  private static final int BUCKETS = 256;
  private static final int MAX_SHUFFLES = 3;

  /** Small files are read together, so that they make full chunks. */
  private static final int MAX_TASKS = 64;

  /** Returns each key's rows, as one partition in the output's format. */
  Map<PartitionValues, Plan<RowRef>> group(Plan<RowRef> rows, Job job) {
    return group(Verbs.coalesce(rows, origin, MAX_TASKS), job, 0);
  }

  private Map<PartitionValues, Plan<RowRef>> group(Plan<RowRef> rows, Job job, int round) {
    int mostKeys =
        round == 0
            ? MAX_KEYS_IN_CHUNK
            : round <= MAX_SHUFFLES ? MAX_KEYS_IN_LARGE_CHUNK : Integer.MAX_VALUE;
    Step<RowRef, RowRef> sorting =
        Step.pure(origin, (partition, blocks, task) -> sort(blocks, mostKeys, task));
    KeyedPieces sorted = KeyedPieces.hold("sort into partition folders", rows.then(sorting), job);
    if (sorted.areAllKeyed()) {
      return sorted.byKey(origin, job);
    }
    Router<RowRef> router = (partition, batch) -> route(batch, round - 1);
    return group(
        round == 0
            ? Verbs.coalesce(
                sorted.held(), origin, (int) Math.min(MAX_TASKS, sorted.largeChunks() + 1))
            : new Plan.Shuffle<>(sorted.held(), origin, BUCKETS, router),
        job,
        round + 1);
  }

  private Cursor<Block<RowRef>> sort(Cursor<Block<RowRef>> blocks, int mostKeys, Task task) {
    boolean isFirstRound = mostKeys == MAX_KEYS_IN_CHUNK;
    return Cursor.<Block<RowRef>>lazy(
            () -> {
              Block<RowRef> first = blocks.next();
              if (first == null) {
                return Cursor.empty();
              }
              Cursor<Block<RowRef>> all = blocks.after(List.of(first));
              // A look at some keys alone saves loading every row in vain.
              return isFirstRound && hasManyKeys(first)
                  ? all
                  : task.mapMorsels(
                      all,
                      isFirstRound ? Morsel.MAX_BYTES : LargeChunks.bytesFor(first),
                      chunk -> sort(chunk, mostKeys, task));
            })
        .onClose(blocks::close);
  }

  private boolean hasManyKeys(Block<RowRef> block) {
    try (Cursor<ColumnBatch> keys = key.decode(block)) {
      ColumnBatch first = keys.next();
      return first != null && new DistinctKeys(first).codes() > 2 * MAX_KEYS_IN_CHUNK;
    }
  }

  private List<Block<RowRef>> sort(Morsel<RowRef> chunk, int mostKeys, Task task) {
    Map<PartitionValues, List<Batch<RowRef>>> byKey = new LinkedHashMap<>();
    List<Batch<RowRef>> loaded =
        Cursor.over(chunk.blocks()).<Batch<RowRef>>flatMap(Block::load).toList();
    for (Batch<RowRef> batch :
        joinIfSmall(loaded, mostKeys == MAX_KEYS_IN_CHUNK ? 4 * LARGE_PIECE : LargeChunks.BYTES)) {
      if (batch instanceof KeyedBatch keyed) {
        byKey.computeIfAbsent(keyed.key(), first -> new ArrayList<>()).add(keyed.inner());
        continue;
      }
      RowBatch rows = (RowBatch) batch;
      Map<PartitionValues, Integer> numbers = new LinkedHashMap<>();
      int[] numberOfRow =
          new DistinctKeys(key.decode(rows))
              .numberRows(
                  byPartition(found -> numbers.computeIfAbsent(found, first -> numbers.size())));
      if (numbers.size() > mostKeys) {
        return chunk.blocks();
      }

      List<@Nullable Batch<RowRef>> pieces = rows.scatter(rest, numberOfRow, numbers.size());

      numbers.forEach(
          (found, number) ->
              byKey
                  .computeIfAbsent(found, first -> new ArrayList<>())
                  .add(encode(writer, (RowBatch) requireNonNull(pieces.get(number)), task)));
    }
    if (byKey.size() > mostKeys) {
      return chunk.blocks();
    }
    List<Block<RowRef>> sorted = new ArrayList<>();
    byKey.forEach(
        (found, pieces) ->
            joinIfSmall(pieces, LARGE_PIECE)
                .forEach(piece -> sorted.add(new KeyedBatch(found, piece))));
    return sorted;
  }

  /** Joining is a copy, which only pays where the batches are small. */
  private static List<Batch<RowRef>> joinIfSmall(List<Batch<RowRef>> batches, long large) {
    return batches.stream().mapToLong(Batch::bytes).sum() >= large * batches.size()
        ? batches
        : Morsel.join(batches);
  }

  private ToIntFunction<List<@Nullable Object>> byPartition(ToIntFunction<PartitionValues> number) {
    List<String> columns = ColumnNames.of(key.columns());
    return values -> {
      PartitionValues found = PartitionValues.of(columns, values);
      return number.applyAsInt(emptyAsNull ? found.withEmptyAsNull() : found);
    };
  }

  private int[] route(Batch<RowRef> batch, int shuffles) {
    ToIntFunction<PartitionValues> bucket =
        found -> (int) (Keys.hash(found.values()) >>> (16 * shuffles)) & (BUCKETS - 1);
    if (batch instanceof KeyedBatch keyed) {
      int[] same = new int[batch.rows()];
      Arrays.fill(same, bucket.applyAsInt(keyed.key()));
      return same;
    }
    return new DistinctKeys(key.decode((RowBatch) batch)).numberRows(byPartition(bucket));
  }

  /** Brings a batch into a writer's format, if it has one of its own for batches. */
  static RowBatch encode(FormatWriter writer, RowBatch rows, Task task) {
    return writer instanceof FormatWriter.Copying copying ? copying.encode(rows, task) : rows;
  }
}
