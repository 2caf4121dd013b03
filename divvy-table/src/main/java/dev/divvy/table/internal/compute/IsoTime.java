package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import java.time.Year;

/** One date, time of day or timestamp in ISO 8601, as it was last parsed. It makes no object. */
final class IsoTime {
  static final int DATE_LENGTH = "2024-03-01".length();

  /** Stands for text that is no date. */
  static final long NO_DATE = Long.MIN_VALUE;

  /** Within so many seconds of 1970, a long can count nanoseconds. */
  private static final long MAX_SECONDS_IN_NANOS = 9_000_000_000L;

  private static final long UTC = Swar.wordOf("UTC");
  private static final long GMT = Swar.wordOf("GMT");

  /** Since midnight or since 1970, and in UTC if it {@link #hasZone}. */
  long seconds;

  int nanos;
  boolean hasClock;
  boolean hasZone;

  /** In seconds east of UTC. */
  int offset;

  /** False for a leap second, and for more than nine digits after the second. */
  boolean isExact;

  /** Takes a date, with or without a time of day and an offset. */
  boolean parse(byte[] text, int from, int to) {
    long day = to - from < DATE_LENGTH ? NO_DATE : parseDate(text, from);
    hasClock = to - from > DATE_LENGTH;
    if (day == NO_DATE) {
      return false;
    } else if (!hasClock) {
      startAt(86_400 * day);
      return true;
    }
    int between = text[from + DATE_LENGTH];
    boolean isValid =
        (between == 'T' || between == ' ' || between == 't')
            && parseClock(text, from + DATE_LENGTH + 1, to);
    seconds += 86_400 * day;
    return isValid;
  }

  private void startAt(long wholeSeconds) {
    seconds = wholeSeconds;
    nanos = 0;
    offset = 0;
    hasZone = false;
    isExact = true;
  }

  boolean fitsNanoseconds() {
    return Math.abs(seconds) < MAX_SECONDS_IN_NANOS;
  }

  /** Takes ten bytes, and counts in years that start in March, so that a leap day comes last. */
  static long parseDate(byte[] text, int at) {
    long head = Swar.at(text, at) ^ ScalarKind.ZERO_DATE;
    long tail = ((Swar.at(text, at + 2) >>> 48) ^ ScalarKind.ZERO_DATE) << 48;
    int all = (int) Digits.valueOf((head & 0xFFFFFFFFL) | ((head >>> 8) & 0xFFFF00000000L) | tail);
    int year = all / 10_000;
    int month = all / 100 % 100;
    int day = all % 100;
    if ((head & 0xFF0000FF00000000L) != 0
        || year < 1
        || month < 1
        || month > 12
        || day < 1
        || day
            > (month != 2
                ? 30 + ((month + (month >> 3)) & 1)
                : day == 29 && Year.isLeap(year) ? 29 : 28)) {
      return NO_DATE;
    }
    int early = (month - 3) >> 31;
    int years = year + early;
    int months = month - 3 - 12 * early;
    return 365L * years
        + years / 4
        - years / 100
        + years / 400
        + (153 * months + 2) / 5
        + day
        - 719_469;
  }

  /** Takes a time of day, whose seconds may be left out, and any offset. */
  boolean parseClock(byte[] text, int from, int to) {
    int length = to - from >= 8 && text[from + 5] == ':' ? 8 : 5;
    if (to - from < length) {
      return false;
    }
    long digits = (Swar.padded(text, from) ^ ScalarKind.ZERO_TIME) & (-1L >>> (64 - 8 * length));
    int all = (int) Digits.valueOf(digits);
    int hour = all / 1_000_000;
    int minute = all / 1000 % 100;
    int second = all % 100;
    startAt(3600L * hour + 60L * minute + second);
    isExact = second < 60;
    int at = from + length;
    if (length == 8 && at + 1 < to && (text[at] == '.' || text[at] == ',')) {
      at = parseFraction(text, at + 1, to);
    }
    return (digits & 0x0000FF0000FF0000L) == 0
        && all >= 0
        && hour < 24
        && minute < 60
        && second <= 60
        && (at == to || parseZone(text, text[at] == ' ' ? at + 1 : at, to));
  }

  /** Returns where the digits end, or where the point is if there are none. */
  private int parseFraction(byte[] text, int from, int to) {
    int end = NumberKey.afterDigits(text, from, to);
    int count = Math.min(9, end - from);
    int fraction = 0;
    for (int at = from; at < from + count; at++) {
      fraction = 10 * fraction + text[at] - '0';
    }
    nanos = fraction * (int) Digits.power(9 - count);
    isExact &= end - from == count;
    return count == 0 ? from - 1 : end;
  }

  /** Takes {@code Z}, {@code UTC}, {@code GMT}, {@code +01}, {@code +0100} or {@code +01:00}. */
  private boolean parseZone(byte[] text, int from, int to) {
    int length = to - from;
    hasZone = true;
    if (length <= 1) {
      return length == 1 && (text[from] | 0x20) == 'z';
    } else if (text[from] != '+' && text[from] != '-') {
      return length == 3
          && (Swar.first(text, from, length) == UTC || Swar.first(text, from, length) == GMT);
    } else if (length != 3 && length != 5 && !(length == 6 && text[from + 3] == ':')) {
      return false;
    }
    int hours = twoDigits(text, from + 1);
    int minutes = length == 3 ? 0 : twoDigits(text, to - 2);
    offset = (text[from] == '-' ? -60 : 60) * (60 * hours + minutes);
    seconds -= offset;
    return minutes < 60 && 60 * hours + minutes <= 18 * 60;
  }

  /** At least 100 for anything else. */
  private static int twoDigits(byte[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return tens < 0 || tens > 9 || ones < 0 || ones > 9 ? 100 : 10 * tens + ones;
  }
}
