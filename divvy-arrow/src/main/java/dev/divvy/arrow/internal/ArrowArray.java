package dev.divvy.arrow.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One array of a record batch. Its slots are read in ranges, and nothing that it states is trusted.
 *
 * @param nulls how many of its slots are said to be null
 */
record ArrowArray(
    FieldLayout layout,
    long length,
    long nulls,
    BatchBody body,
    int firstBuffer,
    int buffers,
    List<ArrowArray> children) {

  /** What a slot takes in Divvy's levels. */
  private static final int LEVEL_BYTES = 2;

  /** No array has more slots, so that no product of a slot and a width overflows. */
  private static final long MAX_SLOTS = 1L << 40;

  /** The columns of a batch. */
  static List<ArrowArray> columnsOf(
      List<FieldLayout> layouts, IpcMessage.OfBatch batch, BatchBody body) {
    Walk walk = new Walk(batch, body);
    List<ArrowArray> columns = walk.take(layouts);
    DamageException.unless(
        2 * walk.nodes == batch.nodes().length
            && walk.buffers == body.bufferCount()
            && batch.rows() >= 0
            && batch.rows() <= MAX_SLOTS
            && columns.stream().allMatch(column -> column.length == batch.rows()),
        Walk.MISMATCH);
    return columns;
  }

  /** Hands out the nodes and the buffers of a batch, depth first. */
  private static final class Walk {
    static final String MISMATCH = "a record batch does not match the schema";

    private final IpcMessage.OfBatch batch;
    private final BatchBody body;
    private int nodes;
    private int buffers;
    private int views;

    Walk(IpcMessage.OfBatch batch, BatchBody body) {
      this.batch = batch;
      this.body = body;
    }

    List<ArrowArray> take(List<FieldLayout> layouts) {
      List<ArrowArray> arrays = new ArrayList<>(layouts.size());
      for (FieldLayout layout : layouts) {
        long data = 0;
        if (layout.shape() == FieldLayout.Shape.VIEWS) {
          data = views < batch.dataBuffers().length ? batch.dataBuffers()[views++] : -1;
        }
        int first = buffers;
        DamageException.unless(
            2 * nodes < batch.nodes().length
                && data >= 0
                && data <= body.bufferCount() - first - layout.shape().buffers,
            MISMATCH);
        long length = batch.nodes()[2 * nodes];
        long nulls = batch.nodes()[2 * nodes++ + 1];
        DamageException.unless(length >= 0 && length <= MAX_SLOTS, MISMATCH);
        int count = layout.shape().buffers + (int) data;
        buffers += count;
        arrays.add(
            new ArrowArray(layout, length, nulls, body, first, count, take(layout.children())));
      }
      return arrays;
    }
  }

  /**
   * What it and the arrays below it decode to. It refuses buffers that are too short for their
   * slots.
   */
  long checkedBytes() {
    long bytes = length;
    for (int i = 0; i < buffers; i++) {
      long size = body.size(firstBuffer + i);
      long slots =
          i != 1
              ? length
              : layout.shape() == FieldLayout.Shape.BITS ? 8 * size : size / layout.width();
      DamageException.unless(slots >= length, "a buffer is too short for its array");
      bytes += size;
    }
    for (ArrowArray child : children) {
      DamageException.unless(
          layout.shape() == FieldLayout.Shape.STRUCT
              ? child.length >= length
              : layout.shape() != FieldLayout.Shape.FIXED_LIST
                  || child.length >= (double) length * layout.listSize(),
          "an array is too short for its parent");
      bytes += child.checkedBytes();
    }
    return bytes;
  }

  Region buffer(int index) {
    DamageException.unless(index >= 0 && index < buffers, "a view points to no buffer");
    return body.buffer(firstBuffer + index);
  }

  void require(long from, long count) {
    DamageException.unless(
        from >= 0 && count >= 0 && count <= length - from, "an offset points outside its array");
  }

  /** Some bits of a buffer. The first of them has the index {@code from % 8}. */
  Region.Slice bits(int buffer, long from, int count) {
    return buffer(buffer).read(from >> 3, ((from & 7) + count + 7) >> 3);
  }

  /** As {@link #bits}, with a one for each slot that is not null; or null if none is. */
  Region.@Nullable Slice validity(long from, int count) {
    return nulls == 0 ? null : bits(0, from, count);
  }

  /** Some values, indices, offsets, sizes or views. */
  Region.Slice slots(int buffer, long from, int count) {
    return buffer(buffer).read(from * layout.width(), (long) count * layout.width());
  }

  /**
   * About what some slots decode to. It stops looking once that is more than enough, and reads only
   * offsets, from the first of the slots on.
   */
  long weigh(long from, long count, long enough) {
    require(from, count);
    long bytes = (long) Math.min(1L << 50, (double) count * (LEVEL_BYTES + layout.width()));
    if (count == 0 || bytes > enough) {
      return bytes;
    }
    int width = layout.width();
    int slots = (int) count;
    switch (layout.shape()) {
      case VARYING, LIST -> {
        Region.Slice offsets = slots(1, from, slots + 1);
        long start = offsets.number(0, width);
        long size = offsets.number(slots, width) - start;
        if (children.isEmpty()) {
          buffer(2).require(start, size);
        }
        bytes += children.isEmpty() ? size : children.get(0).weigh(start, size, enough - bytes);
      }
      case VIEWS -> {
        Region.Slice views = slots(1, from, slots);
        Region.Slice valid = validity(from, slots);
        for (int i = 0; i < slots; i++) {
          bytes +=
              valid == null || valid.bit((int) (from & 7) + i) != 0
                  ? Math.max(0, views.number(4 * i, 4))
                  : 0;
        }
      }
      case LIST_VIEWS -> bytes += weighListViews(from, slots, enough - bytes);
      case FIXED_LIST ->
          bytes +=
              children
                  .get(0)
                  .weigh(from * layout.listSize(), count * layout.listSize(), enough - bytes);
      case STRUCT -> {
        for (ArrowArray child : children) {
          bytes += child.weigh(from, count, enough - bytes);
        }
      }
      default -> {}
    }
    return bytes;
  }

  /**
   * All that lies between the views is read, and what several of them show counts several times.
   */
  private long weighListViews(long from, int count, long enough) {
    Region.Slice offsets = slots(1, from, count);
    Region.Slice sizes = slots(2, from, count);
    long first = Long.MAX_VALUE;
    long end = 0;
    double sum = 0;
    for (int i = 0; i < count; i++) {
      long start = offsets.number(i, layout.width());
      long size = sizes.number(i, layout.width());
      if (size != 0) {
        children.get(0).require(start, size);
        first = Math.min(first, start);
        end = Math.max(end, start + size);
        sum += (double) size;
      }
    }
    return end == 0
        ? 0
        : (long)
            Math.min(
                1L << 50,
                Math.max(1, sum / (end - first))
                    * children.get(0).weigh(first, end - first, enough));
  }
}
