package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;

/**
 * Standard output and standard error, in UTF-8 whatever the locale. Names and values from the data
 * pass through here, so control codes are shown and never obeyed.
 *
 * @param terminalWidth of standard error, or 0 where that is no terminal
 */
record Console(OutputStream out, PrintStream err, int terminalWidth) {
  static Console standard() {
    return new Console(
        new FileOutputStream(FileDescriptor.out),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Integer.getInteger("divvy.terminal.width", 0));
  }

  void result(String text) {
    try {
      out.write((harmless(text) + System.lineSeparator()).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write standard output", e);
    }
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
