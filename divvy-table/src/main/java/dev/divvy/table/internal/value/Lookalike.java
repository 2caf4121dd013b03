package dev.divvy.table.internal.value;

import java.util.regex.Pattern;

/**
 * Text that people read as a number or a time, and that Divvy cannot read as one without being told
 * how. Only the shape counts, so every digit may be given as a zero.
 */
public enum Lookalike {
  /** Such as {@code 10,50}, {@code 1,234.5}, {@code $5} or {@code 5%}. */
  NUMBER,
  /** Such as {@code 01/02/2024}, {@code 1 Mar 2024} or {@code 9:05}. */
  TIME,
  /**
   * A time whose text is in the right order as it is, such as {@code 2024/03/01} or {@code 09:05}.
   */
  SORTABLE_TIME,
  NONE;

  /** No longer text is one. */
  public static final int MAX_LENGTH = 60;

  private static final String CLOCK = "\\d\\d?:\\d\\d(:\\d\\d([.,]\\d+)?)?";
  private static final String MONTH =
      "(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\\p{L}{0,6}\\.?";
  private static final String DAY = "\\d\\d?(st|nd|rd|th|\\.)?";
  private static final String YEAR = "\\d\\d(\\d\\d)?";

  private static final Pattern SORTABLE =
      Pattern.compile(
          "\\d{4}-\\d\\d(-\\d\\d[-T ]\\d\\d)?|\\d{4}/\\d\\d|\\d{4}([/.])\\d\\d\\2\\d\\d( \\d\\d(:\\d\\d){1,2})?|\\d\\d(:\\d\\d){1,2}(\\.\\d+)?");

  private static final Pattern TIMES =
      Pattern.compile(
          "(?iu)((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?("
              + String.join(
                  "|",
                  "\\d\\d?[/-]\\d\\d?[/-]" + YEAR,
                  "\\d\\d?\\. ?\\d\\d?\\. ?\\d{4}",
                  "\\d\\d\\.\\d\\d\\.\\d\\d",
                  "\\d{4}[/.-]\\d\\d?[/.-]\\d\\d?",
                  "\\d\\d?/\\d{4}",
                  "(" + DAY + "[ /-]?)?" + MONTH + "[ /,-]*" + YEAR,
                  MONTH + " +" + DAY + "(,? +\\d{4})?")
              + ")([ T:,]+(at )?"
              + CLOCK
              + ".*)?|"
              + CLOCK
              + " ?([ap]m)?");

  private static final Pattern NUMBERS =
      Pattern.compile(
          "[(+\\u2212-]?\\p{Sc}?\\h?[+\\u2212-]?(\\d+|\\d{1,3}([,.'\\h]\\d{3})+)([.,]\\d+)?([eE][+-]?\\d+)?\\h?[\\p{Sc}%)-]?");

  /** Takes text that is neither a number nor a time in ISO 8601. */
  public static Lookalike of(String text) {
    String bare = text.strip();
    if (bare.length() > MAX_LENGTH) {
      return NONE;
    } else if (SORTABLE.matcher(bare).matches()) {
      return SORTABLE_TIME;
    }
    return NUMBERS.matcher(bare).matches() ? NUMBER : TIMES.matcher(bare).matches() ? TIME : NONE;
  }

  /** What to tell a user whose column of this name holds some text, where a time is wanted. */
  public static String askForTime(String column, String text) {
    if (ValueText.parseDecimal(text) != null) {
      return "if it counts from 1970, give ReadOptions.schema its unit, as in '"
          + column
          + " timestamp(epoch_ms)'; the others are epoch_s, epoch_us and epoch_ns";
    }
    return "give ReadOptions.schema its pattern, as in '"
        + column
        + (text.contains(":") ? " timestamp(dd.MM.yyyy HH:mm)'" : " date(MM/dd/yyyy)'");
  }
}
