package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.nio.ByteBuffer;
import java.util.List;

/** Hashes keys so that equal values meet, however their text spells them. */
public final class KeyHash {
  private KeyHash() {}

  /**
   * Takes what {@link GroupBy#comparable} gives.
   *
   * @param untyped the columns whose text may be numbers or times
   */
  public static long[] of(ColumnBatch keys, List<String> untyped) {
    long[] hashes = new long[keys.rows()];
    for (int column = 0; column < keys.fields().size(); column++) {
      Field field = keys.fields().get(column);
      boolean isSpelled =
          untyped.contains(field.name())
              && (field.type() == Type.STRING || field.type() == Type.JSON);
      Hash.add(
          isSpelled
              ? respelled(keys.vector(column), field.type() == Type.JSON)
              : keys.vector(column),
          0,
          hashes);
    }
    return hashes;
  }

  /**
   * A fraction loses the zeros at its end, and a time becomes its moment. A padded number may be a
   * code, and stays.
   */
  private static Vector respelled(Vector texts, boolean isJson) {
    ValueList all = texts.values;
    ValueList out = new ValueList(-1, all.count, all.bytes() + 16);
    Digits digits = new Digits();
    IsoTime time = new IsoTime();
    ByteBuffer moment = ByteBuffer.allocate(12);
    for (int i = 0; i < all.count; i++) {
      int quote = isJson && all.data[all.start(i)] == '"' ? 1 : 0;
      int from = all.start(i) + quote;
      int to = all.end(i) - quote;
      if (time.parse(all.data, from, to)) {
        out.add(moment.putLong(0, time.seconds).putInt(8, time.nanos).array(), 0, 12);
        continue;
      }
      if (to > from
          && all.data[to - 1] == '0'
          && digits.scan(all.data, from, to)
          && digits.scale > 0) {
        while (all.data[to - 1] == '0') {
          to--;
        }
        to -= all.data[to - 1] == '.' ? 1 : 0;
      }
      out.add(all.data, from, to);
    }
    return new Vector(texts.leaf, texts.entries, null, texts.defs, out, texts.ids);
  }
}
