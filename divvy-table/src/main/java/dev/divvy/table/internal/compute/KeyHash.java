package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.time.ZoneOffset;
import java.util.List;

/** Hashes keys so that equal values meet, however their text spells them. */
public final class KeyHash {
  private static final TextType.Unknown IN_UTC = new TextType.Unknown(false, false, ZoneOffset.UTC);

  private KeyHash() {}

  /**
   * Takes what {@link GroupBy#comparable} gives.
   *
   * @param untyped the columns whose text may be numbers or times
   */
  public static long[] of(ColumnBatch keys, List<String> untyped, TextType.Unknown reading) {
    long[] hashes = new long[keys.rows()];
    for (int column = 0; column < keys.fields().size(); column++) {
      Field field = keys.fields().get(column);
      boolean isSpelled =
          untyped.contains(field.name())
              && (field.type() == Type.STRING || field.type() == Type.JSON);
      Hash.add(
          isSpelled
              ? byValue(keys.vector(column), field.type() == Type.JSON, reading)
              : keys.vector(column),
          0,
          hashes);
    }
    return hashes;
  }

  /**
   * Hashes each value by its text, so that a key has one hash in every format and under every type.
   * The case of ASCII letters does not count, and empty text is null. A split by key rests on these
   * hashes, so they must never change.
   */
  public static long[] inAnyFormat(ColumnBatch keys) {
    long[] hashes = new long[keys.rows()];
    for (int column = 0; column < keys.fields().size(); column++) {
      Vector texts =
          byValue(
              inUpperCase(PlainLeaf.asText(keys.columns(column, column + 1)).vector()),
              false,
              IN_UTC);
      LeafCursor text = new LeafCursor(texts);
      for (int row = 0; row < hashes.length; row++) {
        long hash = hashes[row];
        if (text.next()) {
          for (int at = text.start; at < text.end; at++) {
            hash = Hash.mix(hash, text.bytes[at] & 0xFF);
          }
        }
        hashes[row] = Hash.mix(hash, -1);
      }
    }
    return hashes;
  }

  private static Vector inUpperCase(Vector texts) {
    ValueList all = texts.values;
    ValueList upper = new ValueList(-1, all.count, all.bytes() + 64);
    for (int i = 0; i < all.count; i++) {
      int at = upper.open(all.end(i) - all.start(i));
      for (int from = all.start(i); from < all.end(i); from++) {
        byte letter = all.data[from];
        upper.data[at++] = (byte) (letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
      }
      upper.close(at);
    }
    return new Vector(texts.leaf, texts.entries, null, texts.defs, upper, texts.ids);
  }

  /** A number or a time becomes its sort key. A padded number may be a code, and stays as it is. */
  private static Vector byValue(Vector texts, boolean isJson, TextType.Unknown reading) {
    ValueList all = texts.values;
    ValueList out = new ValueList(-1, all.count, all.bytes() + 8 * all.count + 64);
    TextClassifier text = new TextClassifier(reading.hasDecimalCommas());
    TextType.Encoder times = new TextType.Times(reading.zone()).encoder();
    for (int i = 0; i < all.count; i++) {
      int quote = isJson && all.data[all.start(i)] == '"' ? 1 : 0;
      int from = all.start(i) + quote;
      int to = all.end(i) - quote;
      TextKind kind = text.kindOf(all.data, from, to);
      if (kind.isTime() || (kind.isNumber() && kind != TextKind.PADDED_NUMBER)) {
        int at = out.open(to - from + TextType.Encoder.OVERHEAD);
        out.close(
            kind.isTime()
                ? times.encode(all.data, from, to, out.data, at)
                : NumberKey.write(text.number, text.start, text.end, out.data, at));
      } else {
        out.add(all.data, from, to);
      }
    }
    return new Vector(texts.leaf, texts.entries, null, texts.defs, out, texts.ids);
  }
}
