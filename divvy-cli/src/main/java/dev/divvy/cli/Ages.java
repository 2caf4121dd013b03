package dev.divvy.cli;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a length of time, such as {@code 10m}. */
final class Ages {
  private Ages() {}

  static Duration parse(String flag, String text) {
    Matcher time =
        Pattern.compile("(\\d{1,6}) ?(s|m|min|h|d)|0").matcher(text.toLowerCase(Locale.ROOT));
    if (!time.matches()) {
      throw new UsageException(
          flag + " is '" + text + "'; give a time such as 0, 30s, 10m, 2h or 1d");
    }
    return time.group(1) == null
        ? Duration.ZERO
        : Duration.parse(
            (time.group(2).equals("d") ? "P" : "PT") + time.group(1) + time.group(2).charAt(0));
  }
}
