package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives equal JSON values one spelling, which no other value has. */
final class CanonicalJson {
  private static final int LONG_DIGITS = 18;

  private CanonicalJson() {}

  /** Takes a batch of one column of JSON text. JSON's null becomes a null. */
  static Vector of(ColumnBatch column) {
    Vector json = column.vector(0);
    LeafCursor cell = new LeafCursor(json);
    Digits digits = new Digits();
    VectorBuilder out = new VectorBuilder(new Leaf(1, 0, -1), json.entries, json.values.bytes());
    for (int row = 0; row < json.entries; row++) {
      byte first = cell.next() ? cell.bytes[cell.start] : (byte) 'n';
      if (first == 'n') {
        out.addRow(cell.bytes, -1, cell.end);
      } else if (first == '"'
          ? Swar.count(cell.bytes, cell.start, cell.end, (byte) '\\') == 0
          : first >= '1'
              && first <= '9'
              && cell.end - cell.start <= LONG_DIGITS
              && digits.scan(cell.bytes, cell.start, cell.end)
              && digits.isLong(cell.bytes, cell.start, cell.end)) {
        out.addRow(cell.bytes, cell.start, cell.end);
      } else {
        byte[] text = spell(column.value(row, 0)).getBytes(UTF_8);
        out.addRow(text, 0, text.length);
      }
    }
    return out.build();
  }

  private static String spell(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .map(member -> spell(member.getKey()) + ":" + spell(member.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof List<?> list) {
      return list.stream().map(CanonicalJson::spell).collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof Double special) {
      return special == 0 ? "0" : special.toString();
    } else if (value instanceof Number number) {
      BigDecimal exact = new BigDecimal(number.toString()).stripTrailingZeros();
      return exact.scale() < 0 && exact.precision() - (long) exact.scale() <= LONG_DIGITS
          ? exact.toPlainString()
          : exact.toString();
    }
    return JsonValues.toJson(value);
  }
}
