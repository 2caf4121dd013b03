package dev.divvy.table.internal.verify;

import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.vector.ColumnBatch;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The {@link Fingerprints} of some rows' keys, and of their values together with the key. */
final class KeyedHashes {
  /**
   * For each column, the sum over A's rows of the hash of the key and the value, less that over
   * B's. A column whose sum is 0 has the same values for each key on both sides.
   */
  @SuppressWarnings("ArrayRecordComponent") // Nobody compares them.
  record Sums(long rows, long[] ofColumn) implements Serializable {
    Sums plus(Sums other) {
      long[] both = new long[ofColumn.length];
      Arrays.setAll(both, column -> ofColumn[column] + other.ofColumn[column]);
      return new Sums(rows + other.rows, both);
    }
  }

  final long[] ofKey;
  final long[] ofRow;
  final Sums sums;

  /** Takes the positions of the key's columns. */
  KeyedHashes(ColumnBatch batch, Fingerprints fingerprints, int[] key, boolean isOfA) {
    ofKey = new long[batch.rows()];
    ofRow = new long[batch.rows()];
    for (int column : key) {
      fingerprints.add(batch, column, ofKey);
    }
    long[] ofColumn = new long[batch.fields().size()];
    long[] ofCell = new long[batch.rows()];
    for (int column :
        IntStream.range(0, ofColumn.length)
            .filter(each -> IntStream.of(key).noneMatch(own -> own == each))
            .toArray()) {
      start(ofCell, Hash.mix(column, 0));
      fingerprints.add(batch, column, ofCell);
      ofColumn[column] = (isOfA ? 1 : -1) * addToRows(ofCell);
    }
    sums = new Sums(batch.rows(), ofColumn);
  }

  /** Each column has a salt of its own, so that values which change places change the row's sum. */
  private void start(long[] ofCell, long salt) {
    for (int row = 0; row < ofCell.length; row++) {
      ofCell[row] = ofKey[row] + salt;
    }
  }

  private long addToRows(long[] ofCell) {
    long sum = 0;
    for (int row = 0; row < ofCell.length; row++) {
      ofRow[row] += ofCell[row];
      sum += ofCell[row];
    }
    return sum;
  }
}
