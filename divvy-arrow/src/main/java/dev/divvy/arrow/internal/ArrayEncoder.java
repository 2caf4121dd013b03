package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the levels of a batch's vectors into Arrow's bitmaps and offsets, from each column down.
 */
final class ArrayEncoder {
  /**
   * The innermost list around an array.
   *
   * @param def the level from which an entry is an element of it; 0 if there is no such list
   * @param fillers which of the array's slots have no entry, or null if all have one
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Within(int def, boolean @Nullable [] fillers) {}

  private final List<Vector> leaves;
  private final OutgoingBatch out;

  private ArrayEncoder(List<Vector> leaves, OutgoingBatch out) {
    this.leaves = leaves;
    this.out = out;
  }

  static OutgoingBatch encode(
      List<FieldLayout> columns, List<Vector> leaves, int rows, Compression codec) {
    ArrayEncoder encoder = new ArrayEncoder(leaves, new OutgoingBatch(rows, codec));
    columns.forEach(column -> encoder.encode(column, new Within(0, null)));
    return encoder.out;
  }

  private void encode(FieldLayout layout, Within within) {
    Vector first = leaves.get(layout.firstLeaf());
    Slots slots = withFillers(slotsOf(first, layout.rep(), within.def()), first, within.fillers());
    addValidity(layout, slots);
    switch (layout.shape()) {
      case STRUCT -> layout.children().forEach(child -> encode(child, within));
      case LIST, LIST_VIEWS -> {
        addOffsets(layout, sizesOf(first, layout, within, slots.count()));
        encode(layout.children().get(0), new Within(layout.def() + 1, null));
      }
      case FIXED_LIST ->
          encode(
              layout.children().get(0),
              new Within(
                  layout.def() + 1,
                  fillersOf(layout, slots, sizesOf(first, layout, within, slots.count()))));
      case INDICES -> out.addIndices(layout, first, slots);
      default -> ValueEncoder.encode(layout, first.withoutDictionary().values, slots, out);
    }
  }

  /** An entry starts a slot unless it goes on with a list inside one, or ends above the array. */
  private static Slots slotsOf(Vector leaf, int rep, int leastDef) {
    byte[] all = leaf.defs;
    if (leaf.leaf.maxRep() == 0 || (all == null && (rep == 0 || rep == leaf.leaf.maxRep()))) {
      return new Slots(rep == 0 ? leaf.rows() : leaf.entries, all);
    }
    byte[] defs = new byte[leaf.entries + 1];
    int count = 0;
    for (int entry = 0; entry < leaf.entries; entry++) {
      defs[count] = (byte) leaf.def(entry);
      count += leaf.rep(entry) <= rep && leaf.def(entry) >= leastDef ? 1 : 0;
    }
    return new Slots(count, all == null ? null : defs);
  }

  private static Slots withFillers(Slots slots, Vector leaf, boolean @Nullable [] fillers) {
    if (fillers == null) {
      return slots;
    }
    byte[] own = slots.defs();
    byte[] defs = new byte[fillers.length];
    for (int slot = 0, real = 0; slot < defs.length; slot++) {
      defs[slot] =
          fillers[slot] ? Slots.FILLER : own == null ? (byte) leaf.leaf.maxDef() : own[real++];
    }
    return new Slots(defs.length, defs);
  }

  /**
   * Below a null, a field that cannot be null gets zeros. An index is null, since its dictionary
   * may be empty.
   */
  private void addValidity(FieldLayout layout, Slots slots) {
    byte[] defs = slots.defs();
    if (layout.shape() == FieldLayout.Shape.NULL) {
      out.addNode(slots.count(), slots.count());
      return;
    }
    boolean mayHaveNulls = defs != null && (layout.isNullable() || layout.index() != null);
    byte[] bits = new byte[mayHaveNulls ? (slots.count() + 7) / 8 : 0];
    int nulls = 0;
    if (mayHaveNulls && defs != null) {
      for (int slot = 0, least = layout.def(); slot < slots.count(); slot++) {
        int isNull = (defs[slot] - least) >>> 31;
        bits[slot >> 3] |= (byte) ((1 - isNull) << (slot & 7));
        nulls += isNull;
      }
    }
    out.addNode(slots.count(), nulls);
    out.addBuffer(bits, 0, nulls == 0 ? 0 : bits.length);
  }

  /** The elements of the list in each slot. */
  private static int[] sizesOf(Vector leaf, FieldLayout layout, Within within, int slots) {
    byte[] reps = requireNonNull(leaf.reps);
    boolean[] fillers = within.fillers();
    int[] sizes = new int[slots];
    if (leaf.defs == null && leaf.leaf.maxRep() == 1 && fillers == null) {
      for (int slot = 0, entry = 0; slot < slots; entry += sizes[slot++]) {
        sizes[slot] = Swar.indexOf(reps, entry + 1, leaf.entries, 0, 0) - entry;
      }
      return sizes;
    }
    for (int entry = 0, slot = -1, rep = layout.rep(); entry < leaf.entries; entry++) {
      if (reps[entry] == rep + 1) {
        sizes[slot]++;
      } else if (reps[entry] <= rep && leaf.def(entry) >= within.def()) {
        do {
          slot++;
        } while (fillers != null && fillers[slot]);
        sizes[slot] = leaf.def(entry) > layout.def() ? 1 : 0;
      }
    }
    return sizes;
  }

  private void addOffsets(FieldLayout layout, int[] sizes) {
    int width = layout.width();
    byte[] offsets = new byte[width * (sizes.length + 1)];
    for (int slot = 0, end = 0; slot < sizes.length; slot++) {
      end += sizes[slot];
      FixedValues.put(offsets, slot + 1, width, end);
    }
    if (layout.shape() == FieldLayout.Shape.LIST) {
      out.addBuffer(offsets, 0, offsets.length);
      return;
    }
    byte[] stated = new byte[width * sizes.length];
    for (int slot = 0; slot < sizes.length; slot++) {
      FixedValues.put(stated, slot, width, sizes[slot]);
    }
    out.addBuffer(offsets, 0, stated.length);
    out.addBuffer(stated, 0, stated.length);
  }

  /** A list of a fixed size has its slots even if it is null. Returns null if none is. */
  private static boolean @Nullable [] fillersOf(FieldLayout layout, Slots slots, int[] sizes) {
    int size = layout.listSize();
    boolean[] fillers = null;
    for (int slot = 0; slot < sizes.length; slot++) {
      if (!slots.reaches(slot, layout.def())) {
        if (fillers == null) {
          Limits.require(layout.leastBytes() * sizes.length, "a row");
          fillers = new boolean[size * sizes.length];
        }
        Arrays.fill(fillers, size * slot, size * (slot + 1), true);
      } else if (sizes[slot] != size) {
        throw new BadInputException(
            "'"
                + layout.path()
                + "' is a list of exactly "
                + size
                + ", and a row has "
                + Amounts.count(sizes[slot], "element")
                + "; leave that row out, or write Parquet");
      }
    }
    return fillers;
  }
}
