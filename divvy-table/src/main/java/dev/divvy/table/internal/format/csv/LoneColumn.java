package dev.divvy.table.internal.format.csv;

import static dev.divvy.table.internal.value.Swar.ONES;

import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.value.Swar;

/** Finds one column in every record of a batch. */
final class LoneColumn {

  /** The position of each byte's nth set bit, at {@code 8 * byte + n}. */
  private static final byte[] NTH_BIT = new byte[8 * 256];

  static {
    for (int bits = 0; bits < 256; bits++) {
      for (int rest = bits, n = 0; rest != 0; rest &= rest - 1) {
        NTH_BIT[8 * bits + n++] = (byte) Integer.numberOfTrailingZeros(rest);
      }
    }
  }

  private LoneColumn() {}

  /**
   * For each row, the field's start and its end. Both are -1 where a record is too short to have
   * it.
   */
  static int[] edges(CsvSyntax syntax, TextBatch batch, int column) {
    int[] left = batch.takeEdges(column);
    if (left != null) {
      return left;
    }
    int[] edges = new int[2 * batch.rows()];
    long[] separators = batch.separators();
    if (separators != null && syntax.width() > 1) {
      fromSeparators(separators, syntax.width() - 1, batch, column, edges);
      return edges;
    }
    Fields fields = new Fields(syntax, column + 1);
    for (int row = 0; row < batch.rows(); row++) {
      boolean hasIt =
          fields.splitLast(batch.data(), batch.start(row), batch.end(row)).count() > column;
      edges[2 * row] = hasIt ? fields.start(column) : -1;
      edges[2 * row + 1] = hasIt ? fields.end(column) : -1;
    }
    return edges;
  }

  /**
   * Every record has as many delimiters, so it is enough to count the bits that the scan has set.
   */
  private static void fromSeparators(
      long[] separators, int perRow, TextBatch batch, int column, int[] edges) {
    int word = -1;
    long sums = 0;
    int inWord = 0;
    // How many delimiters, from the start of the current word, come before the one that is wanted.
    int skip = Math.max(0, column - 1);
    for (int row = 0, rows = batch.rows(); row < rows; row++, skip += perRow) {

      while (skip >= inWord) {
        skip -= inWord;
        long x = separators[++word];
        x -= (x >>> 1) & 0x5555555555555555L;
        x = (x & 0x3333333333333333L) + ((x >>> 2) & 0x3333333333333333L);
        sums =
            ((x + (x >>> 4)) & 0x0F0F0F0F0F0F0F0FL)
                * ONES; // Byte i counts the bits of bytes 0 to i.
        inWord = (int) (sums >>> 56);
      }
      long bits = separators[word];
      int shift = 8 * Swar.sumOfBytes(((((skip * ONES) | (ONES << 7)) - sums) >>> 7) & ONES);
      int before = (int) ((sums << 8) >>> shift) & 0xFF;
      int bit = shift + NTH_BIT[8 * ((int) (bits >>> shift) & 0xFF) + skip - before];
      int found = 64 * word + bit;
      edges[2 * row] = column == 0 ? batch.start(row) : found + 1;
      edges[2 * row + 1] =
          column == 0 ? found : column == perRow ? batch.end(row) : next(separators, found + 1);
    }
  }

  /** The first bit that is set from a position on. There is one. */
  private static int next(long[] bits, int from) {
    int at = from;
    long ahead = bits[at >>> 6] >>> at;
    // The second shift is in two steps, since one of 64 would be none.
    ahead |= bits[Math.min(bits.length - 1, (at >>> 6) + 1)] << 1 << ~at;
    while (ahead == 0) {
      at = (at + 64) & ~63;
      ahead = bits[at >>> 6];
    }
    return at + Long.bitCount((ahead & -ahead) - 1);
  }
}
