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

    /** For each row, where its value lies or -1. Null if that is the row itself. */
    private final int @Nullable [] slots;

    /** Takes a leaf that is not repeated. With {@code inQuotes}, each value is put between two. */
    public Part(String before, Vector texts, boolean inQuotes, String ifNull) {
      this.texts = texts;
      this.data = texts.values.data;
      this.offsets = texts.values.offsets();
      this.quotes = inQuotes ? 1 : 0;
      this.label = new Label(inQuotes ? before + '"' : before);
      this.labelOfNull = new Label(before + ifNull);
      this.slots = texts.slotsOfEntries();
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
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] = end.put(data, putRow(all, row, data, offsets[row]));
    }
  }

  private static int putRow(Part[] parts, int row, byte[] into, int from) {
    int at = from;
    for (Part part : parts) {
      int slot = part.slots == null ? row : part.slots[row];
      if (slot < 0) {
        at = part.labelOfNull.put(into, at);
        continue;
      }
      int start = part.offsets[slot] + 4;
      int length = part.offsets[slot + 1] - start;
      at = part.label.put(into, at);
      Swar.copy(part.data, start, into, at, length);
      into[at + length] = '"';
      at += length + part.quotes;
    }
    return at;
  }
}
