package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.TextBuilder;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes values as the fields of one dialect. */
record FieldWriter(CsvSyntax syntax, boolean forExcel) implements Serializable {
  private static final Pattern NUMBER =
      Pattern.compile("[+-](\\d[\\d.,]*|[.,]\\d+)([eE][+-]?\\d+)?%?");

  void write(@Nullable Object value, boolean quoted, TextBuilder out) {
    if (value != null) {
      writeBytes(Transcoding.encode(ValueText.format(value), syntax.charset()), quoted, out);
    } else if (quoted && syntax.nullText().isEmpty()) {
      writeBytes(new byte[0], true, out);
    } else {
      out.write(syntax.nullText().getBytes(ISO_8859_1));
    }
  }

  /**
   * Turns the text of a column's values, which is UTF-8, into fields. Mostly there is nothing to
   * do.
   */
  Vector fieldsOf(Vector texts, Field column) {
    ValueList values = texts.values;
    boolean isNumeric =
        column.isStoredAs(Storage.Physical.INTEGER)
            || column.isStoredAs(Storage.Physical.FLOATING)
            || column.isStoredAs(Storage.Physical.BOOLEAN);
    if (!forExcel
        && syntax.nullText().isEmpty()
        && syntax.width() > 1
        && syntax.charset().equals(UTF_8)
        && ((isNumeric
                && column.conversion() == null
                && CsvSyntax.USUAL_DELIMITERS.indexOf(syntax.delimiter()) >= 0)
            || !(values.hasAny('\r' + 1, CsvSyntax.QUOTE, syntax.delimiter())
                || values.hasEmpty()))) {
      return texts;
    }
    // A dictionary may have entries that no row uses, and that this dialect would refuse.
    Vector used =
        syntax.charset().equals(UTF_8) && syntax.escape() != CsvSyntax.NO_QUOTING
            ? texts
            : texts.withoutDictionary();
    values = used.values;
    ValueList fields = new ValueList(-1, values.count, values.bytes() + 4 * values.count);
    TextBuilder field = new TextBuilder(syntax, 0, 256);
    for (int i = 0; i < values.count; i++) {
      if (syntax.charset().equals(UTF_8)) {
        writeBytes(values.data, values.start(i), values.end(i), false, field);
      } else {
        write(new String(values.copyOf(i), UTF_8), false, field);
      }
      field.moveTo(fields);
    }
    return new Vector(used.leaf, used.entries, null, used.defs, fields, used.ids);
  }

  void writeBytes(byte[] value, boolean quoted, TextBuilder out) {
    writeBytes(value, 0, value.length, quoted, out);
  }

  /** Writes the bytes of a value, in quotes if asked to or if it needs them. */
  private void writeBytes(byte[] bytes, int from, int to, boolean quoted, TextBuilder out) {
    if (syntax.escape() == CsvSyntax.NO_QUOTING) {
      writeUnquoted(Arrays.copyOfRange(bytes, from, to), out);
      return;
    }
    boolean needsQuotes = quoted || from == to || syntax.mustQuote(bytes, from, to);
    if (needsQuotes) {
      out.write(CsvSyntax.QUOTE);
    }
    if (forExcel && isFormula(Arrays.copyOfRange(bytes, from, to))) {
      out.write('\'');
    }
    if (!needsQuotes) {
      out.write(bytes, from, to - from);
      return;
    }
    int copied = from;
    for (int at = from;
        (at = Swar.indexOf(bytes, at, to, CsvSyntax.QUOTE, syntax.escape())) < to;
        copied = at++) {
      out.write(bytes, copied, at - copied);
      out.write(syntax.escape());
    }
    out.write(bytes, copied, to - copied);
    out.write(CsvSyntax.QUOTE);
  }

  private void writeUnquoted(byte[] value, TextBuilder out) {
    String text = new String(value, syntax.charset());
    if (text.equals(syntax.nullText())
        || text.chars().anyMatch(c -> c == syntax.delimiter() || c == '\n' || c == '\r')) {
      throw new BadInputException(
          Message.of(
              "the value '",
              ValueText.shortened(text),
              "' needs quotes, and the input's dialect has none; write another format, or give ",
              Option.OUT_DELIMITER));
    }
    out.write(value);
  }

  /** Writes a field of another dialect. Returns false if that takes text, and it is none. */
  boolean respell(Fields fields, int field, CsvSyntax from, boolean quoted, TextBuilder out) {
    if (fields.isNull(field, from.quotesAll() && !syntax.quotesAll())) {
      write(null, false, out);
      return true;
    } else if (from.charset().equals(syntax.charset()) && !forExcel) {
      writeBytes(fields.value(field), quoted || fields.isQuoted(field), out);
      return true;
    }
    String text = fields.text(field, from.charset());
    write(text, quoted || fields.isQuoted(field), out);
    return text != null;
  }

  /** Whether a spreadsheet would run the value. A signed number is only a number. */
  private static boolean isFormula(byte[] value) {
    int first = 0;
    while (first < value.length && (value[first] == ' ' || value[first] == '\n')) {
      first++;
    }
    return first < value.length
        && "=+-@\t\r".indexOf(value[first]) >= 0
        && !NUMBER.matcher(new String(value, ISO_8859_1).strip()).matches();
  }
}
