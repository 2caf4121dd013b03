package dev.divvy.table.internal.vector;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of one leaf's entries. An entry is a value, or stands for a null or an empty list somewhere
 * on the leaf's path. It is immutable.
 */
public final class Vector {
  private static final byte[] NO_LEVELS = {};

  /** An id may stand for so many bytes, and still count only as itself. */
  private static final int SHORT_VALUE = 64;

  /**
   * Rows of so many entries are found and moved whole. That saves a third of shuffling embeddings.
   */
  private static final int LONG_ROW = 16;

  public final Leaf leaf;
  public final int entries;

  /** Each entry's repetition level, or null if the leaf is not repeated. */
  public final byte @Nullable [] reps;

  /** Each entry's definition level, or null if every entry is a value. */
  public final byte @Nullable [] defs;

  /** The values in order or, where there are ids, a dictionary. */
  public final ValueList values;

  public final int @Nullable [] ids;

  /** For each row, and for the end: its first entry and its first value. Made on demand. */
  private volatile int @Nullable [] rowStarts;

  private volatile long bytes = -1;

  public Vector(
      Leaf leaf,
      int entries,
      byte @Nullable [] reps,
      byte @Nullable [] defs,
      ValueList values,
      int @Nullable [] ids) {
    this.leaf = leaf;
    this.entries = entries;
    this.reps = reps;
    this.defs = defs;
    this.values = values;
    this.ids = ids;
  }

  /** A top-level leaf that cannot be null, with one of these values in each row. */
  public static Vector required(ValueList values) {
    return new Vector(new Leaf(0, 0, values.width), values.count, null, null, values, null);
  }

  /** The same value in every row of a top-level leaf, or with an empty list, null. */
  public static Vector constant(Leaf leaf, int rows, ValueList value) {
    boolean isNull = value.count == 0;
    return new Vector(
        leaf,
        rows,
        leaf.maxRep() > 0 ? new byte[rows] : null,
        isNull ? new byte[rows] : null,
        value,
        isNull ? null : new int[rows]);
  }

  /**
   * A top-level leaf of text, with a pair of edges for each row. A negative start stands for a
   * null.
   */
  public static Vector ofText(byte[] text, int[] edges, int rows) {
    ValueList values = ValueList.ofText(text, edges, rows);
    byte[] defs = values.count == rows ? null : new byte[rows];
    for (int row = 0; defs != null && row < rows; row++) {
      defs[row] = (byte) (~edges[2 * row] >>> 31);
    }
    return new Vector(new Leaf(1, 0, -1), rows, null, defs, values, null);
  }

  /**
   * As {@link #slot} for every entry, with -1 for a null. Returns null if each entry is its own
   * slot.
   */
  public int @Nullable [] slotsOfEntries() {
    if (defs == null) {
      return ids;
    }
    int[] slots = new int[entries];
    for (int entry = 0, value = 0; entry < entries; entry++) {
      int isNull = (defs[entry] - leaf.maxDef()) >> 31;
      slots[entry] = (ids == null || value == ids.length ? value : ids[value]) | isNull;
      value += 1 + isNull;
    }
    return slots;
  }

  public int valueCount() {
    return ids != null ? ids.length : values.count;
  }

  /** How many of the entries between two positions are values. */
  public int valuesBetween(int from, int to) {
    return to - from == entries
        ? valueCount()
        : defs == null ? to - from : Swar.count(defs, from, to, (byte) leaf.maxDef());
  }

  /** Where a value lies in {@link #values}. */
  public int slot(int value) {
    return ids != null ? ids[value] : value;
  }

  public int rep(int entry) {
    return reps != null ? reps[entry] : 0;
  }

  public int def(int entry) {
    return defs != null ? defs[entry] : leaf.maxDef();
  }

  /** A copy of one row's value, or null. The leaf is not repeated. */
  public byte @Nullable [] bytesOf(int row) {
    return def(row) < leaf.maxDef() ? null : values.copyOf(slot(firstValue(row)));
  }

  public boolean startsRow(int entry) {
    return reps == null || reps[entry] == 0;
  }

  /** The number of rows that start here. */
  public int rows() {
    return reps == null ? entries : Swar.count(reps, 0, entries, (byte) 0);
  }

  int firstEntry(int row) {
    return reps == null ? row : rowStarts()[2 * row];
  }

  int firstValue(int row) {
    return defs == null ? firstEntry(row) : rowStarts()[2 * row + 1];
  }

  private int[] rowStarts() {
    int[] starts = rowStarts;
    if (starts == null) {
      int rows = rows();
      starts = new int[2 * rows + 2];
      if (reps != null && hasLongRows(rows)) {
        findLongRows(reps, starts);
      } else {
        findShortRows(starts);
      }
      starts[2 * rows] = entries;
      starts[2 * rows + 1] = valueCount();
      rowStarts = starts;
    }
    return starts;
  }

  private boolean hasLongRows(int rows) {
    return entries >= (long) LONG_ROW * rows;
  }

  private void findShortRows(int[] starts) {
    for (int entry = 0, value = 0, size = 0; entry < entries; entry++) {
      starts[size] = entry;
      starts[size + 1] = value;
      size += (rep(entry) - 1) >> 31 & 2;
      value += 1 + ((def(entry) - leaf.maxDef()) >> 31);
    }
  }

  private void findLongRows(byte[] levels, int[] starts) {
    for (int size = 0, entry = 0, value = 0; size < starts.length - 2; size += 2) {
      int start = Swar.indexOf(levels, size == 0 ? 0 : entry + 1, entries, 0, 0);
      value += valuesBetween(entry, start);
      entry = start;
      starts[size] = entry;
      starts[size + 1] = value;
    }
  }

  /** The entries between two positions, which hold the values between two others. */
  public Vector slice(int from, int to, int fromValue, int toValue) {
    if (from == 0 && to == entries) {
      return this;
    }
    ValueList kept = ids == null ? values.slice(fromValue, toValue) : values;
    return new Vector(
        leaf,
        to - from,
        reps == null ? null : Arrays.copyOfRange(reps, from, to),
        defs == null || toValue - fromValue == to - from
            ? null
            : Arrays.copyOfRange(defs, from, to),
        kept,
        ids == null ? null : Arrays.copyOfRange(ids, fromValue, toValue));
  }

  /** The rows between two positions. */
  Vector slice(int from, int to) {
    return slice(firstEntry(from), firstEntry(to), firstValue(from), firstValue(to));
  }

  /** What those rows take, apart from any dictionary of short values. */
  long bytesBetween(int from, int to) {
    int first = firstValue(from);
    int end = firstValue(to);
    return (firstEntry(to) - firstEntry(from)) * ((reps == null ? 0L : 1) + (defs == null ? 0 : 1))
        + (ids == null
            ? values.bytesBetween(first, end)
            : standsForLongValues() ? values.bytesOf(ids, first, end) : 4L * (end - first));
  }

  /** The rows that {@code rows[from]} up to {@code rows[to]} name. */
  public Vector select(int[] rows, int from, int to) {

    if (reps == null && defs == null) {
      return withValues(to - from, null, null, rows, from, to);
    }
    return reps == null
        ? selectEntries(requireNonNull(defs), rows, from, to)
        : selectLists(reps, rows, from, to);
  }

  /**
   * Each row's value is written down, and stays only if it is one: a branch could not be predicted.
   */
  private Vector selectEntries(byte[] levels, int[] rows, int from, int to) {
    int[] starts = rowStarts();
    byte[] newDefs = new byte[to - from];
    int[] picked = new int[to - from + 1];
    int count = 0;
    for (int i = from; i < to; i++) {
      newDefs[i - from] = levels[rows[i]];
      picked[count] = starts[2 * rows[i] + 1];
      count += 1 + ((levels[rows[i]] - leaf.maxDef()) >> 31);
    }
    return withValues(to - from, null, count == to - from ? null : newDefs, picked, 0, count);
  }

  private Vector selectLists(byte[] levels, int[] rows, int from, int to) {
    int[] starts = rowStarts();
    int size = 0;
    for (int i = from; i < to; i++) {
      size += starts[2 * rows[i] + 2] - starts[2 * rows[i]];
    }
    byte[] newReps = new byte[size];
    byte[] newDefs = defs == null ? null : new byte[size];
    if (ids == null && size >= (long) LONG_ROW * (to - from)) {
      return selectLongLists(newReps, newDefs, rows, from, to);
    }
    int[] picked = new int[size + 1];
    int count = 0;
    for (int i = from, at = 0; i < to; i++) {
      int entry = starts[2 * rows[i]];
      int end = starts[2 * rows[i] + 2];
      int value = starts[2 * rows[i] + 1];
      do {
        int isValue = 1 + ((def(entry) - leaf.maxDef()) >> 31);
        if (newDefs != null) {
          newDefs[at] = (byte) def(entry);
        }
        newReps[at++] = levels[entry];
        picked[count] = value;
        count += isValue;
        value += isValue;
      } while (++entry < end);
    }
    return withValues(size, newReps, count == size ? null : newDefs, picked, 0, count);
  }

  private Vector selectLongLists(
      byte[] newReps, byte @Nullable [] newDefs, int[] rows, int from, int to) {
    int[] starts = rowStarts();
    int count = 0;
    int size = 0;
    for (int i = from; i < to; i++) {
      count += starts[2 * rows[i] + 3] - starts[2 * rows[i] + 1];
      size =
          Math.addExact(
              size, values.bytesBetween(starts[2 * rows[i] + 1], starts[2 * rows[i] + 3]));
    }
    ValueList kept = new ValueList(leaf.width(), count, size);
    for (int i = from, at = 0; i < to; i++) {
      int entry = starts[2 * rows[i]];
      int length = starts[2 * rows[i] + 2] - entry;
      System.arraycopy(requireNonNull(reps), entry, newReps, at, length);
      if (newDefs != null) {
        System.arraycopy(requireNonNull(defs), entry, newDefs, at, length);
      }
      kept.addRange(values, starts[2 * rows[i] + 1], starts[2 * rows[i] + 3]);
      at += length;
    }
    return new Vector(
        leaf, newReps.length, newReps, count == newReps.length ? null : newDefs, kept, null);
  }

  private Vector withValues(
      int size,
      byte @Nullable [] newReps,
      byte @Nullable [] newDefs,
      int[] picked,
      int from,
      int to) {
    if (ids == null) {
      ValueList kept = new ValueList(leaf.width(), to - from, 0);
      kept.addEach(values, picked, from, to);
      return new Vector(leaf, size, newReps, newDefs, kept, null);
    }
    int[] old = ids;
    int[] newIds = new int[to - from];
    for (int i = 0; i < newIds.length; i++) {
      newIds[i] = old[picked[from + i]];
    }
    return new Vector(leaf, size, newReps, newDefs, values, newIds).compact();
  }

  /** Lets go of a dictionary that is larger than the values that it stands for. */
  public Vector compact() {
    return ids == null || dictionaryPays(ids, 0, ids.length) ? this : withoutDictionary();
  }

  /** Whether the dictionary is worth keeping for only some of the ids. */
  boolean dictionaryPays(int[] all, int from, int to) {
    return values.count <= (to - from) / 2
        || values.bytesOf(all, from, to) >= values.bytes() + 4L * (to - from);
  }

  /** Lets go of the bytes around its values, if those are the larger part. */
  public Vector trimmed() {
    if (values.bytes() >= values.data.length / 2) {
      return this;
    }
    ValueList kept = new ValueList(leaf.width(), values.count, values.bytes());
    kept.addRange(values, 0, values.count);
    return new Vector(leaf, entries, reps, defs, kept, ids);
  }

  public Vector withoutDictionary() {
    if (ids == null) {
      return this;
    }
    ValueList plain = new ValueList(leaf.width(), ids.length, 0);
    plain.addEach(values, ids, 0, ids.length);
    return new Vector(leaf, entries, reps, defs, plain, null);
  }

  public static Vector concat(Leaf leaf, List<Vector> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : VectorSpan.concat(leaf, parts.stream().map(VectorSpan::of).toArray(VectorSpan[]::new));
  }

  /**
   * Its size, in which the id of a long value counts as that value, since steps may write it out.
   */
  public long bytes() {
    long known = bytes;
    if (known < 0) {
      known =
          heldBytes() + (standsForLongValues() ? Math.max(0, plainBytes() - values.bytes()) : 0);
      bytes = known;
    }
    return known;
  }

  /** Whether it has ids, of which some may stand for many bytes. */
  public boolean standsForLongValues() {
    return ids != null && values.longest() > SHORT_VALUE;
  }

  /** Its size with each id as itself. */
  long heldBytes() {
    return (reps == null ? 0L : entries)
        + (defs == null ? 0 : entries)
        + values.bytes()
        + (ids == null ? 0 : 4L * ids.length);
  }

  /** The heap that it keeps alive. */
  long footprint() {
    return 100 + heldBytes() - values.bytes() + values.footprint();
  }

  /** What its values take when each is written out, with a length of four bytes if they vary. */
  public long plainBytes() {
    return ids == null ? values.bytes() : values.bytesOf(ids, 0, ids.length);
  }

  int serializedSize() {
    return Math.toIntExact(
        18 + heldBytes() - (ids == null ? 0 : (4L - idWidth(values.count)) * ids.length));
  }

  private static int idWidth(int dictionarySize) {
    return dictionarySize <= 256 ? 1 : 4;
  }

  void writeTo(ByteBuffer out) {
    out.putInt(entries)
        .putInt(values.count)
        .putInt(values.bytes())
        .putInt(ids == null ? -1 : ids.length)
        .put((byte) (values.mayRepeat() ? 1 : 0))
        .put((byte) (defs == null ? 0 : 1));
    out.put(reps == null ? NO_LEVELS : reps).put(defs == null ? NO_LEVELS : defs);
    out.put(values.data, values.base(), values.bytes());
    if (ids != null && idWidth(values.count) == 1) {
      byte[] narrow = new byte[ids.length];
      for (int i = 0; i < narrow.length; i++) {
        narrow[i] = (byte) ids[i];
      }
      out.put(narrow);
    } else if (ids != null) {
      out.asIntBuffer().put(ids);
      out.position(out.position() + 4 * ids.length);
    }
  }

  /** Reads from a buffer over all of {@code bytes}, which then hold the values. */
  static Vector readFrom(Leaf leaf, ByteBuffer in, byte[] bytes) {
    int entries = in.getInt();
    int count = in.getInt();
    int size = in.getInt();
    int idCount = in.getInt();
    boolean mayRepeat = in.get() != 0;
    byte[] defs = in.get() == 0 ? null : new byte[entries];
    byte[] reps = leaf.maxRep() == 0 ? null : new byte[entries];
    in.get(reps == null ? NO_LEVELS : reps).get(defs == null ? NO_LEVELS : defs);
    int at = in.position() + size;
    ValueList values = new ValueList(leaf.width(), bytes, in.position(), at, count);
    values.markRepeatingIf(mayRepeat);
    int[] ids = idCount < 0 ? null : new int[idCount];
    if (ids != null && idWidth(count) == 1) {
      for (int i = 0; i < ids.length; i++) {
        ids[i] = bytes[at + i] & 0xFF;
      }
    } else if (ids != null) {
      in.position(at).asIntBuffer().get(ids);
    }
    in.position(at + Math.max(0, idCount) * idWidth(count));
    return new Vector(leaf, entries, reps, defs, values, ids);
  }
}
