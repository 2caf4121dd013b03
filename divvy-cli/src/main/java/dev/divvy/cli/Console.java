package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.table.internal.value.JsonValues;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Standard output and standard error, in UTF-8 whatever the locale. Names and values from the data
 * pass through here, so control codes are shown and never obeyed.
 *
 * @param terminalWidth of standard error, or 0 where that is no terminal
 * @param chart for standard output
 * @param stopwatch of the run that this console serves
 */
record Console(
    OutputStream out, PrintStream err, int terminalWidth, Chart chart, Stopwatch stopwatch) {
  /** For a run that starts now. */
  Console(OutputStream out, PrintStream err, int terminalWidth, Chart chart) {
    this(out, err, terminalWidth, chart, Stopwatch.start());
  }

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
    return new Console(err, err, terminalWidth, Chart.NONE, stopwatch);
  }

  void result(String text) {
    print(TerminalEscaper.text(text));
  }

  void result(Summary summary) {
    print(Rendering.text(summary, chart));
  }

  /** Prints one object, with these fields and the times of the run. */
  void json(Map<String, ? extends @Nullable Object> fields) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>(fields);
    json.put("startedAt", stopwatch.startedAt());
    json.put("durationSeconds", stopwatch.seconds());
    result(JsonValues.toJson(json));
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
