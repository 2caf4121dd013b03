package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.text.TerminalEscaper;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/**
 * Standard output and standard error, in UTF-8 whatever the locale. Names and values from the data
 * pass through here, so control codes are shown and never obeyed.
 *
 * @param terminalWidth of standard error, or 0 where that is no terminal
 * @param chart for standard output
 */
record Console(OutputStream out, PrintStream err, int terminalWidth, Chart chart) {
  static Console standard() {
    return new Console(
        new FileOutputStream(FileDescriptor.out),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Integer.getInteger("divvy.error.width", 0),
        new Chart(
            Integer.getInteger("divvy.output.width", 0),
            System.getenv().getOrDefault("NO_COLOR", "").isEmpty()));
  }

  /** For where standard output carries the data. */
  Console withResultsOnError() {
    return new Console(err, err, terminalWidth, Chart.NONE);
  }

  void result(String text) {
    print(TerminalEscaper.text(text));
  }

  void result(Summary summary) {
    print(Rendering.text(summary, chart));
  }

  private void print(String text) {
    try {
      out.write((text + System.lineSeparator()).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write standard output", e);
    }
  }

  void error(String text) {
    err.println(Lines.wrap(TerminalEscaper.text(text), terminalWidth));
  }
}
