package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Type;

/** One date or timestamp in ISO 8601, with or without an offset, as it was last parsed. */
final class IsoTime {
  private static final int DATE_LENGTH = "2024-03-01".length();
  private static final int MINUTES_LENGTH = "2024-03-01T10:00".length();

  /** Since 1970, and in UTC if it {@link #hasZone}. Its own seconds may be left out. */
  long seconds;

  boolean hasZone;

  private final TextParser dates = new TextParser(Field.of("", Type.DATE));

  /** Returns false for any other text. */
  boolean parse(byte[] text, int from, int to) {
    long day =
        to - from < DATE_LENGTH ? TextParser.NONE : dates.parse(text, from, from + DATE_LENGTH);
    seconds = 86_400 * day;
    hasZone = false;
    if (day == TextParser.NONE || to - from == DATE_LENGTH) {
      return day != TextParser.NONE;
    } else if (to - from < MINUTES_LENGTH
        || (text[from + DATE_LENGTH] != 'T' && text[from + DATE_LENGTH] != ' ')
        || text[from + DATE_LENGTH + 3] != ':') {
      return false;
    }
    int hour = twoDigits(text, from + DATE_LENGTH + 1);
    int minute = twoDigits(text, from + DATE_LENGTH + 4);
    seconds += 3600L * hour + 60L * minute;
    int at = from + MINUTES_LENGTH;
    if (at + 3 <= to && text[at] == ':' && twoDigits(text, at + 1) <= 60) {
      at += 3;
      at = at + 1 < to && text[at] == '.' ? NumberKey.afterDigits(text, at + 1, to) : at;
    }
    return hour < 24
        && minute < 60
        && parseZone(text, at < to && text[at] == ' ' ? at + 1 : at, to);
  }

  /** Takes nothing, {@code Z}, {@code UTC}, {@code +01}, {@code +0100} or {@code +01:00}. */
  private boolean parseZone(byte[] text, int from, int to) {
    int length = to - from;
    hasZone = length > 0;
    if (length == 0 || (length == 1 && text[from] == 'Z')) {
      return true;
    } else if (text[from] != '+' && text[from] != '-') {
      return length == 3 && Swar.first(text, from, length) == Swar.wordOf("UTC");
    } else if (length != 3 && length != 5 && !(length == 6 && text[from + 3] == ':')) {
      return false;
    }
    int hours = twoDigits(text, from + 1);
    int minutes = length == 3 ? 0 : twoDigits(text, to - 2);
    seconds -= (text[from] == '-' ? -1 : 1) * (3600L * hours + 60L * minutes);
    return hours <= 18 && minutes < 60;
  }

  /** At least 100 for anything else. */
  private static int twoDigits(byte[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return tens < 0 || tens > 9 || ones < 0 || ones > 9 ? 100 : 10 * tens + ones;
  }
}
