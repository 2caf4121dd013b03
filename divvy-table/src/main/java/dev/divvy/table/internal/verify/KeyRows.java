package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.verify.Unmatched.Counts;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one key.
 *
 * @param unmatched those that have no equal on the other side
 * @param ofA one such row of A, if there is any
 * @param ofB the same for B
 */
record KeyRows(Counts all, Counts unmatched, @Nullable Cells ofA, @Nullable Cells ofB) {
  /** As in a {@link Suspect}. */
  @SuppressWarnings("ArrayRecordComponent") // Nobody compares them.
  record Cells(long position, long[] hashes) {}

  static KeyRows of(Suspect row) {
    long surplus = row.counts().a() - row.counts().b();
    Cells cells = new Cells(row.position(), row.cells());
    return new KeyRows(
        row.counts(),
        new Counts(Math.max(0, surplus), Math.max(0, -surplus)),
        surplus > 0 ? cells : null,
        surplus < 0 ? cells : null);
  }

  KeyRows plus(KeyRows other) {
    return new KeyRows(
        all.plus(other.all),
        unmatched.plus(other.unmatched),
        ofA != null ? ofA : other.ofA,
        ofB != null ? ofB : other.ofB);
  }

  boolean repeats() {
    return all.a() > 1 || all.b() > 1;
  }

  boolean differ() {
    return unmatched.a() + unmatched.b() > 0;
  }

  /** With more than one row on a side, nothing would tell which of them has become which. */
  boolean isChange() {
    return unmatched.a() == 1 && unmatched.b() == 1;
  }

  /** The positions of the columns in which a change lies. */
  IntStream changedColumns() {
    long[] first = requireNonNull(ofA).hashes();
    long[] second = requireNonNull(ofB).hashes();
    return IntStream.range(0, first.length).filter(column -> first[column] != second[column]);
  }
}
