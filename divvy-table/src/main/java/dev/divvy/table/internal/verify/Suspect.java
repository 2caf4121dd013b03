package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.verify.Unmatched.Counts;
import java.util.Iterator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A row that may have no equal on the other side, with how often each side has it.
 *
 * @param key as {@link CellText} writes it
 * @param position where one such row is, on either side, as {@link KeyMatcher} numbers rows
 * @param cells a hash of each value, which is the same for all values that are equal
 * @param ofA its values as A has them, if it does and they are wanted
 * @param ofB the same for B
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by their identity().
record Suspect(
    String key,
    long position,
    long[] cells,
    Counts counts,
    @Nullable Object @Nullable [] ofA,
    @Nullable Object @Nullable [] ofB) {
  /** Equal for rows with the same key and values. */
  String identity() {
    return key + ',' + Long.toHexString(LongStream.of(cells).reduce(0, Hash::mix));
  }

  /** Joins two of one identity. */
  Suspect plus(Suspect other) {
    return new Suspect(
        key,
        Math.min(position, other.position),
        cells,
        counts.plus(other.counts),
        ofA != null ? ofA : other.ofA,
        ofB != null ? ofB : other.ofB);
  }

  /** Its values, as often as one side has them more than the other. */
  Iterator<@Nullable Object[]> surplusValues() {
    long surplus = counts.a() - counts.b();
    return LongStream.range(0, Math.abs(surplus))
        .<@Nullable Object[]>mapToObj(i -> requireNonNull(surplus > 0 ? ofA : ofB))
        .iterator();
  }
}
