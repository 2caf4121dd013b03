package dev.divvy.table.csv;

import dev.divvy.block.Batch;
import dev.divvy.table.format.KeyCodes;
import dev.divvy.table.format.Projection;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.text.TextBatch;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the keys of a batch by comparing bytes, and decodes only the first row of each. */
final class KeyFinder {
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private final CsvSyntax syntax;
  private final TextBatch batch;
  private final Projection key;
  private final int[] columns;
  private final Fields fields;

  /** Open addressing: the code of a key, plus one. */
  private int[] slots = new int[64];

  /** For each code: its hash, and the start and end of each of its fields. */
  private int[] entries;

  private final int stride;
  private final int[] probe;

  KeyFinder(CsvSyntax syntax, TextBatch batch, Projection key) {
    this.syntax = syntax;
    this.batch = batch;
    this.key = key;
    this.columns = key.sources();
    int wanted = syntax.quotesAll() ? syntax.width() : Arrays.stream(columns).max().orElse(0) + 1;
    this.fields = new Fields(syntax.delimiter(), syntax.escape(), wanted);
    this.stride = 1 + 2 * columns.length;
    this.entries = new int[16 * stride];
    this.probe = new int[stride];
  }

  KeyCodes find(boolean asText) {
    List<List<@Nullable Object>> keys = new ArrayList<>();
    int[] codeOfRow = new int[batch.rows()];
    boolean isLone = columns.length == 1 && !syntax.quotesAll();
    // With one column left, its values may need quotes that they did not need before.
    int[] gaps = new int[isLone && syntax.width() > 2 ? 2 * batch.rows() : 0];
    boolean hasGaps = gaps.length > 0;
    for (int row = 0; row < codeOfRow.length; row++) {
      codeOfRow[row] = codeOf(row, isLone, keys, asText);
      hasGaps = hasGaps && noteGap(row, gaps);
    }
    return !hasGaps
        ? new KeyCodes(codeOfRow, keys)
        : new KeyCodes(codeOfRow, keys) {
          @Override
          public List<@Nullable Batch<Tuple>> scatter(
              Batch<Tuple> same, Projection rest, int[] bucketOfRow, int buckets) {
            return batch.scatterWithout(
                gaps, syntax.withWidth(syntax.width() - 1), bucketOfRow, buckets);
          }
        };
  }

  private int codeOf(int row, boolean isLone, List<List<@Nullable Object>> keys, boolean asText) {
    if (isLone) {
      fields.splitLast(batch.data(), batch.start(row), batch.end(row));
    } else {
      fields.split(batch.data(), batch.start(row), batch.end(row));
    }
    describe();
    int slot = slotOf(probe, 0);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    keys.add(decode(row, asText));
    add(slot, keys.size());
    return keys.size() - 1;
  }

  /**
   * Notes where the key and one delimiter lie. False if the record, without them, could be blank.
   */
  private boolean noteGap(int row, int[] gaps) {
    int column = columns[0];
    if (fields.count() <= column) {
      return false;
    }
    gaps[2 * row] = column == 0 ? fields.start(0) : fields.start(column) - 1;
    gaps[2 * row + 1] = column == 0 ? fields.end(0) + 1 : fields.end(column);
    int first = column == 0 ? gaps[2 * row + 1] : batch.start(row);
    return column > 1
        || (first < (column == 0 ? batch.end(row) : gaps[2 * row])
            && (batch.data()[first] & 0xFF) > ' ');
  }

  /** Makes the probe an entry for the current record. A null is an empty range. */
  private void describe() {
    byte[] data = batch.data();
    long hash = 0;
    for (int i = 0; i < columns.length; i++) {
      boolean isNull = fields.isNull(columns[i], syntax.quotesAll());
      int from = isNull ? 0 : fields.start(columns[i]);
      int to = isNull ? 0 : fields.end(columns[i]);
      for (int at = from; at < to; at += 8) {
        hash = (hash ^ ByteMasks.wordBefore(data, at, to)) * ODD;
        hash ^= hash >>> 32;
      }
      hash = (hash + 1) * ODD;
      probe[1 + 2 * i] = from;
      probe[2 + 2 * i] = to;
    }
    probe[0] = (int) (hash >>> 32);
  }

  private int slotOf(int[] entry, int at) {
    int mask = slots.length - 1;
    int slot = entry[at] & mask;
    while (slots[slot] != 0 && !isSame(entry, at, (slots[slot] - 1) * stride)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean isSame(int[] entry, int at, int known) {
    byte[] data = batch.data();
    boolean same = entry[at] == entries[known];
    for (int i = 1; same && i < stride; i += 2) {
      int from = entry[at + i];
      int to = entry[at + i + 1];
      int shift = entries[known + i] - from;
      same = entries[known + i + 1] == to + shift;
      for (int word = from; same && word < to; word += 8) {
        same =
            ByteMasks.wordBefore(data, word, to)
                == ByteMasks.wordBefore(data, word + shift, to + shift);
      }
    }
    return same;
  }

  private void add(int slot, int count) {
    if (count * stride > entries.length) {
      entries = Arrays.copyOf(entries, 2 * entries.length);
    }
    System.arraycopy(probe, 0, entries, (count - 1) * stride, stride);
    slots[slot] = count;
    if (2 * count > slots.length) {
      slots = new int[4 * slots.length];
      for (int code = 0; code < count; code++) {
        slots[slotOf(entries, code * stride)] = code + 1;
      }
    }
  }

  private List<@Nullable Object> decode(int row, boolean asText) {
    List<@Nullable Object> values = new ArrayList<>(columns.length);
    for (int i = 0; i < columns.length; i++) {
      Column column = key.picks().get(i).column();
      if (asText || column.type() != Type.STRING) {
        values.add(batch.get(row).get(columns[i], column));
      } else {
        values.add(
            fields.isNull(columns[i], syntax.quotesAll())
                ? null
                : fields.looseText(columns[i], syntax.charset()));
      }
    }
    return values;
  }
}
