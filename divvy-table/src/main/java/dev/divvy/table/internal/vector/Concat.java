package dev.divvy.table.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.value.Swar;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins columns of text into one text a row: the records of CSV, and the objects of JSON. */
public final class Concat {
  /** Short texts are moved as two words, which may reach past their end. */
  private static final int SLACK = 16;

  /**
   * So many values are located before any is copied. A copy then knows its address after one load,
   * and not after five that each wait for the copy before.
   */
  private static final int CELLS = 1024;

  /** Text that stands in every row. */
  private static final class Label {
    final byte[] bytes;
    final int length;
    final long first;
    final long second;

    Label(String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      this.bytes = Arrays.copyOf(utf8, utf8.length + SLACK);
      this.length = utf8.length;
      this.first = Swar.at(bytes, 0);
      this.second = Swar.at(bytes, 8);
    }

    int put(byte[] into, int at) {
      ValueList.LONGS.set(into, at, first);
      return length > 8 ? putRest(into, at) : at + length;
    }

    private int putRest(byte[] into, int at) {
      if (length <= SLACK) {
        ValueList.LONGS.set(into, at + 8, second);
      } else {
        System.arraycopy(bytes, 8, into, at + 8, length - 8);
      }
      return at + length;
    }
  }

  /** One column, with what stands before each of its values. */
  public static final class Part {
    private final Vector texts;
    private final byte[] data;
    private final int[] offsets;
    private final int quotes;
    private final Label label;
    private final Label labelOfNull;
    private final long firstWord;

    /** For each row, where its value lies or -1. Null if that is the row itself. */
    private final int @Nullable [] slots;

    /** Takes a leaf that is not repeated. With {@code inQuotes}, each value is put between two. */
    public Part(String before, Vector texts, boolean inQuotes, String ifNull) {
      this.texts = texts;
      this.data = texts.values.data;
      this.offsets = texts.values.offsets();
      this.quotes = inQuotes ? 1 : 0;
      this.label = new Label(inQuotes ? before + '"' : before);
      this.firstWord = label.first;
      this.labelOfNull = new Label(before + ifNull);
      this.slots = texts.slotsOfEntries();
    }

    /** Writes three numbers for each of some rows: its value's start or -1, and the two lengths. */
    private void locate(int first, int count, int[] cells, int firstCell, int stride) {
      int[] all = offsets;
      int[] known = slots;
      int before = label.length;
      for (int row = first, cell = firstCell; row < first + count; row++, cell += stride) {
        int slot = known == null ? row : known[row];
        int isNull = slot >> 31;
        int start = all[slot & ~isNull] + 4;
        cells[cell] = start | isNull;
        cells[cell + 1] = before;
        cells[cell + 2] = all[slot + 1] - start;
      }
    }

    private long bytes() {
      long values = texts.valueCount();
      return texts.plainBytes()
          + values * (label.length + quotes - 4)
          + (texts.entries - values) * labelOfNull.length;
    }
  }

  /** The rows back to back, and some spare bytes. */
  public final byte[] data;

  /** Where each row starts, and then the end. */
  public final int[] offsets;

  /** Ends each row with a suffix. */
  public Concat(List<Part> parts, String suffix, int rows) {
    Label end = new Label(suffix);
    long bytes = (long) rows * end.length;
    for (Part part : parts) {
      bytes += part.bytes();
    }
    this.data = new byte[Math.toIntExact(bytes + SLACK)];
    this.offsets = new int[rows + 1];
    Part[] all = parts.toArray(new Part[0]);
    int step = Math.max(1, CELLS / Math.max(1, all.length));
    int[] cells = new int[3 * all.length * Math.min(rows, step)];
    for (int first = 0; first < rows; first += step) {
      int count = Math.min(step, rows - first);
      for (int part = 0; part < all.length; part++) {
        all[part].locate(first, count, cells, 3 * part, 3 * all.length);
      }
      for (int row = first, cell = 0; row < first + count; row++, cell += 3 * all.length) {
        offsets[row + 1] = end.put(data, putRow(all, cells, cell, data, offsets[row]));
      }
    }
  }

  private static int putRow(Part[] parts, int[] cells, int firstCell, byte[] into, int from) {
    int at = from;
    for (int i = 0, cell = firstCell; i < parts.length; i++, cell += 3) {
      Part part = parts[i];
      int start = cells[cell];
      int before = cells[cell + 1];
      int length = cells[cell + 2];
      if (start < 0) {
        at = part.labelOfNull.put(into, at);
        continue;
      }
      ValueList.LONGS.set(into, at, part.firstWord);
      if (before > 8) {
        part.label.putRest(into, at);
      }
      at += before;
      Swar.copy(part.data, start, into, at, length);
      at += length;
      if (part.quotes != 0) {
        into[at++] = '"';
      }
    }
    return at;
  }
}
