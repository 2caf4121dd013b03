package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The name of a row's group at the start of its key, after two bytes that say how long it is. */
final class GroupPrefix {
  private GroupPrefix() {}

  /** That of each row. */
  static ValueList of(Grouping grouping, ColumnBatch keys, long firstRow) {
    List<byte[]> names = new ArrayList<>();
    int[] groups = grouping.groupsOf(keys, firstRow, names);
    ValueList distinct = new ValueList(-1, names.size(), 0);
    for (byte[] name : names) {
      byte[] prefix =
          ByteBuffer.allocate(2 + name.length).putChar((char) name.length).put(name).array();
      distinct.add(prefix, 0, prefix.length);
    }
    return SortBatch.selectKeys(distinct, groups, 0, groups.length);
  }

  /** Where the prefix of a key ends. */
  static int end(ValueList keys, int row) {
    int at = keys.start(row);
    return at + 2 + ((keys.data[at] & 0xFF) << 8 | (keys.data[at + 1] & 0xFF));
  }

  static byte[] name(ValueList keys, int row) {
    return Arrays.copyOfRange(keys.data, keys.start(row) + 2, end(keys, row));
  }

  /** Where the group ends whose first key stands at some position of a sorted order. */
  static int endOfGroup(ValueList keys, int[] order, int from, int limit) {
    int start = keys.start(order[from]);
    int end = end(keys, order[from]);
    int low = from + 1;
    for (int high = limit; low < high; ) {
      int middle = (low + high) >>> 1;
      int row = order[middle];
      if (Arrays.equals(keys.data, start, end, keys.data, keys.start(row), end(keys, row))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
