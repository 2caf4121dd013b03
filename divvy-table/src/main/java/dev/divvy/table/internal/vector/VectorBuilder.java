package dev.divvy.table.internal.vector;

import dev.divvy.internal.block.Morsel;
import java.util.Arrays;
import java.util.List;

/** Builds the vector of one leaf, an entry at a time. */
public final class VectorBuilder {
  /** A value is added here, and then its entry. */
  public final ValueList values;

  private final Leaf leaf;
  private byte[] reps;
  private byte[] defs;
  private int entries;

  public VectorBuilder(Leaf leaf, int expectedEntries, int expectedBytes) {
    this.leaf = leaf;
    this.reps = new byte[leaf.maxRep() == 0 ? 0 : expectedEntries + 1];
    this.defs = new byte[expectedEntries + 1];
    this.values = new ValueList(leaf.width(), expectedEntries, expectedBytes);
  }

  /**
   * One for each leaf of a column. Each starts small if there are many, since most are then null.
   */
  public static List<VectorBuilder> of(Field field, int rows, long bytes) {
    List<Leaf> leaves = field.leaves();
    int share = (int) (Math.min(bytes, Morsel.MAX_BYTES) / Math.max(1, leaves.size()));
    int entries = Math.min(rows, share / 2);
    return leaves.stream()
        .map(leaf -> new VectorBuilder(leaf, entries, share + 4 * entries))
        .toList();
  }

  public void addEntry(int rep, int def) {
    if (entries == defs.length) {
      grow();
    }
    if (reps.length > 0) {
      reps[entries] = (byte) rep;
    }
    defs[entries++] = (byte) def;
  }

  private void grow() {
    defs = Arrays.copyOf(defs, 2 * entries);
    reps = reps.length == 0 ? reps : Arrays.copyOf(reps, 2 * entries);
  }

  /** Adds a row of a top-level leaf. It is null if {@code from} is negative. */
  public void addRow(byte[] bytes, int from, int to) {
    if (from >= 0) {
      values.add(bytes, from, to);
    }
    addEntry(0, from < 0 ? 0 : 1);
  }

  public Vector build() {
    // A batch counts only the bytes in use, so much unused room would escape the memory budget.
    return new Vector(
            leaf,
            entries,
            leaf.maxRep() == 0 ? null : Arrays.copyOf(reps, entries),
            values.count == entries ? null : Arrays.copyOf(defs, entries),
            values,
            null)
        .trimmed();
  }

  public static List<Vector> build(List<VectorBuilder> builders) {
    return builders.stream().map(VectorBuilder::build).toList();
  }
}
