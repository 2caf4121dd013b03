package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns some rows of Arrow's arrays into vectors. It goes down from each column to its leaves, and
 * notes on the way where a null or an empty list ends an entry.
 */
final class ArrayDecoder {
  /** The definition level of an entry that has not ended yet. */
  private static final byte LIVE = Byte.MAX_VALUE;

  /**
   * The entries of the leaves below an array.
   *
   * @param reps null outside lists
   * @param defs null if all are live
   * @param picks the array's slot for each one that is live
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Entries(int count, byte @Nullable [] reps, byte @Nullable [] defs, Picks picks) {}

  private final BitSet wanted;
  private final Function<FieldLayout, Dictionaries.Values> dictionaries;
  private final Map<Integer, Vector> vectors = new HashMap<>();

  private ArrayDecoder(BitSet wanted, Function<FieldLayout, Dictionaries.Values> dictionaries) {
    this.wanted = wanted;
    this.dictionaries = dictionaries;
  }

  /** Decodes the wanted leaves, and gives each by its number. */
  static IntFunction<Vector> decode(
      List<ArrowArray> columns,
      long from,
      int rows,
      BitSet wanted,
      Function<FieldLayout, Dictionaries.Values> dictionaries) {
    ArrayDecoder decoder = new ArrayDecoder(wanted, dictionaries);
    columns.forEach(
        column -> decoder.decode(column, new Entries(rows, null, null, Picks.range(from, rows))));
    return leaf -> requireNonNull(decoder.vectors.get(leaf));
  }

  /** Whether a field has one of some leaves. */
  static boolean hasAny(FieldLayout field, BitSet leaves) {
    int next = leaves.nextSetBit(field.firstLeaf());
    return next >= 0 && next < field.firstLeaf() + field.leafCount();
  }

  private void decode(ArrowArray array, Entries reached) {
    FieldLayout layout = array.layout();
    if (!hasAny(layout, wanted)) {
      return;
    }
    Picks picks = reached.picks();
    array.require(picks.from(), picks.span());
    Entries entries =
        withoutNulls(
            reached,
            layout,
            layout.shape() == FieldLayout.Shape.NULL
                ? new Region.Slice(new byte[picks.span() / 8 + 2], 0)
                : array.validity(picks.from(), picks.span()));
    switch (layout.shape()) {
      case STRUCT -> array.children().forEach(child -> decode(child, entries));
      case LIST, LIST_VIEWS, FIXED_LIST ->
          decode(array.children().get(0), elementsOf(array, entries));
      case INDICES -> decodeIndices(array, entries);
      default -> finish(layout, entries, ValueDecoder.decode(array, entries.picks()), null);
    }
  }

  /** Ends the entries whose slots have a zero among some {@link ArrowArray#bits}. */
  private static Entries withoutNulls(
      Entries entries, FieldLayout layout, Region.@Nullable Slice valid) {
    Picks picks = entries.picks();
    if (valid == null || picks.count() == 0) {
      return entries;
    }
    byte[] old = entries.defs();
    byte[] defs = new byte[entries.count()];
    int[] places = new int[picks.count() + 1];
    int ended = layout.def() - 1;
    int firstBit = picks.firstBit();
    int kept = 0;
    for (int entry = 0, pick = 0; entry < defs.length; entry++) {
      if (old != null && old[entry] != LIVE) {
        defs[entry] = old[entry];
      } else {
        int place = picks.place(pick++);
        int bit = valid.bit(firstBit + place);
        defs[entry] = (byte) (ended + bit * (LIVE - ended));
        places[kept] = place;
        kept += bit;
      }
    }
    if (kept == picks.count()) {
      return entries;
    } else if (!layout.isNullable()) {
      throw new BadInputException(
          "'"
              + layout.path()
              + "' has a null, and is declared to have none; write it again with that field nullable");
    }
    return new Entries(
        defs.length, entries.reps(), defs, new Picks(picks.from(), picks.span(), kept, places));
  }

  /** Gives each live entry one for each element of its list, and ends it if that is empty. */
  private static Entries elementsOf(ArrowArray array, Entries lists) {
    long[] starts = new long[lists.picks().count()];
    int[] sizes = new int[starts.length];
    findLists(array, lists.picks(), starts, sizes);
    Picks elements = picksOf(starts, sizes);
    int filled = (int) Arrays.stream(sizes).filter(size -> size > 0).count();
    int count = lists.count() - filled + elements.count();
    byte[] oldReps = lists.reps();
    byte[] oldDefs = lists.defs();
    byte[] reps = new byte[count];
    byte[] defs = count == elements.count() ? null : new byte[count];
    Arrays.fill(reps, (byte) (array.layout().rep() + 1));
    if (defs != null) {
      Arrays.fill(defs, LIVE);
    }
    for (int entry = 0, list = 0, at = 0; entry < lists.count(); entry++) {
      reps[at] = oldReps == null ? 0 : oldReps[entry];
      byte def = oldDefs == null ? LIVE : oldDefs[entry];
      int size = def == LIVE ? sizes[list++] : 0;
      if (size == 0) {
        requireNonNull(defs)[at] = def == LIVE ? (byte) array.layout().def() : def;
      }
      at += Math.max(1, size);
    }
    return new Entries(count, reps, defs, elements);
  }

  private static void findLists(ArrowArray array, Picks picks, long[] starts, int[] sizes) {
    if (picks.count() == 0) {
      return;
    }
    FieldLayout layout = array.layout();
    boolean areViews = layout.shape() == FieldLayout.Shape.LIST_VIEWS;
    int width = layout.width();
    Region.Slice offsets =
        width == 0 ? null : array.slots(1, picks.from(), picks.span() + (areViews ? 0 : 1));
    Region.Slice stated = areViews ? array.slots(2, picks.from(), picks.span()) : null;
    ArrowArray child = array.children().get(0);
    for (int i = 0; i < starts.length; i++) {
      int place = picks.place(i);
      starts[i] =
          offsets == null
              ? (picks.from() + place) * layout.listSize()
              : offsets.number(place, width);
      long size =
          offsets == null
              ? layout.listSize()
              : stated != null
                  ? stated.number(place, width)
                  : offsets.number(place + 1, width) - starts[i];
      if (size != 0) {
        child.require(starts[i], size);
      }
      sizes[i] = Limits.require(size, "a list");
    }
  }

  /** The elements of some lists. */
  private static Picks picksOf(long[] starts, int[] sizes) {
    long first = Long.MAX_VALUE;
    long end = 0;
    long count = 0;
    boolean areAdjacent = true;
    for (int i = 0; i < starts.length; i++) {
      if (sizes[i] > 0) {
        areAdjacent &= count == 0 || starts[i] == end;
        first = Math.min(first, starts[i]);
        end = Math.max(end, starts[i] + sizes[i]);
        count += sizes[i];
      }
    }
    if (areAdjacent) {
      return Picks.range(count == 0 ? 0 : first, Limits.require(count, "a row"));
    }
    int[] places = new int[Limits.require(4 * count, "a row") / 4];
    for (int i = 0, at = 0; i < starts.length; i++) {
      for (int element = 0; element < sizes[i]; element++) {
        places[at++] = (int) (starts[i] - first) + element;
      }
    }
    return new Picks(first, Limits.require(end - first, "a row"), places.length, places);
  }

  private void decodeIndices(ArrowArray array, Entries entries) {
    FieldLayout layout = array.layout();
    Dictionaries.Values dictionary = dictionaries.apply(layout);
    int[] idOfIndex = dictionary.ids();
    Picks picks = entries.picks();
    Region.Slice indices = array.slots(1, picks.from(), picks.span());
    int width = layout.width();
    long mask = requireNonNull(layout.index()).parameter(1) == 1 ? -1 : -1L >>> (64 - 8 * width);
    int[] ids = new int[picks.count()];
    int signs = 0;
    for (int i = 0; i < ids.length; i++) {
      long index = indices.number(picks.place(i), width) & mask;
      DamageException.unless(
          index >= 0 && index < idOfIndex.length, "an index points outside its dictionary");
      ids[i] = idOfIndex[(int) index];
      signs |= ids[i];
    }
    if (signs >= 0) {
      finish(layout, entries, dictionary.values(), ids);
      return;
    }
    // Some indices point to a null.
    byte[] valid = new byte[picks.span() / 8 + 2];
    for (int i = 0; i < ids.length; i++) {
      int bit = picks.firstBit() + picks.place(i);
      valid[bit >> 3] |= (byte) (ids[i] < 0 ? 0 : 1 << (bit & 7));
    }
    finish(
        layout,
        withoutNulls(entries, layout, new Region.Slice(valid, 0)),
        dictionary.values(),
        Arrays.stream(ids).filter(id -> id >= 0).toArray());
  }

  private void finish(FieldLayout layout, Entries entries, ValueList values, int @Nullable [] ids) {
    byte[] open = entries.defs();
    byte[] defs = open == null ? null : new byte[open.length];
    if (open != null && defs != null) {
      int most = layout.def();
      for (int i = 0; i < open.length; i++) {
        defs[i] = (byte) Math.min(open[i], most);
      }
    }
    vectors.put(
        layout.firstLeaf(),
        new Vector(layout.leaf(), entries.count(), entries.reps(), defs, values, ids));
  }
}
