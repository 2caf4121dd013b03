package dev.divvy.table.internal.vector;

/**
 * Steps through the rows of a leaf that is not repeated, and shows each value as a range of bytes.
 */
public final class LeafCursor {
  public final byte[] bytes;
  public int start;
  public int end;

  private final Vector vector;
  private int row;
  private int value;

  public LeafCursor(Vector vector) {
    this.vector = vector;
    this.bytes = vector.values.data;
  }

  /** Moves to the next row, and returns false if that is null. */
  public boolean next() {
    if (vector.def(row++) < vector.leaf.maxDef()) {
      return false;
    }
    int slot = vector.slot(value++);
    start = vector.values.start(slot);
    end = vector.values.end(slot);
    return true;
  }
}
