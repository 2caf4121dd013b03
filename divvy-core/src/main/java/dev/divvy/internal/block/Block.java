package dev.divvy.internal.block;

import java.io.Serializable;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows of one partition. A block is immutable.
 *
 * <p>A block is either a {@link Batch}, whose rows are in memory, or a reference to rows that lie
 * elsewhere: in an input file, in a spill file, in a formula. A reference takes next to no memory,
 * and the verbs count, slice and move it without reading it.
 *
 * @param <T> the rows
 */
public interface Block<T extends @Nullable Object> extends Sized {
  int rows();

  /** The size of the rows in their own format. For Java objects it is an estimate of the heap. */
  @Override
  long bytes();

  /** The rows from {@code from} up to, but without, {@code to}. */
  Block<T> slice(int from, int to);

  /** Brings the rows into memory, a bounded batch at a time. */
  Cursor<Batch<T>> load();

  /** The form that the rows have in memory, if they are or have been there. */
  default Batch.@Nullable Kind<T> kind() {
    return null;
  }

  /** The same rows as blocks that are each small enough to be loaded whole. */
  default Cursor<? extends Block<T>> inPieces() {
    return bytes() > Morsel.MAX_BYTES ? load() : Cursor.of(this);
  }

  /**
   * The same pieces. A block that meets a large value while it makes them tells {@code admission}
   * the size before it reads the value.
   */
  default Cursor<? extends Block<T>> inPieces(LongConsumer admission) {
    return inPieces();
  }

  /**
   * Estimates the bytes that must be in memory at once to read it. A batch needs all of its bytes.
   * A reference gives the size of its mean row, so one of its rows may need far more.
   */
  default long leastLoad() {
    return kind() != null ? bytes() : bytes() / Math.max(1, rows());
  }

  /** The memory that all of {@link #inPieces} takes, where making them is slow work; or else 0. */
  default long bytesOfPieces() {
    return 0;
  }

  /**
   * The same rows as blocks that state what they decode to. A reference can only estimate that, and
   * is far too low where long values repeat.
   */
  default Cursor<? extends Block<T>> weighed() {
    return Cursor.of(this);
  }

  /** Where the rows lie among the bytes. Unless a format knows better, evenly. */
  default Offsets offsets() {
    return Offsets.even(rows(), bytes());
  }

  /** Better offsets, if there are any. Finding them takes about as long as reading the rows. */
  default Optional<Offsets> closerOffsets() {
    return Optional.empty();
  }

  /** The bytes before each row of a block, and before its end. */
  interface Offsets extends Serializable {
    long before(int row);

    /** Of rows that are all of one size. */
    static Offsets even(int rows, long bytes) {
      return row -> row == rows ? bytes : (long) ((double) bytes * row / rows);
    }
  }
}
