package dev.divvy;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.key.JoinTable;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins one partition of two sides. Where both fit into the task's memory, a {@link JoinTable} does
 * it, which makes a whole job a third shorter. Otherwise the cogroup does, which can spill. Both
 * give the same rows in the same blocks.
 *
 * @param keepsLeft whether left values that have no match stay, so that the right is optional
 * @param keepsRight the same for right values
 * @param <A> a left value, or an {@code Optional} of one
 * @param <B> a right value, or an {@code Optional} of one
 */
record Join<
        K extends @Nullable Object,
        V extends @Nullable Object,
        W extends @Nullable Object,
        A extends @Nullable Object,
        B extends @Nullable Object>(
    boolean keepsLeft, boolean keepsRight)
    implements PartitionStep.ZipBody<Pair<K, V>, Pair<K, W>, Cursor<Block<Pair<K, Pair<A, B>>>>> {
  /** The table numbers its rows with ints. */
  private static final long MAX_HELD = (long) JoinTable.ROW_BYTES << 28;

  @Override
  public Cursor<Block<Pair<K, Pair<A, B>>>> run(
      RowIterator<Pair<K, V>> left, RowIterator<Pair<K, W>> right, Scope scope) throws Exception {
    List<PairBatch<K, V>> lefts = new ArrayList<>();
    List<PairBatch<K, W>> rights = new ArrayList<>();
    long memory = Math.min(scope.task().workingMemory(), MAX_HELD);
    if (hold(right, rights, hold(left, lefts, memory)) >= 0) {
      JoinTable<K> table = new JoinTable<>();
      return new FromTable(table, table.add(lefts), table.add(rights));
    }
    return new FromIterator(
        ByKey.cogrouped(
            List.of(takingFrom(lefts), left),
            List.of(takingFrom(rights), right),
            scope,
            sides -> sides.joined(keepsLeft, keepsRight)));
  }

  /** Holds batches for as long as there is room, and returns what is left of that. */
  private <T extends @Nullable Object> long hold(
      RowIterator<Pair<K, T>> rows, List<PairBatch<K, T>> held, long room) {
    long left = room;
    while (left >= 0 && rows.hasNext()) {
      PairBatch<K, T> batch = PairBatch.of(rows.nextSpan(Integer.MAX_VALUE).batch());
      held.add(batch);
      left -= batch.bytes() + (long) JoinTable.ROW_BYTES * batch.rows();
    }
    return left;
  }

  /** The list lets go of each batch as it is read. */
  private <T extends @Nullable Object> RowIterator<Pair<K, T>> takingFrom(
      List<PairBatch<K, T>> held) {
    Collections.reverse(held);
    Cursor<PairBatch<K, T>> batches = () -> held.isEmpty() ? null : held.remove(held.size() - 1);
    return new RowIterator<>(batches);
  }

  /** Makes the rows as three columns, and no pairs. */
  private abstract class Rows implements Cursor<Block<Pair<K, Pair<A, B>>>> {
    final ObjectBatch.Builder<K> keys = new ObjectBatch.Builder<>();
    final ObjectBatch.Builder<A> lefts = new ObjectBatch.Builder<>();
    final ObjectBatch.Builder<B> rights = new ObjectBatch.Builder<>();

    /** Adds rows for as long as there is room. */
    abstract void fill();

    final boolean hasRoom() {
      return !keys.isFull() && !lefts.isFull() && !rights.isFull();
    }

    // The column holds the side's values, which may be null, or optionals of them.
    @SuppressWarnings({"unchecked", "NullAway"})
    final void add(@Nullable Object value, boolean isOptional, ObjectBatch.Builder<?> column) {
      ((ObjectBatch.Builder<Object>) column)
          .addUnboxing(isOptional ? Optional.ofNullable(value) : value);
    }

    @Override
    public final @Nullable Block<Pair<K, Pair<A, B>>> next() {
      fill();
      Batch<K> some = keys.build();
      return some == null
          ? null
          : new PairBatch<>(
              some, new PairBatch<>(requireNonNull(lefts.build()), requireNonNull(rights.build())));
    }
  }

  private final class FromIterator extends Rows {
    private final Iterator<Pair<K, Pair<V, W>>> rows;

    FromIterator(Iterator<Pair<K, Pair<V, W>>> rows) {
      this.rows = rows;
    }

    @Override
    void fill() {
      while (hasRoom() && rows.hasNext()) {
        Pair<K, Pair<V, W>> row = rows.next();
        keys.addUnboxing(row.key());
        add(row.value().key(), keepsRight, lefts);
        add(row.value().value(), keepsLeft, rights);
      }
    }
  }

  private final class FromTable extends Rows {
    private final JoinTable<K> table;
    private final JoinTable.Side<V> left;
    private final JoinTable.Side<W> right;

    // The latest row that was made.
    private int key = -1;
    private int leftRow = JoinTable.NONE;
    private int rightRow = JoinTable.NONE;

    FromTable(JoinTable<K> table, JoinTable.Side<V> left, JoinTable.Side<W> right) {
      this.table = table;
      this.left = left;
      this.right = right;
    }

    @Override
    void fill() {
      while (hasRoom() && advance()) {
        table.addKeyTo(key, keys);
        addRow(left, leftRow, keepsRight, lefts);
        addRow(right, rightRow, keepsLeft, rights);
      }
    }

    private boolean advance() {
      rightRow = right.after(rightRow);
      if (rightRow != JoinTable.NONE) {
        return true;
      }
      leftRow = left.after(leftRow);
      if (leftRow != JoinTable.NONE) {
        rightRow = right.first(key);
        return true;
      }
      while (key + 1 < table.keys()) {
        key++;
        if ((keepsRight || left.first(key) != JoinTable.NONE)
            && (keepsLeft || right.first(key) != JoinTable.NONE)) {
          leftRow = left.first(key);
          rightRow = right.first(key);
          return true;
        }
      }
      return false;
    }

    @SuppressWarnings("unchecked") // A column that is not optional holds the side's values.
    private <T extends @Nullable Object> void addRow(
        JoinTable.Side<T> side, int row, boolean isOptional, ObjectBatch.Builder<?> column) {
      if (isOptional) {
        add(row == JoinTable.NONE ? null : side.value(row), true, column);
      } else {
        side.addTo(row, (ObjectBatch.Builder<T>) column);
      }
    }
  }
}
