package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.HexFormat;

/**
 * Standard output and standard error, in UTF-8 whatever the locale. Names and values from the data
 * pass through here, so control codes are shown and never obeyed.
 *
 * @param terminalWidth of standard error, or 0 where that is no terminal
 */
record Console(PrintStream out, PrintStream err, int terminalWidth) {
  static Console standard() {
    return new Console(
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Integer.getInteger("divvy.terminal.width", 0));
  }

  void result(String text) {
    out.println(harmless(text));
  }

  void error(String text) {
    err.println(harmless(text));
  }

  /** The escapes are JSON's, so JSON stays what it was. */
  private static String harmless(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
      if (c != '\n' && (Character.isISOControl(c) || reorders)) {
        shown.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        shown.append(c);
      }
    }
    return shown.toString();
  }
}
