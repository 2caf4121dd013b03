package dev.divvy.table.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as much of the world writes them: {@code 10,50}, {@code 1.234,5} or {@code 1 234,5}. */
public final class DecimalCommas {
  private static final Pattern GROUPED =
      Pattern.compile("\\s*[+-]?[1-9]\\d{0,2}([. '\\u00A0\\u202F])\\d{3}(\\1\\d{3})*+(,\\d+)?\\s*");

  private DecimalCommas() {}

  /**
   * The text with a point for its comma, and without the marks between its thousands. Returns null
   * if the text has a point that is no such mark.
   */
  public static byte @Nullable [] toPoint(byte[] text, int from, int to) {
    byte[] number = Arrays.copyOfRange(text, from, to);
    boolean hasPoint = false;
    boolean mayBeGrouped = false;
    for (int at = 0; at < number.length; at++) {
      hasPoint |= number[at] == '.';
      mayBeGrouped |= number[at] <= '\'';
      number[at] = number[at] == ',' ? (byte) '.' : number[at];
    }
    if (hasPoint || mayBeGrouped) {
      Matcher grouped = GROUPED.matcher(new String(text, from, to - from, UTF_8));
      if (grouped.matches()) {
        return grouped.group().replace(grouped.group(1), "").replace(',', '.').getBytes(UTF_8);
      }
    }
    return hasPoint ? null : number;
  }
}
