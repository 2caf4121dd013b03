package dev.divvy.table.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.DecimalCommas;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.TimeParser;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads text by its column's {@link TextFormat}. This happens as records are decoded, so no kernel
 * knows of formats, and records that are only moved keep their bytes.
 */
public final class FormattedText {
  private FormattedText() {}

  /**
   * The same batch, with the values of each formatted column stored in a usual way.
   *
   * @param columns one for each field. The fields of those with a format are text or JSON.
   */
  public static ColumnBatch read(List<Column> columns, ColumnBatch batch) {
    ColumnBatch read = batch;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Field spelled = batch.fields().get(i);
      if (column.isFormatted() && spelled.storage() != null && spelled.storage().isSpelled()) {
        Field field = fieldFor(column);
        read =
            read.with(
                i, field, List.of(read(column, spelled, batch.vector(i), field, batch.places())));
      }
    }
    return read;
  }

  private static Field fieldFor(Column column) {
    Type type = column.type();
    return type == Type.DATE
        ? Field.of(column)
        : Field.leaf(
            column.name(),
            type,
            ValueText.isNumber(type)
                ? Storage.TEXT
                : type == Type.TIME ? Storage.NANOSECONDS : Storage.ANY_MOMENT);
  }

  private static Vector read(
      Column column, Field spelled, Vector texts, Field field, RowBatch.Places places) {
    boolean isJson = spelled.isStoredAs(Storage.Physical.JSON);
    TimeParser times =
        ValueText.isTime(column.type())
            ? new TimeParser(column.type(), requireNonNull(column.format()))
            : null;
    // Dates repeat, and a pattern takes long.
    Map<String, Object> known = new HashMap<>();
    VectorBuilder out =
        new VectorBuilder(field.leaves().get(0), texts.entries, texts.values.bytes());
    LeafCursor cell = new LeafCursor(texts);
    for (int row = 0; row < texts.entries; row++) {
      if (!cell.next()) {
        out.addEntry(0, 0);
      } else if (times == null) {
        // A number in JSON has a point, whatever the text had that it came from.
        byte[] number =
            isJson
                ? Arrays.copyOfRange(cell.bytes, cell.start, cell.end)
                : DecimalCommas.toPoint(cell.bytes, cell.start, cell.end);
        if (number == null) {
          throw misfit(
              column, textOf(cell, false), places.of(row), "a number with a decimal comma");
        }
        out.addRow(number, 0, number.length);
      } else {
        String text = textOf(cell, isJson);
        Object time =
            column.type() == Type.DATE
                ? known.computeIfAbsent(text, times::parse)
                : times.parse(text);
        if (time != null) {
          Scalars.encode(field, time, out.values);
        } else if (!text.isBlank()) {
          throw misfit(
              column,
              text,
              places.of(row),
              "a valid" + column.toString().substring(column.name().length()) + zoneOf(column));
        }
        out.addEntry(0, time == null ? 0 : 1);
      }
    }
    return out.build();
  }

  private static String zoneOf(Column column) {
    ZoneId zone = requireNonNull(column.format()).zone();
    return zone == null ? "" : " in " + zone;
  }

  private static String textOf(LeafCursor cell, boolean isJson) {
    String text = new String(cell.bytes, cell.start, cell.end - cell.start, UTF_8);
    return isJson && text.startsWith("\"") ? String.valueOf(JsonValues.parse(text)) : text;
  }

  private static BadInputException misfit(Column column, String text, String place, String wanted) {
    return new BadInputException(
        Message.of(
            place,
            ": '",
            ValueText.shortened(text),
            "' in column '",
            column.name(),
            "' is not ",
            wanted,
            "; fix it, or give the column another type with ",
            Option.SCHEMA));
  }
}
