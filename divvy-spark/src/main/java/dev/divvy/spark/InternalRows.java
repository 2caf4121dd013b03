package dev.divvy.spark;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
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
import org.jspecify.annotations.Nullable;

/** Spark SQL's own binary rows, back to back. As {@code Row}s they would cost twice as much. */
final class InternalRows implements Batch<InternalRow> {
  private static final int BATCH_BYTES = 512 << 10;

  private final int fields;

  /** The rows, then their offsets, then how many those are. So it is its own serialized form. */
  private final byte[] data;

  private final int[] offsets;

  private InternalRows(int fields, byte[] data, int[] offsets) {
    this.fields = fields;
    this.data = data;
    this.offsets = offsets;
  }

  /** A batch whose rows are still to be copied in. */
  private static InternalRows withRoom(int fields, int[] offsets) {
    int size = offsets[offsets.length - 1];
    ByteBuffer data = ByteBuffer.allocate(size + 4 * (offsets.length + 1));
    data.position(size).asIntBuffer().put(offsets).put(offsets.length);
    return new InternalRows(fields, data.array(), offsets);
  }

  /** Copies each row, since Spark reuses the one that it hands out. */
  static Cursor<Batch<InternalRow>> pack(Iterator<InternalRow> rows, StructType schema) {
    return new Cursor<Batch<InternalRow>>() {
      private byte[] scratch = new byte[0];

      /** Making it means generating code, and most plans give binary rows anyway. */
      private @Nullable UnsafeProjection toBinary;

      @Override
      public @Nullable Batch<InternalRow> next() {
        IntStream.Builder offsets = IntStream.builder().add(0);
        int size = 0;
        int count = 0;
        for (; size + 4 * count < BATCH_BYTES && rows.hasNext(); count++) {
          UnsafeRow row = binary(rows.next());
          if (size + row.getSizeInBytes() > scratch.length) {
            scratch =
                Arrays.copyOf(
                    scratch,
                    Math.max(size + row.getSizeInBytes(), Math.min(BATCH_BYTES + 4096, 8 * size)));
          }
          row.writeToMemory(scratch, (long) Platform.BYTE_ARRAY_OFFSET + size);
          size += row.getSizeInBytes();
          offsets.add(size);
        }
        InternalRows batch = withRoom(schema.size(), offsets.build().toArray());
        System.arraycopy(scratch, 0, batch.data, 0, size);
        return count == 0 ? null : batch;
      }

      private UnsafeRow binary(InternalRow row) {
        if (row instanceof UnsafeRow unsafe) {
          return unsafe;
        }
        toBinary = toBinary != null ? toBinary : UnsafeProjection.create(schema);
        return toBinary.apply(row);
      }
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
    InternalRows gathered = withRoom(fields, offsets);
    for (int i = 0; i < count; i++) {
      InternalRows source = batchOf.apply(i);
      System.arraycopy(
          source.data,
          source.offsets[rowOf.applyAsInt(i)],
          gathered.data,
          offsets[i],
          offsets[i + 1] - offsets[i]);
    }
    return gathered;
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
          i -> (InternalRows) batches.get(PrefixWeights.lastAtMost(before, i)),
          i -> i - (int) before[PrefixWeights.lastAtMost(before, i)]);
    }

    @Override
    public byte[] serialize(Batch<InternalRow> batch) {
      return ((InternalRows) batch).data;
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
