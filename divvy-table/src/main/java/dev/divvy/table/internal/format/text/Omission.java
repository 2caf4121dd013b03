package dev.divvy.table.internal.format.text;

import dev.divvy.internal.block.Batch;
import dev.divvy.table.internal.vector.RowRef;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of a batch, each without one stretch of its bytes, which makes it a record of a
 * narrower syntax.
 */
public final class Omission {
  private final TextBatch batch;
  private final int[] omitted;
  private final Syntax narrower;

  /** Row {@code i} loses the bytes from {@code omitted[2 * i]} up to {@code omitted[2 * i + 1]}. */
  public Omission(TextBatch batch, int[] omitted, Syntax narrower) {
    this.batch = batch;
    this.omitted = omitted;
    this.narrower = narrower;
  }

  /** Copies each row once, straight to its bucket. */
  List<@Nullable Batch<RowRef>> scatter(int[] bucketOfRow, int buckets) {
    int[] counts = new int[buckets];
    int[] sizes = new int[buckets];
    for (int row = 0; row < bucketOfRow.length; row++) {
      counts[bucketOfRow[row]]++;
      sizes[bucketOfRow[row]] +=
          batch.start(row + 1) - batch.start(row) - (omitted[2 * row + 1] - omitted[2 * row]);
    }
    Bucket[] all = new Bucket[buckets];
    Arrays.setAll(all, i -> new Bucket(counts[i], sizes[i]));
    for (int row = 0; row < bucketOfRow.length; row++) {
      all[bucketOfRow[row]].add(row);
    }
    return Arrays.stream(all).<@Nullable Batch<RowRef>>map(Bucket::build).toList();
  }

  private final class Bucket {
    private final byte[] data;
    private final int[] offsets;
    private final int[] lines;
    private final TextBatch.@Nullable Lines read = batch.lines();
    private int rows;

    Bucket(int count, int bytes) {
      data = new byte[bytes];
      offsets = new int[count + 1];
      lines = new int[read == null ? 0 : count];
    }

    void add(int row) {
      int before = omitted[2 * row] - batch.start(row);
      int after = batch.start(row + 1) - omitted[2 * row + 1];
      System.arraycopy(batch.data(), batch.start(row), data, offsets[rows], before);
      System.arraycopy(batch.data(), omitted[2 * row + 1], data, offsets[rows] + before, after);
      if (read != null) {
        lines[rows] = read.lines[row];
      }
      offsets[rows + 1] = offsets[rows] + before + after;
      rows++;
    }

    @Nullable Batch<RowRef> build() {
      return rows == 0
          ? null
          : new TextBatch(
              narrower,
              data,
              offsets,
              rows,
              read == null ? null : new TextBatch.Lines(read.file, read.first, lines));
    }
  }
}
