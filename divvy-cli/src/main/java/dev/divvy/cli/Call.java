package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** One run of the command inside another program, as {@code pydivvy} makes in Spark's driver. */
public record Call(int exitCode, String out, String err) {
  /** Takes the words that would follow {@code divvy}. */
  public static Call run(List<String> words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exitCode =
        Main.run(
            words.toArray(String[]::new),
            new Console(out, new PrintStream(err, true, UTF_8), 0, Chart.NONE));
    return new Call(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }
}
