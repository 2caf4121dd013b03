package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins columns of text into one text a row: the records of CSV, and the objects of JSON. */
public final class Concat {
  /** Short texts are moved as two words, which may reach past their end. */
  private static final int SLACK = 16;

  /** One column, with what stands before each of its values. */
  public static final class Part {
    private final Vector texts;
    private final int quotes;
    private final byte[] label;
    private final byte[] labelOfNull;

    /** For each row, where its value lies or -1. Null if that is the row itself. */
    private final int @Nullable [] slots;

    /** Takes a leaf that is not repeated. With {@code inQuotes}, each value is put between two. */
    public Part(String before, Vector texts, boolean inQuotes, String ifNull) {
      this.texts = texts;
      this.quotes = inQuotes ? 1 : 0;
      this.label = padded(inQuotes ? before + '"' : before);
      this.labelOfNull = padded(before + ifNull);
      this.slots = texts.slotsOfEntries();
    }

    private long bytes() {
      long values = texts.valueCount();
      return texts.plainBytes()
          + values * (label.length - SLACK + quotes - 4)
          + (texts.entries - values) * (labelOfNull.length - SLACK);
    }
  }

  /** The rows back to back, and some spare bytes. */
  public final byte[] data;

  /** Where each row starts, and then the end. */
  public final int[] offsets;

  /** Ends each row with a suffix. */
  public Concat(List<Part> parts, String suffix, int rows) {
    byte[] end = padded(suffix);
    long bytes = (long) rows * (end.length - SLACK);
    for (Part part : parts) {
      bytes += part.bytes();
    }
    this.data = new byte[Math.toIntExact(bytes + SLACK)];
    this.offsets = new int[rows + 1];
    Part[] all = parts.toArray(new Part[0]);
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] = put(end, data, putRow(all, row, data, offsets[row]));
    }
  }

  private static byte[] padded(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return Arrays.copyOf(bytes, bytes.length + SLACK);
  }

  private static int putRow(Part[] parts, int row, byte[] into, int from) {
    int at = from;
    for (Part part : parts) {
      int slot = part.slots == null ? row : part.slots[row];
      if (slot < 0) {
        at = put(part.labelOfNull, into, at);
        continue;
      }
      ValueList values = part.texts.values;
      int start = values.start(slot);
      int length = values.end(slot) - start;
      at = put(part.label, into, at);
      Swar.copy(values.data, start, into, at, length);
      into[at + length] = '"';
      at += length + part.quotes;
    }
    return at;
  }

  private static int put(byte[] padded, byte[] into, int at) {
    Swar.copy(padded, 0, into, at, padded.length - SLACK);
    return at + padded.length - SLACK;
  }
}
