package dev.divvy.table.internal.vector;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;

/** Rows that are each one valid JSON value, back to back. */
public final class JsonRecords {
  public final byte[] json;
  public final int rows;
  public final RowBatch.Places places;

  private final int[] offsets;

  /** Takes where each row starts, and then the end. */
  public JsonRecords(byte[] json, int[] offsets, int rows, RowBatch.Places places) {
    this.json = json;
    this.offsets = offsets;
    this.rows = rows;
    this.places = places;
  }

  /** Where a row's object starts. It refuses any other value. */
  public int objectOf(int row) {
    int start = JsonText.next(json, offsets[row]);
    if (json[start] != '{') {
      throw new BadInputException(
          places.of(row)
              + ": the value is not a JSON object, so it has no columns; put one object on each line (jq -c '.[]')");
    }
    return start;
  }

  /** Whether some string or key of a row has half of a surrogate pair. */
  public boolean hasHalfPair(int row) {
    return JsonStrings.hasHalfPair(json, offsets[row], offsets[row + 1]);
  }

  /** Refuses to make so many columns, if their nulls alone would fill the heap. */
  public void requireRoomFor(int leaves) {
    long limit = Runtime.getRuntime().maxMemory() / 8;
    if ((long) leaves * rows > limit) {
      throw new BadInputException(
          "the records have "
              + Amounts.count(leaves, "different key")
              + ", and "
              + Amounts.count(rows, "record")
              + " would take "
              + Amounts.bytes((long) leaves * rows)
              + " as columns, more than the limit of "
              + Amounts.bytes(limit)
              + " (an eighth of the heap); keep them as JSON Lines, or raise the heap");
    }
  }

  public int bytes() {
    return offsets[rows];
  }
}
