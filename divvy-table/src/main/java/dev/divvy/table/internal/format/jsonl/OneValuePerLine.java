package dev.divvy.table.internal.format.jsonl;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.text.RewritingStream;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.io.InputStream;

/**
 * Puts each record of JSON on a line of its own: values that follow one another, on one line or
 * each on several, or the elements of arrays. It checks nothing, since each line is checked when it
 * is scanned.
 */
final class OneValuePerLine extends RewritingStream {
  private static final int FIRST_LOOK = 1024;

  /** How the records of a file lie. */
  enum Shape {
    LINES,
    /** Objects with no line break between them, as Firehose writes. */
    RUN_ON,
    /** Objects that each take several lines. */
    INDENTED,
    ARRAY
  }

  private final InputFile file;
  private final Shape shape;
  private int depth;
  private boolean isInArray;
  private boolean isPastArray;
  private boolean isInString;
  private boolean isEscaped;
  private boolean isAfterBlank;
  private byte last = '\n';

  OneValuePerLine(InputStream source, InputFile file, Shape shape) {
    super(source);
    this.file = file;
    this.shape = shape;
  }

  /** Goes by the first value. In a file that is named for its lines, an array is one record. */
  static Shape shapeOf(TextFile text) {
    for (int size = FIRST_LOOK; ; size *= 8) {
      byte[] head = text.head(size);
      try (JsonParser parser = JsonValues.FACTORY.createParser(head)) {
        JsonToken first = parser.nextToken();
        if (first == JsonToken.START_ARRAY) {
          boolean holdsRecords =
              Suffix.of(text.file().name()).isPresent()
                  ? Suffix.of(text.file().name()).get().data().equals(".json")
                  : parser.nextToken() == JsonToken.START_OBJECT;
          return holdsRecords ? Shape.ARRAY : Shape.LINES;
        }
        int line = parser.currentLocation().getLineNr();
        if (first != JsonToken.START_OBJECT
            || parser.skipChildren().currentLocation().getLineNr() > line) {
          return first == JsonToken.START_OBJECT ? Shape.INDENTED : Shape.LINES;
        }
        JsonToken next = parser.nextToken();
        if (next != null || text.headIsAll()) {
          return next == JsonToken.START_OBJECT && parser.currentLocation().getLineNr() == line
              ? Shape.RUN_ON
              : Shape.LINES;
        }
      } catch (IOException e) {
        // The head may end inside the value. If the value is bad, the scan will say so.
      }
      if (text.headIsAll() || size > Syntax.MAX_LOOK_BYTES) {
        return Shape.LINES;
      }
    }
  }

  @Override
  protected void accept(byte[] bytes, int count) {
    for (int at = 0; at < count; at++) {
      byte next = bytes[at];
      if (next == '\n' && shape == Shape.RUN_ON) {
        // A record that was cut short must not take in those of the next line.
        depth = 0;
        isInString = false;
        isEscaped = false;
        endLine();
      } else if (isInString) {
        isInString = isEscaped || (next != '"' && next != '\n');
        isEscaped = !isEscaped && next == '\\';
        write(next);
      } else if (next == ' ' || next == '\n' || next == '\r' || next == '\t') {
        isAfterBlank = true;
      } else {
        acceptToken(next);
      }
    }
  }

  private void acceptToken(byte next) {
    if (isPastArray) {
      throw new BadFileException(
          BadFileException.Kind.BAD_RECORD,
          file.name(),
          file.name()
              + " has more after its JSON array; if each line is one record, end the file's name in .jsonl");
    } else if (depth == 0
        && shape == Shape.ARRAY
        && (isInArray ? next == ',' || next == ']' : next == '[')) {
      isPastArray = next == ']';
      isInArray = !isPastArray;
      endLine();
      return;
    } else if (isAfterBlank && isInWord(last) && isInWord(next)) {
      write(' '); // Two numbers must not become one.
    }
    write(next);
    last = next;
    isAfterBlank = false;
    isInString = next == '"';
    depth += next == '{' || next == '[' ? 1 : depth > 0 && (next == '}' || next == ']') ? -1 : 0;
    if (depth == 0 && (next == '}' || next == ']')) {
      endLine();
    }
  }

  private static boolean isInWord(byte character) {
    return Character.isLetterOrDigit(character)
        || character == '-'
        || character == '+'
        || character == '.';
  }

  private void endLine() {
    if (last != '\n') {
      last = '\n';
      write(last);
    }
  }

  @Override
  protected void finish() {
    if (isInArray) {
      throw new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          file.name(),
          file.name() + " is truncated: its JSON array has no end; fetch or write it again");
    }
  }
}
