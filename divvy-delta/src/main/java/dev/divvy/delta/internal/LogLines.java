package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The lines of a file of the log that are not blank. A file without any is refused. */
final class LogLines implements Cursor<String> {
  private final InputFile file;
  private final BufferedReader lines;
  private boolean isEmpty = true;

  LogLines(InputFile file) {
    this.file = file;
    try {
      this.lines = new BufferedReader(new InputStreamReader(file.openStream(), UTF_8));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Recognises most lines of one kind of action, without the cost of parsing them. */
  static boolean holds(String action, String line) {
    return line.startsWith("{\"")
        && line.startsWith(action, 2)
        && line.startsWith("\":{", 2 + action.length())
        && line.endsWith("}}");
  }

  @Override
  public @Nullable String next() {
    try {
      String line = lines.readLine();
      while (line != null && line.isBlank()) {
        line = lines.readLine();
      }
      if (line == null && isEmpty) {
        throw new Struct.MalformedException(file.fileName() + " is empty");
      }
      isEmpty = false;
      return line;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      lines.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException("cannot read " + file.name(), cause);
  }
}
