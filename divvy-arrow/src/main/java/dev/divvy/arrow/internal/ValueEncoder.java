package dev.divvy.arrow.internal;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;

/** Writes the values of a leaf into the slots that are not null. */
final class ValueEncoder {
  private ValueEncoder() {}

  static void encode(FieldLayout layout, ValueList values, Slots slots, OutgoingBatch out) {
    switch (layout.shape()) {
      case BITS -> booleans(layout, values, slots, out);
      case FIXED -> fixed(layout, FixedValues.toArrow(layout, values), slots, out);
      case VARYING -> varying(layout, values, slots, out);
      case VIEWS -> viewed(layout, values, slots, out);
      default -> {}
    }
  }

  private static void booleans(
      FieldLayout layout, ValueList values, Slots slots, OutgoingBatch out) {
    byte[] bits = new byte[(slots.count() + 7) / 8];
    for (int slot = 0, at = values.base(); slot < slots.count(); slot++) {
      if (slots.reaches(slot, layout.def())) {
        bits[slot >> 3] |= (byte) ((values.data[at++] & 1) << (slot & 7));
      }
    }
    out.addBuffer(bits, 0, bits.length);
  }

  private static void fixed(FieldLayout layout, ValueList values, Slots slots, OutgoingBatch out) {
    if (values.count == slots.count()) {
      out.addBuffer(values.data, values.base(), values.bytes());
      return;
    }
    int width = values.width;
    byte[] spread = new byte[Limits.require((long) width * slots.count(), "a row")];
    for (int slot = 0, value = 0, def = layout.def(); slot < slots.count(); slot++) {
      if (slots.reaches(slot, def) && (width == 8 || width == 4)) {
        FixedValues.put(spread, slot, width, values.number(value++));
      } else if (slots.reaches(slot, def)) {
        System.arraycopy(values.data, values.start(value++), spread, width * slot, width);
      }
    }
    out.addBuffer(spread, 0, spread.length);
  }

  private static void varying(
      FieldLayout layout, ValueList values, Slots slots, OutgoingBatch out) {
    int width = layout.width();
    int[] starts = values.offsets();
    byte[] offsets = new byte[width * (slots.count() + 1)];
    byte[] data = new byte[values.bytes() - 4 * values.count + 16];
    int end = 0;
    for (int slot = 0, value = 0, def = layout.def(); slot < slots.count(); slot++) {
      if (slots.reaches(slot, def)) {
        int start = starts[value++] + 4;
        Swar.copy(values.data, start, data, end, starts[value] - start);
        end += starts[value] - start;
      }
      FixedValues.put(offsets, slot + 1, width, end);
    }
    out.addBuffer(offsets, 0, offsets.length);
    out.addBuffer(data, 0, end);
  }

  /** All views point into one buffer. */
  private static void viewed(FieldLayout layout, ValueList values, Slots slots, OutgoingBatch out) {
    byte[] views = new byte[FieldLayout.VIEW_BYTES * slots.count()];
    byte[] data = new byte[values.bytes() - 4 * values.count];
    int end = 0;
    for (int slot = 0, value = 0; slot < slots.count(); slot++) {
      if (slots.reaches(slot, layout.def())) {
        int start = values.start(value);
        int length = values.end(value++) - start;
        boolean isInline = length <= FieldLayout.MAX_INLINE;
        FixedValues.put(views, 4 * slot, 4, length);
        System.arraycopy(
            values.data, start, views, FieldLayout.VIEW_BYTES * slot + 4, isInline ? length : 4);
        if (!isInline) {
          FixedValues.put(views, 4 * slot + 3, 4, end);
          System.arraycopy(values.data, start, data, end, length);
          end += length;
        }
      }
    }
    out.addBuffer(views, 0, views.length);
    out.addDataBuffer(data, end);
  }
}
