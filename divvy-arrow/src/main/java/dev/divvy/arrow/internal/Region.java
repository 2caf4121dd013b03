package dev.divvy.arrow.internal;

import dev.divvy.internal.spill.SpillFile;
import dev.divvy.table.internal.vector.ValueList;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Bytes that are read by their position. It keeps what was read last, and does not fetch that again
 * for a read that starts inside it. One thread uses it.
 */
final class Region {
  /** Fetches bytes that are known to exist. */
  interface Filler {
    void fill(long position, byte[] into, int at, int count);
  }

  /** Bytes from some place in an array on. Nobody changes them. */
  @SuppressWarnings("ArrayRecordComponent")
  record Slice(byte[] data, int at) {
    /** One of an array of signed integers of 1, 2, 4 or 8 bytes. */
    long number(int index, int width) {
      int first = at + index * width;
      return width == 2
          ? data[first + 1] << 8 | (data[first] & 0xFF)
          : ValueList.number(data, first, width);
    }

    /** One of an array of bits, as 0 or 1. */
    int bit(int index) {
      return data[at + (index >> 3)] >> (index & 7) & 1;
    }
  }

  private static final byte[] NOTHING = {};

  final long length;
  private final Filler filler;

  private byte[] held = NOTHING;
  private int heldAt;
  private long heldFrom;
  private long heldTo;

  Region(long length, Filler filler) {
    this.length = length;
    this.filler = filler;
  }

  /** Bytes that are in memory. */
  static Region of(Slice all, int length) {
    Region region =
        new Region(
            length,
            (position, into, at, count) ->
                System.arraycopy(all.data(), all.at() + (int) position, into, at, count));
    region.held = all.data();
    region.heldAt = all.at();
    region.heldTo = length;
    return region;
  }

  static Region of(SpillFile file, long from, long length) {
    return new Region(
        length,
        (position, into, at, count) ->
            file.read(from + position, ByteBuffer.wrap(into, at, count)));
  }

  void require(long from, long count) {
    DamageException.unless(
        from >= 0 && count >= 0 && count <= length - from,
        "a length or an offset points outside its data");
  }

  /** Some of the bytes, as a region of their own. */
  Region part(long from, long count) {
    require(from, count);
    return holds(from, count)
        ? of(read(from, count), (int) count)
        : new Region(
            count, (position, into, at, some) -> filler.fill(from + position, into, at, some));
  }

  private boolean holds(long from, long count) {
    return from >= heldFrom && from + count <= heldTo;
  }

  Slice read(long from, long count) {
    return readAhead(from, count, 0);
  }

  /** If it has to fetch anything, it fetches at least so many bytes, as far as there are any. */
  Slice readAhead(long from, long count, int least) {
    require(from, count);
    if (count == 0) {
      return new Slice(NOTHING, 0);
    } else if (!holds(from, count)) {
      byte[] fresh =
          new byte[Limits.require(Math.min(Math.max(count, least), length - from), "a row")];
      int kept = holds(from, 1) ? (int) (heldTo - from) : 0;
      if (kept > 0) {
        System.arraycopy(held, heldAt + (int) (from - heldFrom), fresh, 0, kept);
      }
      filler.fill(from + kept, fresh, kept, fresh.length - kept);
      held = fresh;
      heldAt = 0;
      heldFrom = from;
      heldTo = from + fresh.length;
    }
    return new Slice(held, heldAt + (int) (from - heldFrom));
  }

  /** Lets go of what was read last. */
  void release() {
    held = NOTHING;
    heldTo = heldFrom;
  }

  /** The bytes from a position on. None of them is kept. */
  InputStream stream(long from) {
    return new ArrayInput() {
      private long position = from;

      @Override
      public int read(byte[] into, int at, int wanted) {
        int count = (int) Math.min(wanted, length - position);
        filler.fill(position, into, at, count);
        position += count;
        return count == 0 && wanted > 0 ? -1 : count;
      }
    };
  }
}
