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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
        if (column.format() == null) {
          Field nested = Field.lossless(column.unformatted());
          read = read.with(i, nested, readNested(column, nested, batch, i));
          continue;
        }
        Field field = fieldFor(column);
        read =
            read.with(
                i, field, List.of(read(column, spelled, batch.vector(i), field, batch.places())));
      }
    }
    return read;
  }

  /** Reads JSON in which some members of structs have formats. */
  private static List<Vector> readNested(
      Column column, Field nested, ColumnBatch batch, int position) {
    Field loose = Field.leaf(column.name(), loosened(column).type(), Storage.JSON);
    ColumnBatch json = batch.with(position, loose, batch.column(position));
    Map<Column, TimeParser> parsers = new HashMap<>();
    Shredder out = new Shredder(nested, batch.rows());
    for (int row = 0; row < batch.rows(); row++) {
      int at = row;
      Object value =
          withTimes(json.value(row, position), column, parsers, () -> batch.places().of(at));
      out.add(value, batch.places(), row);
    }
    return out.build();
  }

  private static Column loosened(Column column) {
    return new Column(
        column.name(),
        column.format() != null && column.isFormatted()
            ? Type.STRING
            : column.withMembers(FormattedText::loosened).type());
  }

  /** Takes a value of the {@link #loosened} column. */
  private static @Nullable Object withTimes(
      @Nullable Object value,
      Column column,
      Map<Column, TimeParser> parsers,
      Supplier<String> place) {
    if (value == null || !column.isFormatted()) {
      return value;
    } else if (column.type() instanceof Type.ListOf list) {
      Column element = new Column(column.name(), list.element());
      return ((List<?>) value)
          .stream().map(each -> withTimes(each, element, parsers, place)).toList();
    } else if (value instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> read = new LinkedHashMap<>(members);
      if (column.type() instanceof Type.MapOf map) {
        Column entry = new Column(column.name(), map.value());
        read.replaceAll((key, each) -> withTimes(each, entry, parsers, place));
      } else {
        for (Column member : ((Type.Struct) column.type()).fields()) {
          read.put(member.name(), withTimes(members.get(member.name()), member, parsers, place));
        }
      }
      return read;
    }
    TimeParser times =
        parsers.computeIfAbsent(
            column, first -> new TimeParser(column.type(), requireNonNull(column.format())));
    return requireTime(times.parse((String) value), (String) value, column, place);
  }

  /** Only blank text may have been read as no time. */
  private static @Nullable Object requireTime(
      @Nullable Object time, String text, Column column, Supplier<String> place) {
    if (time == null && !text.isBlank()) {
      throw misfit(
          column,
          text,
          place.get(),
          "a valid" + column.toString().substring(column.name().length()) + zoneOf(column));
    }
    return time;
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
        int at = row;
        if (requireTime(time, text, column, () -> places.of(at)) != null) {
          Scalars.encode(field, requireNonNull(time), out.values);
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
