package dev.divvy.cli;

import dev.divvy.internal.text.TerminalEscaper;
import java.util.StringJoiner;

/**
 * Lines of text that each have a label in the margin. Control codes in them are shown, and not
 * obeyed.
 */
final class Lines {
  static final int MARGIN = 10;

  private final StringJoiner text = new StringJoiner("\n");
  private final int width;

  /** Takes the width of the terminal, or 0 for a log or a pipe, where no line is wrapped. */
  Lines(int width) {
    this.width = width;
  }

  void add(String label, String words) {
    addVerbatim(
        label,
        wrap(TerminalEscaper.line(words), width - MARGIN).replace("\n", "\n" + " ".repeat(MARGIN)));
  }

  /** It stays on one line, so that it can be copied. */
  void addCommand(String label, String command) {
    addVerbatim(label, TerminalEscaper.line(command));
  }

  /** For text that holds nothing from the data. */
  void addVerbatim(String label, String line) {
    text.add(label + " ".repeat(MARGIN - label.length()) + line);
  }

  /** Breaks lines between words. A word that is too long, such as a path, stays whole. */
  static String wrap(String text, int width) {
    return width < 2 * MARGIN
        ? text
        : text.replaceAll(
            "(?m)(?:^|\\G)(?=.{%d})(.{1,%d}|\\S+) ".formatted(width + 1, width), "$1\n");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
