package dev.divvy.internal.text;

import java.util.HexFormat;

/** Text that holds names and values from the data, made safe to show. */
public final class TerminalEscaper {
  private TerminalEscaper() {}

  /** Whether a terminal would obey a character, or reorder the line for it. */
  public static boolean isControl(int c) {
    return Character.isISOControl(c)
        || (c >= 0x202A && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }

  /**
   * Spells out every control code but the line break. The escapes are JSON's, so JSON stays what it
   * was.
   */
  public static String text(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c != '\n' && isControl(c)) {
        shown.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        shown.append(c);
      }
    }
    return shown.toString();
  }

  /** The same, for what must stay on one line. */
  public static String line(String text) {
    return text(text).replace("\n", "\\n");
  }

  /** Cuts a text off after some characters, and shows that it has. */
  public static String abbreviate(String text, int length) {
    return text.length() > length ? text.substring(0, length) + "..." : text;
  }
}
