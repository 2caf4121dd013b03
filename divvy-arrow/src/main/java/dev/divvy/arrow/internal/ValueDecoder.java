package dev.divvy.arrow.internal;

import dev.divvy.table.internal.vector.ValueList;

/** Reads the values of some slots of a leaf, none of which is null. */
final class ValueDecoder {
  /** The least that is fetched of a buffer that views point into. */
  private static final int VIEWED_BYTES = 16 << 10;

  /** With more buffers than this, only the one in use keeps what was fetched of it. */
  private static final int MAX_KEPT = 64;

  private ValueDecoder() {}

  static ValueList decode(ArrowArray array, Picks picks) {
    if (picks.count() == 0) {
      return new ValueList(array.layout().storage().width(), 0, 0);
    }
    return switch (array.layout().shape()) {
      case BITS -> booleans(array, picks);
      case VARYING -> varying(array, picks);
      case VIEWS -> viewed(array, picks);
      default -> FixedValues.fromArrow(array.layout(), fixed(array, picks));
    };
  }

  private static ValueList booleans(ArrowArray array, Picks picks) {
    Region.Slice bits = array.bits(1, picks.from(), picks.span());
    byte[] values = new byte[picks.count()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (byte) bits.bit(picks.firstBit() + picks.place(i));
    }
    return new ValueList(1, values, 0, values.length, values.length);
  }

  private static ValueList fixed(ArrowArray array, Picks picks) {
    int width = array.layout().width();
    Region.Slice slots = array.slots(1, picks.from(), picks.span());
    ValueList all =
        new ValueList(width, slots.data(), slots.at(), slots.data().length, picks.span());
    int[] places = picks.places();
    if (places == null) {
      return all;
    }
    Limits.require((long) width * picks.count(), "a row");
    ValueList picked = new ValueList(width, picks.count(), 0);
    picked.addEach(all, places, 0, picks.count());
    return picked;
  }

  private static ValueList varying(ArrowArray array, Picks picks) {
    int width = array.layout().width();
    Region.Slice offsets = array.slots(1, picks.from(), picks.span() + 1);
    long first = offsets.number(0, width);
    long last = offsets.number(picks.span(), width);
    Region.Slice data = array.buffer(2).read(first, last - first);
    long bytes = 0;
    for (int i = 0; i < picks.count(); i++) {
      long start = offsets.number(picks.place(i), width);
      long end = offsets.number(picks.place(i) + 1, width);
      DamageException.unless(
          first <= start && start <= end && end <= last, "its offsets are out of order");
      bytes += 4 + end - start;
    }
    ValueList values = new ValueList(-1, picks.count(), Limits.require(bytes, "a row") + 16);
    for (int i = 0; i < picks.count(); i++) {
      int place = picks.place(i);
      values.add(
          data.data(),
          data.at() + (int) (offsets.number(place, width) - first),
          data.at() + (int) (offsets.number(place + 1, width) - first));
    }
    return values;
  }

  /** A view has a length, and then the value itself or its start, its buffer and its offset. */
  private static ValueList viewed(ArrowArray array, Picks picks) {
    Region.Slice views = array.slots(1, picks.from(), picks.span());
    long bytes = 0;
    for (int i = 0; i < picks.count(); i++) {
      long length = views.number(4 * picks.place(i), 4);
      DamageException.unless(length >= 0, "a view has a negative length");
      bytes += 4 + length;
    }
    ValueList values = new ValueList(-1, picks.count(), Limits.require(bytes, "a row") + 16);
    Region last = null;
    for (int i = 0; i < picks.count(); i++) {
      int view = 4 * picks.place(i);
      int length = (int) views.number(view, 4);
      if (length <= FieldLayout.MAX_INLINE) {
        int at = views.at() + 4 * view + 4;
        values.add(views.data(), at, at + length);
        continue;
      }
      int index = (int) views.number(view + 2, 4);
      Region buffer = array.buffer(index < 0 ? -1 : 2 + index);
      if (last != null && last != buffer && array.buffers() > MAX_KEPT) {
        last.release();
      }
      last = buffer;
      Region.Slice value = buffer.readAhead(views.number(view + 3, 4), length, VIEWED_BYTES);
      values.add(value.data(), value.at(), value.at() + length);
    }
    return values;
  }
}
