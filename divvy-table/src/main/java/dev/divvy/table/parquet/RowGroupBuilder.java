package dev.divvy.table.parquet;

import dev.divvy.block.Cursor;
import dev.divvy.plan.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SortingColumn;
import org.jspecify.annotations.Nullable;

/**
 * Builds one row group in memory, with a writer for each leaf. Idle threads each take some leaves.
 */
final class RowGroupBuilder {
  static final int FULL_ROWS = 1 << 20;

  /** Fixed, so that no file depends on the memory. */
  private static final long FULL_BYTES = 36 << 20;

  private static final long FULL_FOOTPRINT = 48 << 20;
  private static final int MOST_BANDS = 16;

  private final List<ChunkWriter> writers;
  private final Task task;
  private long rows;
  private long inputBytes;
  private int pieces;
  private List<SortingColumn> sorting = List.of();

  /** For each leaf, the entries of its own that all pieces have. */
  private final List<@Nullable List<KeyValue>> chunkEntries = new ArrayList<>();

  RowGroupBuilder(OutputFormat format, PageStore store, Task task) {
    this.writers =
        format.schema().leaves.stream()
            .map(leaf -> new ChunkWriter(leaf, format.codec(), store))
            .toList();
    this.task = task;
  }

  long rows() {
    return rows;
  }

  /** The size of the blocks that have gone in. */
  long inputBytes() {
    return inputBytes;
  }

  boolean isFull() {
    return rows >= FULL_ROWS
        || writers.stream().mapToLong(ChunkWriter::bytes).sum() >= FULL_BYTES
        || isAbove(FULL_FOOTPRINT);
  }

  /** Whether it must be written now, however few rows are left for the next. */
  boolean isOverfull() {
    return isAbove(FULL_FOOTPRINT * 3 / 2);
  }

  private boolean isAbove(long footprint) {
    return writers.stream().mapToLong(ChunkWriter::footprint).sum() >= footprint;
  }

  /** Notes a row group whose rows come next, for what its footer says beyond its values. */
  void begin(RowGroupRef ref) {
    sorting = pieces == 0 ? RowGroupCopier.sortingOf(ref) : List.of();
    List<ColumnChunk> chunks = ref.metadata().getColumns();
    for (int leaf = 0; leaf < writers.size(); leaf++) {
      LeafSource source = ref.view().sources().get(leaf);
      List<KeyValue> entries =
          source instanceof LeafSource.Same
              ? chunks.get(source.leaf()).getMeta_data().getKey_value_metadata()
              : null;
      if (pieces == 0) {
        chunkEntries.add(entries);
      } else if (leaf < chunkEntries.size() && !Objects.equals(entries, chunkEntries.get(leaf))) {
        chunkEntries.set(leaf, null);
      }
    }
    pieces++;
  }

  void add(RowGroupReader reader, int count, long bytes) {
    forEachLeaf(leaf -> reader.transfer(leaf, count, writers.get(leaf)));
    reader.advance(count);
    rows += count;
    inputBytes += bytes;
  }

  void add(ColumnBatch batch) {
    sorting = List.of();
    chunkEntries.clear();
    pieces++;
    forEachLeaf(leaf -> writers.get(leaf).accept(batch.vectors().get(leaf), null));
    rows += batch.rows();
    inputBytes += batch.bytes();
  }

  private void forEachLeaf(IntConsumer work) {
    task.checkCancelled();
    int bands = Math.min(MOST_BANDS, writers.size());
    task.mapAhead(
            Cursor.<Integer>pulling(IntStream.range(0, bands).iterator()),
            band -> {
              for (int leaf = band; leaf < writers.size(); leaf += bands) {
                work.accept(leaf);
              }
              return band;
            })
        .drain(band -> {});
  }

  void writeTo(FileWriter out) {
    List<WrittenChunk> chunks = writers.stream().map(writer -> writer.writeTo(out)).toList();
    for (int leaf = 0; leaf < chunkEntries.size(); leaf++) {
      chunks.get(leaf).chunk().getMeta_data().setKey_value_metadata(chunkEntries.get(leaf));
    }
    out.addRowGroup(chunks, rows, sorting);
  }
}
