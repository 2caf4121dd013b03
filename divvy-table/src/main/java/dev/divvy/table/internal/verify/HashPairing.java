package dev.divvy.table.internal.verify;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the rows of one bucket by their hashes. Its table has a slot for each key and not for each
 * row, so a hot key takes no memory. If there are too many keys, the bucket is divided again.
 */
final class HashPairing {
  /**
   * What has become of some rows.
   *
   * @param pairs the keys that each side has once, with the same values
   * @param others the positions of the rows of all other keys
   */
  @SuppressWarnings("ArrayRecordComponent") // Nobody compares them.
  record Result(long pairs, long[] others) implements Serializable {}

  /** The flag of a position that is one of B's. */
  static final long OF_B = 1L << 62;

  private static final List<Field> FIELDS =
      Stream.of("key", "row", "position")
          .map(name -> Field.of(name, Type.LONG).nullable(false))
          .toList();

  private static final int PARTS = 16;

  // The low bits of a slot's first word say which rows its key has. The others are the key's hash.
  private static final long IN_A = 1;
  private static final long IN_B = 2;
  private static final long REPEATS = 4;
  private static final long FLAGS = 7;

  /** Two words for each slot. The second is the hash of A's row less that of B's. */
  private final long[] table;

  private int room;

  private HashPairing(int slots) {
    this.table = new long[2 * slots];
    this.room = slots - slots / 4;
  }

  /** Takes the hashes of some neighbouring rows, and the position of the first. */
  static Block<RowRef> entries(long[] keys, long[] rows, long first) {
    long[] positions = new long[keys.length];
    Arrays.setAll(positions, row -> first + row);
    List<Vector> leaves = new ArrayList<>();
    for (long[] numbers : List.of(keys, rows, positions)) {
      ValueList values = new ValueList(Long.BYTES, numbers.length, 0);
      values.addNumbers(numbers, numbers.length);
      leaves.add(Vector.required(values));
    }
    return ColumnBatch.ofLeaves(FIELDS, leaves, keys.length);
  }

  /**
   * The bucket of each entry, among a power of two.
   *
   * @param used how many of the top bits of the keys' hashes have chosen buckets before
   */
  static int[] route(Batch<RowRef> entries, int used, int buckets) {
    ValueList keys = ((ColumnBatch) entries).vector(0).values;
    int shift = Long.SIZE - Integer.numberOfTrailingZeros(buckets);
    int[] bucketOfRow = new int[keys.count];
    for (int row = 0; row < bucketOfRow.length; row++) {
      bucketOfRow[row] = (int) (keys.number(row) << used >>> shift);
    }
    return bucketOfRow;
  }

  /** Pairs the entries of one of so many buckets. */
  static Cursor<Block<Result>> of(Cursor<Block<RowRef>> entries, int buckets, Task task) {
    return Cursor.<Block<Result>>lazy(
            () -> {
              SpillableBuffer buffer = task.openBuffer();
              return Cursor.<Block<Result>>lazy(
                      () ->
                          pair(
                              joined(entries).map(buffer::keep).toList(),
                              Integer.numberOfTrailingZeros(buckets),
                              buffer,
                              task))
                  .onClose(buffer::close);
            })
        .onClose(entries::close);
  }

  /** A shuffle leaves many small blocks. */
  private static Cursor<Batch<RowRef>> joined(Cursor<Block<RowRef>> entries) {
    return Morsel.gather(entries, Long.MAX_VALUE, Morsel.MAX_BYTES / 4)
        .flatMap(morsel -> Cursor.over(morsel.load()));
  }

  private static Cursor<Block<Result>> pair(
      List<Block<RowRef>> held, int used, SpillableBuffer buffer, Task task) {
    long rows = held.stream().mapToLong(Block::rows).sum();
    long mostSlots = Math.min(1 << 24, Math.max(1 << 10, task.workingMemory() / (2 * Long.BYTES)));
    HashPairing keys = new HashPairing((int) Long.highestOneBit(Math.min(mostSlots, 2 * rows + 8)));
    for (Block<RowRef> block : held) {
      task.checkCancelled();
      if (!RowBatch.load(block).toList().stream().allMatch(keys::add)) {
        return Cursor.over(divide(held, used, buffer))
            .flatMap(part -> pair(part, used + Integer.numberOfTrailingZeros(PARTS), buffer, task));
      }
    }
    return Cursor.over(held)
        .<RowBatch>flatMap(RowBatch::load)
        .map(keys::resultOf)
        .map(result -> ObjectBatch.of(new Object[] {result}, 48 + 8L * result.others().length));
  }

  private static List<List<Block<RowRef>>> divide(
      List<Block<RowRef>> held, int used, SpillableBuffer buffer) {
    List<List<Block<RowRef>>> parts =
        Stream.<List<Block<RowRef>>>generate(ArrayList::new).limit(PARTS).toList();
    joined(Cursor.over(held))
        .drain(
            batch -> {
              List<@Nullable Batch<RowRef>> pieces =
                  batch.scatter(route(batch, used, PARTS), PARTS);
              for (int part = 0; part < PARTS; part++) {
                Batch<RowRef> piece = pieces.get(part);
                if (piece != null) {
                  parts.get(part).add(buffer.keep(piece));
                }
              }
            });
    return parts;
  }

  /** Returns false if the table is full. */
  private boolean add(RowBatch entries) {
    ValueList keys = ((ColumnBatch) entries).vector(0).values;
    ValueList rows = ((ColumnBatch) entries).vector(1).values;
    ValueList positions = ((ColumnBatch) entries).vector(2).values;
    for (int i = 0; i < keys.count && room > 0; i++) {
      long key = keys.number(i) & ~FLAGS;
      int slot = slotOf(key);
      boolean isOfA = positions.number(i) < OF_B;
      long side = isOfA ? IN_A : IN_B;
      room -= table[slot] == 0 ? 1 : 0;
      table[slot] |= key | ((table[slot] & side) == 0 ? side : REPEATS);
      table[slot + 1] += isOfA ? rows.number(i) : -rows.number(i);
    }
    return room > 0;
  }

  private int slotOf(long key) {
    int mask = table.length - 2;
    int slot = (int) (key >>> 2) & mask;
    while (table[slot] != 0 && (table[slot] & ~FLAGS) != key) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private Result resultOf(RowBatch entries) {
    ValueList keys = ((ColumnBatch) entries).vector(0).values;
    ValueList positions = ((ColumnBatch) entries).vector(2).values;
    long[] others = new long[keys.count];
    int count = 0;
    long pairs = 0;
    for (int i = 0; i < keys.count; i++) {
      int slot = slotOf(keys.number(i) & ~FLAGS);
      if ((table[slot] & FLAGS) != (IN_A | IN_B) || table[slot + 1] != 0) {
        others[count++] = positions.number(i);
      } else if (positions.number(i) < OF_B) {
        pairs++;
      }
    }
    return new Result(pairs, Arrays.copyOf(others, count));
  }
}
