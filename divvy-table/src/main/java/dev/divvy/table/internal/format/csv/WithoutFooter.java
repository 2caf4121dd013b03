package dev.divvy.table.internal.format.csv;

import dev.divvy.table.internal.format.text.RewritingStream;
import java.io.InputStream;

/** Text without its last lines. Blank lines among and after those do not count. */
final class WithoutFooter extends RewritingStream {
  private final int lines;

  WithoutFooter(InputStream source, int lines) {
    super(source);
    this.lines = lines;
  }

  @Override
  protected void accept(byte[] bytes, int count) {
    write(bytes, count);
  }

  @Override
  protected int heldBack() {
    int at = size;
    for (int left = lines; left > 0 && at > 0; left--) {
      while (at > 0 && (isBreak(out[at - 1]) || out[at - 1] == ' ')) {
        at--;
      }
      while (at > 0 && !isBreak(out[at - 1])) {
        at--;
      }
    }
    return size - at;
  }

  private static boolean isBreak(byte character) {
    return character == '\n' || character == '\r';
  }

  @Override
  protected void finish() {
    size -= heldBack();
  }
}
