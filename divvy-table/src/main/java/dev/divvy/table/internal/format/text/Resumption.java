package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.value.JsonValues;

/** Finds where the new records of a text file start, which has grown since an append loaded it. */
final class Resumption {
  private Resumption() {}

  /**
   * Takes an open file, and where its first record starts. Only a scan can tell where records end.
   */
  static Split of(Split asked, TextFile text, int first, Syntax syntax, Task task) {
    if (!text.isPlain()) {
      throw refusal(
          text,
          "it is not plain text that could be read from its middle; deliver new records in a file of their own");
    }
    TextSource source = text.byPosition();
    long end = asked.loadedBytes() - source.offsetOf(0);
    if (end <= first) {
      return Split.whole(asked.file());
    }
    ScanCollector old = ScanCollector.ofLoaded(text.file(), syntax, task);
    RangeReader reader = new RangeReader(source, first, syntax, old, RangeReader.RANGE_BYTES);
    reader.blocks(new Split(asked.file(), 0, end, 0), task).drain(block -> {});
    if (read(source, end, reader.position()).chars().allMatch(c -> c == '\r' || c == '\n')) {
      return new Split(asked.file(), reader.position(), Long.MAX_VALUE, old.line());
    }
    String before = read(source, Math.max(first, end - Syntax.MAX_RECORD_BYTES), end);
    String half =
        before.substring(Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1);
    if (syntax.isJson() && JsonValues.parse(half) == null) {
      // Half a record of JSON was not loaded, but set aside.
      return new Split(asked.file(), end - half.length(), Long.MAX_VALUE, old.line() - 1);
    }
    throw refusal(
        text,
        "its last record then was not whole; check that row in the dataset, deliver the later ones in a file of their own, and remove this file");
  }

  /** With a character for each byte. */
  private static String read(TextSource source, long from, long to) {
    byte[] bytes = new byte[Math.toIntExact(Math.max(0, to - from))];
    source.read(from, bytes, bytes.length);
    return new String(bytes, ISO_8859_1);
  }

  private static BadFileException refusal(TextFile text, String cause) {
    String name = text.file().name();
    return new BadFileException(
        BadFileException.Kind.BAD_RECORD,
        name,
        name + " has grown since it was loaded, but " + cause);
  }
}
