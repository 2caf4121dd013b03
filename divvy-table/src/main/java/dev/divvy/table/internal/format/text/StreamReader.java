package dev.divvy.table.internal.format.text;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.vector.RowRef;
import org.jspecify.annotations.Nullable;

/** Scans a stream from front to back, and carries an unfinished record over to the next read. */
final class StreamReader implements Cursor<Block<RowRef>> {
  private static final int FIRST_BUFFER = 16 << 10;
  private static final int USUAL_BUFFER = RangeReader.RANGE_BYTES;

  private final TextFile text;
  private final Syntax syntax;
  private final ScanCollector collector;
  private byte[] buffer;
  private int start;
  private int limit;
  private boolean atEnd;

  StreamReader(TextFile text, int start, Syntax syntax, ScanCollector collector) {
    this.text = text;
    this.syntax = syntax;
    this.collector = collector;
    this.buffer = text.head(start + FIRST_BUFFER);
    this.start = start;
    this.limit = buffer.length;
    this.atEnd = text.headIsAll();
  }

  @Override
  public @Nullable Block<RowRef> next() {
    while (start < limit || !atEnd) {
      ScanState scan =
          new ScanState(
              buffer, start, start + USUAL_BUFFER, limit, atEnd, collector.passesFaults());
      syntax.scan(scan);
      Block<RowRef> block = collector.take(ScanResult.of(scan, syntax, false), -1);
      start = scan.position();
      if ((scan.wantsMore() || start == limit) && !atEnd) {
        refill();
      }
      if (block != null) {
        return block;
      }
    }
    return null;
  }

  private void refill() {
    int carried = limit - start;
    int size =
        Math.max(
            Math.min(4 * buffer.length, USUAL_BUFFER),
            (int) Math.min(4L * carried, Syntax.MAX_RECORD_BYTES + 2));
    byte[] next = size == buffer.length ? buffer : new byte[size];
    System.arraycopy(buffer, start, next, 0, carried);
    buffer = next;
    start = 0;
    limit = carried + text.read(buffer, carried, size);
    atEnd = limit < size;
  }
}
