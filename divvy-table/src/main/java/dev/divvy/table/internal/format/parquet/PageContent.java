package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one new page, and the way from them to its body.
 *
 * @param defs null if every entry is a value
 * @param plain its values, unless they are ids
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record PageContent(
    LeafColumn leaf, int entries, byte[] reps, byte @Nullable [] defs, ValueList plain) {
  private static final Scratch BODY = new Scratch();

  /** A page before compression. Its bytes last until the thread makes another. */
  @SuppressWarnings("ArrayRecordComponent")
  record Body(Encoding encoding, byte[] bytes, int length, int rows, int entries, int values) {}

  /** Takes a vector without ids, and shares its arrays. */
  static PageContent of(LeafColumn leaf, Vector entries) {
    return new PageContent(
        leaf,
        entries.entries,
        Objects.requireNonNullElse(entries.reps, new byte[0]),
        entries.defs,
        entries.values);
  }

  /** The same entries in arrays of their own, for another thread. */
  PageContent copy() {
    ValueList values = new ValueList(leaf.width(), plain.count, plain.bytes());
    values.addRange(plain, 0, plain.count);
    return new PageContent(
        leaf,
        entries,
        Arrays.copyOf(reps, leaf.maxRep() == 0 ? 0 : entries),
        defs == null ? null : Arrays.copyOf(defs, entries),
        values);
  }

  MinMaxStats plainBounds() {
    MinMaxStats bounds = new MinMaxStats(leaf);
    bounds.add(plain, null, plain.count);
    return bounds;
  }

  Body plainBody() {
    byte[] body = bodyFor(plain.bytes());
    int at = writeLevels(body);
    if (leaf.isBoolean()) {
      at = RleBitPacked.packBits(plain.data, plain.count, body, at);
    } else {
      System.arraycopy(plain.data, plain.base(), body, at, plain.bytes());
      at += plain.bytes();
    }
    return new Body(Encoding.PLAIN, body, at, rows(), entries, plain.count);
  }

  Body bodyOf(int[] ids, int count, int width) {
    byte[] body = bodyFor(RleBitPacked.mostBytes(count, width));
    int at = writeLevels(body);
    body[at] = (byte) width;
    at = RleBitPacked.encode(ids, count, width, body, at + 1);
    return new Body(Encoding.RLE_DICTIONARY, body, at, rows(), entries, count);
  }

  private int rows() {
    return leaf.maxRep() == 0 ? entries : Swar.count(reps, 0, entries, (byte) 0);
  }

  private byte[] bodyFor(int valueBytes) {
    return BODY.get(
        RleBitPacked.mostBytes(leaf.maxRep() == 0 ? 0 : entries, 8)
            + RleBitPacked.mostBytes(defs == null ? 0 : entries, 8)
            + valueBytes);
  }

  private int writeLevels(byte[] body) {
    return writeLevels(defs, leaf.maxDef(), body, writeLevels(reps, leaf.maxRep(), body, 0));
  }

  private int writeLevels(byte @Nullable [] levels, int most, byte[] body, int at) {
    if (most == 0) {
      return at;
    }
    int width = RleBitPacked.widthFor(most);
    int end =
        levels != null
            ? RleBitPacked.encodeLevels(levels, entries, width, body, at + 4)
            : RleBitPacked.writeRun(most, entries, width, body, at + 4);
    ValueList.INTS.set(body, at, end - at - 4);
    return end;
  }
}
