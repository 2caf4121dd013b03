package dev.divvy.table.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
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
              + " ?([ap]m|Z|[+-]\\d\\d(:?\\d\\d)?)?|\\d{8}T\\d{6}(\\.\\d+Z?|(\\.\\d+)?[+-]\\d\\d(\\d\\d)?)");

  private static final String CURRENCY =
      "(\\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN)";

  /**
   * Amounts, and then lengths of time. The mark between thousands is never also that of the
   * fraction.
   */
  private static final Pattern NUMBERS =
      Pattern.compile(
          "[(+\\u2212-]?"
              + CURRENCY
              + "?\\h?[+\\u2212-]?(\\d+([.,]\\d+)?|\\d{1,3}(?<mark>[,.'\\h])\\d{3}(\\k<mark>\\d{3})*((?!\\k<mark>)[.,]\\d+)?)([eE][+-]?\\d+)?\\h?("
              + CURRENCY
              + "|[%)-])?"
              + "|-?(\\d{3,}:\\d\\d:\\d\\d(\\.\\d+)?|\\d+ days?( .*)?|P(\\d+D)?T(-?[\\d.]+[HMS])+)");

  private static final Pattern NULLS =
      Pattern.compile("(?i)null|\\\\N|n/?a|#N/A|none|nil|nat|[-?.]+");

  /** Whether a word commonly stands for a missing value. */
  public static boolean isNull(String word) {
    return NULLS.matcher(word.strip()).matches();
  }

  /** What to tell a user who has such a {@link #NUMBER}. */
  public static Message askForNumber(String text, boolean hasDecimalCommas) {
    byte[] bytes = text.getBytes(UTF_8);
    byte[] pointed = DecimalCommas.toPoint(bytes, 0, bytes.length);
    if (hasDecimalCommas && pointed == null) {
      return Message.of(
          "under ", Option.DECIMAL_COMMA, ", a point may only stand between thousands");
    }
    return !hasDecimalCommas
            && pointed != null
            && ValueText.parseDecimal(new String(pointed, UTF_8)) != null
        ? Message.of("for numbers such as 10,50 and 1.234,5, give ", Option.DECIMAL_COMMA)
        : Message.of("export the column as plain numbers");
  }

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
  public static Message askForTime(String column, String text) {
    if (text.startsWith("0000-00-00")) {
      return Message.of("if it stands for null in CSV, give ", Option.NULL);
    } else if (text.matches("(19|20)\\d{6}")) {
      return Message.of(
          "give ", Option.SCHEMA, " its pattern, as in '", column, " date(yyyyMMdd)'");
    } else if (ValueText.parseDecimal(text) != null) {
      return Message.of(
          "if it counts from 1970, give ",
          Option.SCHEMA,
          " its unit, as in '",
          column,
          " timestamp(epoch_ms)'; the others are epoch_s, epoch_us and epoch_ns");
    }
    return Message.of(
        "give ",
        Option.SCHEMA,
        " its pattern, as in '",
        column,
        text.contains(":") ? " timestamp(dd.MM.yyyy HH:mm)'" : " date(MM/dd/yyyy)'");
  }
}
