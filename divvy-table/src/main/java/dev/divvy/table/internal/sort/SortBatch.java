package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Batch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in any form, each with its sort key beside it.
 *
 * @param bytes those of the rows alone. They stay the same wherever the batch has been.
 */
record SortBatch(ValueList keys, Batch<RowRef> inner, long bytes) implements Batch<RowRef> {
  SortBatch(ValueList keys, Batch<RowRef> inner) {
    this(keys, inner, inner.bytes());
  }

  @Override
  public int rows() {
    return keys.count;
  }

  @Override
  public long footprint() {
    return inner.footprint() + keys.footprint();
  }

  @Override
  public RowRef get(int row) {
    return inner.get(row);
  }

  @Override
  public Batch<RowRef> select(int[] rows, int from, int to) {
    return new SortBatch(selectKeys(keys, rows, from, to), inner.select(rows, from, to));
  }

  static ValueList selectKeys(ValueList keys, int[] rows, int from, int to) {
    ValueList selected = new ValueList(keys.width, to - from, 0);
    selected.addEach(keys, rows, from, to);
    return selected;
  }

  static ValueList concatKeys(List<ValueList> parts) {
    ValueList all =
        new ValueList(
            parts.get(0).width,
            parts.stream().mapToInt(part -> part.count).sum(),
            Math.toIntExact(parts.stream().mapToLong(ValueList::bytes).sum()));
    parts.forEach(part -> all.addRange(part, 0, part.count));
    return all;
  }

  @Override
  public List<@Nullable Batch<RowRef>> scatter(int[] bucketOfRow, int buckets) {
    int[] ends = new int[buckets + 1];
    int[] order = Batch.sortRows(bucketOfRow, ends);
    List<@Nullable Batch<RowRef>> pieces = inner.scatter(bucketOfRow, buckets);
    List<@Nullable Batch<RowRef>> keyed = new ArrayList<>(buckets);
    for (int bucket = 0, from = 0; bucket < buckets; from = ends[bucket++]) {
      Batch<RowRef> piece = pieces.get(bucket);
      keyed.add(
          piece == null ? null : new SortBatch(selectKeys(keys, order, from, ends[bucket]), piece));
    }
    return keyed;
  }

  @Override
  public Kind<RowRef> kind() {
    return new SortKind(keys.width, inner.kind());
  }

  private record SortKind(int width, Kind<RowRef> inner) implements Kind<RowRef> {
    /** The number of keys, their bytes, and the bytes of the rows. */
    private static final int HEAD = 4 + 4 + 8;

    @Override
    public Batch<RowRef> concat(List<Batch<RowRef>> batches) {
      List<SortBatch> all = batches.stream().map(SortBatch.class::cast).toList();
      return new SortBatch(
          concatKeys(all.stream().map(SortBatch::keys).toList()),
          inner.concat(all.stream().map(SortBatch::inner).toList()));
    }

    @Override
    public byte[] serialize(Batch<RowRef> batch) {
      ValueList keys = ((SortBatch) batch).keys();
      byte[] rows = inner.serialize(((SortBatch) batch).inner());
      return ByteBuffer.allocate(HEAD + keys.bytes() + rows.length)
          .putInt(keys.count)
          .putInt(keys.bytes())
          .putLong(batch.bytes())
          .put(keys.data, keys.base(), keys.bytes())
          .put(rows)
          .array();
    }

    @Override
    public Batch<RowRef> deserialize(byte[] bytes) {
      ByteBuffer head = ByteBuffer.wrap(bytes);
      int end = HEAD + head.getInt(4);
      return new SortBatch(
          new ValueList(width, Arrays.copyOfRange(bytes, HEAD, end), 0, end - HEAD, head.getInt(0)),
          inner.deserialize(Arrays.copyOfRange(bytes, end, bytes.length)),
          head.getLong(8));
    }
  }
}
