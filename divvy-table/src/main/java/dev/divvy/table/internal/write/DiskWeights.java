package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import java.util.Arrays;

/** Bytes on disk, told from bytes as they are held by one ratio for each stretch of rows. */
final class DiskWeights implements PrefixWeights {
  private final PrefixWeights held;
  private final long[] heldBefore;
  private final long[] diskBefore;

  /** Takes the size of each stretch, as it is held and on disk. */
  DiskWeights(PrefixWeights held, long[] heldSizes, long[] diskSizes) {
    this.held = held;
    this.heldBefore = Layout.runningTotals(heldSizes);
    this.diskBefore =
        Layout.runningTotals(Arrays.stream(diskSizes).map(size -> Math.max(1, size)).toArray());
  }

  private long scale(long bytes) {
    int stretch = PrefixWeights.lastAtMost(heldBefore, bytes);
    if (stretch == heldBefore.length - 1) {
      return diskBefore[stretch];
    }
    double share =
        (double) (bytes - heldBefore[stretch]) / (heldBefore[stretch + 1] - heldBefore[stretch]);
    return diskBefore[stretch] + (long) (share * (diskBefore[stretch + 1] - diskBefore[stretch]));
  }

  @Override
  public long weightBefore(long row) {
    return row == 0 ? 0 : scale(held.weightBefore(row));
  }

  @Override
  public long rowsWithin(long weight) {
    long fits = 0;
    long tooMuch = heldBefore[heldBefore.length - 1] + 1;
    while (tooMuch - fits > 1) {
      long middle = (fits + tooMuch) >>> 1;
      if (scale(middle) <= weight) {
        fits = middle;
      } else {
        tooMuch = middle;
      }
    }
    return held.rowsWithin(fits);
  }
}
