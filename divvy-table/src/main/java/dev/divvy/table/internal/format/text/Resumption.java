package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadFileException;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.value.JsonValues;

/** Finds where the new records of a text file start, which has grown since an append loaded it. */
final class Resumption {
  private static final int BUFFER_BYTES = 256 << 10;

  private Resumption() {}

  /** Takes an open file, and where its first record starts. */
  static Split of(Split asked, TextFile text, int first, Syntax syntax) {
    if (!text.isPlain()) {
      throw refusal(
          text,
          "is not plain text that could be read from its middle; deliver new records in a file of their own");
    }
    TextSource source = text.byPosition();
    long end = asked.loadedBytes() - source.offsetOf(0);
    if (end <= first) {
      return Split.whole(asked.file());
    }
    byte[] buffer = new byte[BUFFER_BYTES];
    long lines = 0;
    long lineStart = first;
    byte last = 0;
    for (long position = first; position < end; position += buffer.length) {
      int length = (int) Math.min(buffer.length, end - position);
      source.read(position, buffer, length);
      for (int at = 0; (at = LineEnd.next(buffer, at, length)) < length; at++) {
        lines += buffer[at] == '\n' && (at == 0 ? last : buffer[at - 1]) == '\r' ? 0 : 1;
        lineStart = position + at + 1;
      }
      last = buffer[length - 1];
    }
    int ahead = (int) (source.sizeUpTo(end + 2) - end);
    source.read(end, buffer, ahead);
    long from;
    if (lineStart == end) {
      from = last == '\r' && buffer[0] == '\n' ? end + 1 : end;
    } else if (LineEnd.next(buffer, 0, ahead) == 0) {
      from = end + LineEnd.nextLine(buffer, 0, ahead);
      lines++;
    } else if (syntax.isJson() && !isValue(source, lineStart, end)) {
      from = lineStart; // Half a record was not loaded, but set aside.
    } else {
      throw refusal(
          text,
          "its last line was loaded before it was whole; check that row in the dataset, deliver the later ones in a file of their own, and remove this file");
    }
    return new Split(asked.file(), from, Long.MAX_VALUE, lines);
  }

  private static boolean isValue(TextSource source, long from, long to) {
    byte[] line = new byte[(int) Math.min(Syntax.MAX_RECORD_BYTES, to - from)];
    source.read(from, line, line.length);
    return JsonValues.parse(new String(line, UTF_8)) != null;
  }

  private static BadFileException refusal(TextFile text, String cause) {
    String name = text.file().name();
    return new BadFileException(
        BadFileException.Kind.BAD_RECORD,
        name,
        name + " has grown since it was loaded, but " + cause);
  }
}
