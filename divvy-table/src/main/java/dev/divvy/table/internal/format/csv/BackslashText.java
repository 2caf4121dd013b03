package dev.divvy.table.internal.format.csv;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.RewritingStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the text that MySQL and Postgres export as standard CSV. In it {@code \\N} is a null,
 * {@code \\t} and its like are control characters, and any other character after a backslash is
 * itself.
 */
final class BackslashText extends RewritingStream {
  private static final String LETTERS = "0btnvfrZ";
  private static final String CONTROLS = "\0\b\t\n\013\f\r\032";

  private final byte delimiter;
  private final @Nullable Boolean mayBeEnclosed;
  private final String name;

  /** Of the value that is being read, which is the end of what has been written. */
  private int length;

  private boolean needsQuotes;

  /** The character after the backslash, if those two are all of the value. */
  private byte mark;

  private boolean isEnclosed;
  private boolean isInsideQuotes;
  private boolean isEscaped;
  private boolean hasFields;
  private boolean hasSeveralColumns;
  private boolean isAfterCr;

  /** The first record tells. MySQL does not escape a CR, so any other is part of a value. */
  private @Nullable Boolean endsInCrLf;

  /**
   * Takes whether a field may stand in quotes, as after MySQL's {@code ENCLOSED BY}, if the user
   * has said.
   */
  BackslashText(InputStream source, String name, byte delimiter, @Nullable Boolean mayBeEnclosed) {
    super(source);
    this.name = name;
    this.delimiter = delimiter;
    this.mayBeEnclosed = mayBeEnclosed;
  }

  @Override
  protected void accept(byte[] bytes, int count) {
    for (int at = 0; at < count; at++) {
      byte next = bytes[at];
      if (isAfterCr) {
        isAfterCr = false;
        if (next == '\n') {
          endRecord(true);
          continue;
        }
        add((byte) '\r');
      }
      boolean wasEscaped = isEscaped;
      isEscaped = !wasEscaped && next == '\\';
      if (wasEscaped) {
        int letter = LETTERS.indexOf(next);
        add(letter < 0 ? next : (byte) CONTROLS.charAt(letter));
        mark = length == 1 && !isEnclosed ? next : 0;
      } else if (!isEscaped) {
        acceptPlain(next);
      }
    }
  }

  private void acceptPlain(byte next) {
    if (next == CsvSyntax.QUOTE && (isEnclosed || (length == 0 && opensQuotes()))) {
      if (isEnclosed && !isInsideQuotes) {
        add(next); // It is the second of two.
      }
      isEnclosed = true;
      isInsideQuotes = !isInsideQuotes;
    } else if (isInsideQuotes) {
      add(next);
    } else if (next == delimiter) {
      endField();
      write(next);
      hasFields = true;
      hasSeveralColumns = true;
    } else if (next == '\n') {
      endRecord(false);
    } else if (next == '\r' && !Objects.equals(endsInCrLf, false)) {
      isAfterCr = true;
    } else {
      add(next);
    }
  }

  /** Between tabs, neither database encloses a field unless it is told to. */
  private boolean opensQuotes() {
    if (mayBeEnclosed == null && delimiter != '\t') {
      throw new BadInputException(
          Message.of(
              name,
              " has a field that begins with a quote; give ",
              Option.QUOTING,
              " if quotes enclose fields, or ",
              Option.NO_QUOTING,
              " if they are only text"));
    }
    return Objects.equals(mayBeEnclosed, true);
  }

  /** A blank line among several columns is no row, and neither is Postgres's closing one. */
  private void endRecord(boolean withCr) {
    endsInCrLf = Objects.requireNonNullElse(endsInCrLf, withCr);
    if (!hasFields && mark == '.') {
      size -= length;
      length = 0;
      mark = 0;
      return;
    } else if (hasFields || length > 0 || isEnclosed || !hasSeveralColumns) {
      endField();
    }
    if (withCr) {
      write('\r');
    }
    write('\n');
    hasFields = false;
  }

  private void add(byte character) {
    needsQuotes |=
        character == delimiter
            || character == CsvSyntax.QUOTE
            || character == '\n'
            || character == '\r';
    mark = 0;
    write(character);
    length++;
  }

  private void endField() {
    if (mark == 'N') {
      size -= length;
    } else if (needsQuotes || length == 0) {
      byte[] value = Arrays.copyOfRange(out, size - length, size);
      size -= length;
      write(CsvSyntax.QUOTE);
      for (byte character : value) {
        if (character == CsvSyntax.QUOTE) {
          write(character);
        }
        write(character);
      }
      write(CsvSyntax.QUOTE);
    }
    length = 0;
    needsQuotes = false;
    mark = 0;
    isEnclosed = false;
  }

  @Override
  protected int heldBack() {
    return length;
  }

  @Override
  protected void finish() {
    if (isInsideQuotes || isEscaped) {
      size -= length;
      write(CsvSyntax.QUOTE); // The text is cut short, which the scan will now say.
    } else if (length > 0 || isEnclosed || hasFields) {
      endRecord(isAfterCr);
    }
  }
}
