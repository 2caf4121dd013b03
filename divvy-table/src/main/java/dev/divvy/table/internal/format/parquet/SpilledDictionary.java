package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.spill.SpillFile;
import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;

/** A dictionary page that is too large for the heap, in a spill file. */
final class SpilledDictionary implements AutoCloseable {
  private final SpillFile file;
  private final int width;
  private final boolean mayRepeat;

  /** Where each value starts, and then the end. Of fixed widths it has none. */
  private int[] starts = new int[1];

  int count;

  SpilledDictionary(Path folder, int width, boolean mayRepeat) {
    this.mayRepeat = mayRepeat;
    this.file = new SpillFile(folder);
    this.width = width;
  }

  void add(ValueList values) {
    int at = (int) file.append(ByteBuffer.wrap(values.data, values.base(), values.bytes()));
    if (width < 0 && count + values.count >= starts.length) {
      starts = Arrays.copyOf(starts, 2 * (count + values.count));
    }
    for (int i = 0; width < 0 && i < values.count; i++) {
      starts[count + i + 1] = at + values.end(i) - values.base();
    }
    count += values.count;
  }

  /** The values of the ids from a position on, until they fill a part. */
  ValueList lookUp(int[] ids, int from) {
    ValueList found = new ValueList(width, 0, 0);
    found.markRepeatingIf(mayRepeat);
    for (int i = from; i < ids.length && found.bytes() < PlainStream.PART_BYTES; i++) {
      int start = width < 0 ? starts[ids[i]] + 4 : width * ids[i];
      int length = width < 0 ? starts[ids[i] + 1] - start : width;
      found.add(file.read(start, length), 0, length);
    }
    return found;
  }

  @Override
  public void close() {
    file.close();
  }
}
