package dev.divvy.table.internal.format.text;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** How the records of a text format are found and understood. Equal syntaxes read bytes alike. */
public interface Syntax extends Serializable {
  /** How much of a text is read ahead to learn what kind it is. */
  int MAX_LOOK_BYTES = 16 << 20;

  /**
   * Every record is shorter than this, in reading and in writing. It bounds the memory that a
   * missing quote or line end can cost.
   */
  int MAX_RECORD_BYTES =
      (int) Math.max(MAX_LOOK_BYTES, Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 16));

  LineEnd lineEnd();

  /**
   * Takes records for as long as the scan wants more. It returns early at a record that runs past
   * the bytes at hand.
   */
  void scan(ScanState scan);

  /**
   * As {@link #scan}, for records that it has taken before. What follows them is not their file's.
   */
  default void rescan(ScanState scan) {
    scan(scan);
  }

  /** Where a record probably starts after {@code from}, which may lie in the middle of one. */
  default int guessStart(byte[] bytes, int from, int limit) {
    return LineEnd.nextLine(bytes, from, limit);
  }

  /** Whether each record is one JSON value. */
  default boolean isJson() {
    return false;
  }

  /** As {@link RowBatch#decode}. */
  ColumnBatch decode(TextBatch batch, Projection projection);

  /** Changes the columns of a batch of this syntax, and decodes no value. */
  TextBatch project(TextBatch batch, Projection projection);

  /** Returns null unless the projection takes just one stretch of bytes out of each record. */
  default @Nullable Omission omission(TextBatch batch, Projection projection) {
    return null;
  }
}
