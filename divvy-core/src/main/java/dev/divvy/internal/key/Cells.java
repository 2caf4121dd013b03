package dev.divvy.internal.key;

import dev.divvy.function.Fn2;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Boxes;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An array that holds numbers of one class without their boxes, until it is given anything else.
 * Most keys and sums are numbers, and each box in a large table costs a cache miss to read and the
 * collector's attention to replace.
 */
final class Cells<T extends @Nullable Object> implements Serializable {
  private static final long[] NO_BITS = {};

  /** Null before the first value, and once there are objects. */
  private @Nullable Boxes boxes;

  private long[] bits;
  private @Nullable Object @Nullable [] objects;

  Cells(int capacity) {
    bits = new long[capacity];
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Only a T, which may be null, is ever stored.
  T get(int index) {
    return (T) (boxes != null ? boxes.box(bits[index]) : objects[index]);
  }

  /** The cells themselves, if they hold longs. */
  long @Nullable [] longs() {
    return boxes == Boxes.LONG ? bits : null;
  }

  void addTo(int index, ObjectBatch.Builder<T> rows) {
    if (boxes == Boxes.LONG && rows.takesLongs()) {
      rows.addLong(bits[index]);
    } else {
      rows.addUnboxing(get(index));
    }
  }

  /** Whether the cell holds the same key. */
  boolean matches(int index, @Nullable Object key) {
    return (boxes == Boxes.LONG && key instanceof Long number)
        ? number == bits[index]
        : Keys.equal(key, get(index));
  }

  /** Sets one of the first {@code size} cells, which are the only ones in use. */
  void set(int index, T value, int size) {
    Boxes given = Boxes.of(value);
    if (given != null && given == boxes) {
      bits[index] = given.unbox(value);
    } else if (objects != null) {
      objects[index] = value;
    } else if (given != null && boxes == null) {
      boxes = given;
      bits[index] = given.unbox(value);
    } else {
      objects = boxAll(size);
      objects[index] = value;
    }
  }

  /** Sets the cells that follow those in use. */
  void setAll(int first, Batch<T> values) {
    long[] longs = NumberBatch.longsOf(values);
    if (longs != null && boxes == Boxes.LONG) {
      System.arraycopy(longs, 0, bits, first, longs.length);
      return;
    }
    for (int row = 0; row < values.rows(); row++) {
      set(first + row, values.get(row), first + row);
    }
  }

  /**
   * Replaces a cell with what a function makes of it. Longs have a call of their own: where the
   * compiler can inline the function there, the result needs no box.
   */
  @SuppressWarnings("unchecked") // A cell that holds a Long holds a T.
  <V extends @Nullable Object> void update(int index, Fn2<T, V, T> function, V argument, int size)
      throws Exception {
    if (boxes != Boxes.LONG) {
      set(index, function.call(get(index), argument), size);
      return;
    }
    T result = function.call((T) Long.valueOf(bits[index]), argument);
    if (result instanceof Long number) {
      bits[index] = number;
    } else {
      set(index, result, size);
    }
  }

  /**
   * Updates several cells in order, and skips negative indexes, which not all may be. The first
   * call stands apart: the compiler then checks the function's class before the loop, and inside it
   * needs none of the three boxes.
   */
  @SuppressWarnings("unchecked") // A cell that holds a Long holds a T.
  void update(
      int[] indexes, Fn2<T, Long, T> function, long[] arguments, int from, int count, int size)
      throws Exception {
    int first = 0;
    while (indexes[first] < 0) {
      first++;
    }
    set(indexes[first], function.call(get(indexes[first]), arguments[from + first]), size);
    for (int i = first + 1; i < count; i++) {
      int index = indexes[i];
      long argument = arguments[from + i];
      if (index < 0) {
        continue;
      } else if (boxes != Boxes.LONG) {
        set(index, function.call(get(index), argument), size);
        continue;
      }
      long[] all = bits;
      T result = function.call((T) Long.valueOf(all[index]), argument);
      if (result instanceof Long number) {
        all[index] = number;
      } else {
        set(index, result, size);
      }
    }
  }

  private @Nullable Object[] boxAll(int size) {
    @Nullable Object[] all = new Object[bits.length];
    for (int i = 0; boxes != null && i < size; i++) {
      all[i] = boxes.box(bits[i]);
    }
    boxes = null;
    bits = NO_BITS;
    return all;
  }

  void grow(int capacity) {
    if (objects == null) {
      bits = Arrays.copyOf(bits, capacity);
    } else {
      objects = Arrays.copyOf(objects, capacity);
    }
  }
}
