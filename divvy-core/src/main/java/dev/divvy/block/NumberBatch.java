package dev.divvy.block;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Boxed numbers of one class, held without their boxes. A box that stays alive costs the garbage
 * collector far more than one that is made again when it is read.
 */
final class NumberBatch<T extends @Nullable Object> implements Batch<T> {
  private enum Boxes {
    LONG,
    INTEGER,
    DOUBLE
  }

  private final Boxes boxes;
  private final long[] bits;
  private final long boxedBytes;

  private NumberBatch(Boxes boxes, long[] bits, long boxedBytes) {
    this.boxes = boxes;
    this.bits = bits;
    this.boxedBytes = boxedBytes;
  }

  /** Returns null unless all values are longs, or all integers, or all doubles. */
  static <T extends @Nullable Object> @Nullable Batch<T> of(
      @Nullable Object[] values, int rows, long bytes) {
    Boxes boxes =
        values[0] instanceof Long
            ? Boxes.LONG
            : values[0] instanceof Integer
                ? Boxes.INTEGER
                : values[0] instanceof Double ? Boxes.DOUBLE : null;
    if (boxes == null) {
      return null;
    }
    long[] bits = new long[rows];
    for (int row = 0; row < rows; row++) {
      if (boxes == Boxes.LONG && values[row] instanceof Long number) {
        bits[row] = number;
      } else if (boxes == Boxes.INTEGER && values[row] instanceof Integer number) {
        bits[row] = number;
      } else if (boxes == Boxes.DOUBLE && values[row] instanceof Double number) {
        bits[row] = Double.doubleToRawLongBits(number);
      } else {
        return null;
      }
    }
    return new NumberBatch<>(boxes, bits, bytes);
  }

  @Override
  public int rows() {
    return bits.length;
  }

  @Override
  public long bytes() {
    return boxedBytes;
  }

  @Override
  public long footprint() {
    return 48 + 8L * bits.length;
  }

  @Override
  @SuppressWarnings("unchecked") // The rows were of this class.
  public T get(int row) {
    if (boxes == Boxes.LONG) {
      return (T) Long.valueOf(bits[row]);
    }
    return (T)
        (boxes == Boxes.INTEGER
            ? (Object) (int) bits[row]
            : (Object) Double.longBitsToDouble(bits[row]));
  }

  @Override
  public Batch<T> select(int[] rows, int from, int to) {
    long[] selected = new long[to - from];
    for (int i = from; i < to; i++) {
      selected[i - from] = bits[rows[i]];
    }
    return new NumberBatch<>(boxes, selected, boxedBytes * selected.length / bits.length);
  }

  @Override
  public Kind<T> kind() {
    return new NumberKind<>(boxes);
  }

  private record NumberKind<T extends @Nullable Object>(Boxes boxes) implements Kind<T> {
    @Override
    public Batch<T> concat(List<Batch<T>> batches) {
      java.nio.LongBuffer all =
          java.nio.LongBuffer.wrap(new long[batches.stream().mapToInt(Batch::rows).sum()]);
      batches.forEach(batch -> all.put(((NumberBatch<T>) batch).bits));
      return new NumberBatch<>(boxes, all.array(), batches.stream().mapToLong(Batch::bytes).sum());
    }

    @Override
    public byte[] serialize(Batch<T> batch) {
      ByteBuffer out = ByteBuffer.allocate(8 * (batch.rows() + 1));
      out.asLongBuffer().put(batch.bytes()).put(((NumberBatch<T>) batch).bits);
      return out.array();
    }

    @Override
    public Batch<T> deserialize(byte[] bytes) {
      long[] bits = new long[bytes.length / 8 - 1];
      long boxedBytes = ByteBuffer.wrap(bytes).asLongBuffer().get(1, bits).get(0);
      return new NumberBatch<>(boxes, bits, boxedBytes);
    }
  }
}
