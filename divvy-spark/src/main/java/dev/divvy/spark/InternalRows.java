package dev.divvy.spark;

import dev.divvy.block.Batch;
import dev.divvy.block.Cursor;
import dev.divvy.layout.Layout;
import dev.divvy.layout.Ruler;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/** Spark SQL's own binary rows, back to back. As {@code Row}s they would cost twice as much. */
final class InternalRows implements Batch<InternalRow> {
  private static final int BATCH_BYTES = 512 << 10;

  private final int fields;
  private final byte[] data;
  private final int[] offsets;

  private InternalRows(int fields, byte[] data, int[] offsets) {
    this.fields = fields;
    this.data = data;
    this.offsets = offsets;
  }

  /** Copies each row, since Spark reuses the one that it hands out. */
  static Cursor<Batch<InternalRow>> pack(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection binary = UnsafeProjection.create(schema);
    return () -> {
      byte[] data = new byte[0];
      IntStream.Builder offsets = IntStream.builder().add(0);
      int size = 0;
      int count = 0;
      for (; size + 4 * count < BATCH_BYTES && rows.hasNext(); count++) {
        InternalRow next = rows.next();
        UnsafeRow row = next instanceof UnsafeRow unsafe ? unsafe : binary.apply(next);
        if (size + row.getSizeInBytes() > data.length) {
          data =
              Arrays.copyOf(
                  data,
                  Math.max(size + row.getSizeInBytes(), Math.min(BATCH_BYTES + 4096, 8 * size)));
        }
        row.writeToMemory(data, (long) Platform.BYTE_ARRAY_OFFSET + size);
        size += row.getSizeInBytes();
        offsets.add(size);
      }
      return count == 0
          ? null
          : new InternalRows(
              schema.size(),
              size < data.length / 2 ? Arrays.copyOf(data, size) : data,
              offsets.build().toArray());
    };
  }

  @Override
  public int rows() {
    return offsets.length - 1;
  }

  @Override
  public long bytes() {
    return offsets[rows()];
  }

  @Override
  public long footprint() {
    return data.length + 4L * offsets.length;
  }

  @Override
  public InternalRow get(int index) {
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(
        data,
        (long) Platform.BYTE_ARRAY_OFFSET + offsets[index],
        offsets[index + 1] - offsets[index]);
    return row;
  }

  @Override
  public Batch<InternalRow> select(int[] rows, int from, int to) {
    return gather(fields, to - from, i -> this, i -> rows[from + i]);
  }

  private static InternalRows gather(
      int fields, int count, IntFunction<InternalRows> batchOf, IntUnaryOperator rowOf) {
    int[] offsets = new int[count + 1];
    for (int i = 0; i < count; i++) {
      int[] source = batchOf.apply(i).offsets;
      offsets[i + 1] = offsets[i] + source[rowOf.applyAsInt(i) + 1] - source[rowOf.applyAsInt(i)];
    }
    byte[] data = new byte[offsets[count]];
    for (int i = 0; i < count; i++) {
      InternalRows source = batchOf.apply(i);
      System.arraycopy(
          source.data,
          source.offsets[rowOf.applyAsInt(i)],
          data,
          offsets[i],
          offsets[i + 1] - offsets[i]);
    }
    return new InternalRows(fields, data, offsets);
  }

  @Override
  public Kind<InternalRow> kind() {
    return new RowKind(fields);
  }

  private record RowKind(int fields) implements Kind<InternalRow> {
    @Override
    public Batch<InternalRow> concat(List<Batch<InternalRow>> batches) {
      long[] before = Layout.runningTotals(batches.stream().mapToLong(Batch::rows).toArray());
      return gather(
          fields,
          (int) before[batches.size()],
          i -> (InternalRows) batches.get(Ruler.lastAtMost(before, i)),
          i -> i - (int) before[Ruler.lastAtMost(before, i)]);
    }

    @Override
    public byte[] serialize(Batch<InternalRow> batch) {
      InternalRows rows = (InternalRows) batch;
      ByteBuffer out = ByteBuffer.allocate((int) rows.bytes() + 4 * (rows.offsets.length + 1));
      out.put(rows.data, 0, (int) rows.bytes())
          .asIntBuffer()
          .put(rows.offsets)
          .put(rows.offsets.length);
      return out.array();
    }

    @Override
    public Batch<InternalRow> deserialize(byte[] bytes) {
      int[] offsets = new int[ByteBuffer.wrap(bytes).getInt(bytes.length - 4)];
      ByteBuffer.wrap(bytes)
          .position(bytes.length - 4 * (offsets.length + 1))
          .asIntBuffer()
          .get(offsets);
      return new InternalRows(fields, bytes, offsets);
    }
  }
}
