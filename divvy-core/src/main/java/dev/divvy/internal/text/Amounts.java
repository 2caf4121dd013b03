package dev.divvy.internal.text;

import dev.divvy.error.BadInputException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts and sizes as people read and write them. Units are powers of 1,024, as in Spark. */
public final class Amounts {
  private static final String PREFIXES = "KMGT";

  private Amounts() {}

  /** Such as {@code 12,345}. */
  public static String number(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /** Such as {@code 1 row} or {@code 1,000 rows}. */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Such as {@code 2.5}, with exactly {@code places} decimals. */
  public static String decimal(double value, int places) {
    return BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_UP).toPlainString();
  }

  /** Such as {@code 10%}. */
  public static String percent(double fraction) {
    return BigDecimal.valueOf(fraction).movePointRight(2).stripTrailingZeros().toPlainString()
        + "%";
  }

  /** A part of a whole, such as {@code 12.5%}. */
  public static String share(long part, long whole) {
    return decimal(100.0 * part / Math.max(1, whole), 1) + "%";
  }

  /** Such as {@code 512 B} or {@code 1.5 MB}. */
  public static String bytes(long bytes) {
    int power = Math.min(PREFIXES.length(), (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    if (power == 0) {
      return bytes + " B";
    }
    String figure = decimal((double) bytes / (1L << (10 * power)), 1);
    return figure.replace(".0", "") + " " + PREFIXES.charAt(power - 1) + "B";
  }

  /** Such as {@code 250 ms}, {@code 1.5 s} or {@code 9 min}. */
  public static String time(long millis) {
    int power = millis < 120_000 ? 0 : millis < 7_200_000 ? 1 : 2;
    double amount = millis / 1000.0 / Math.pow(60, power);
    return millis < 1000
        ? millis + " ms"
        : decimal(amount, amount < 10 ? 1 : 0).replace(".0", "")
            + " "
            + List.of("s", "min", "h").get(power);
  }

  /** Such as {@code 7 days} or {@code 90 minutes}, in the largest unit that is exact. */
  public static String age(Duration age) {
    long seconds = age.toSeconds();
    if (seconds == 0 || seconds % 60 != 0) {
      return count(seconds, "second");
    } else if (seconds % 3600 != 0) {
      return count(age.toMinutes(), "minute");
    }
    return seconds % 86_400 != 0 ? count(age.toHours(), "hour") : count(age.toDays(), "day");
  }

  /** Reads a size such as {@code 128MB}, {@code 1.5g} or {@code 4096}. */
  public static long parseBytes(String text) {
    Matcher size =
        Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])I?)?B?")
            .matcher(text.strip().toUpperCase(Locale.ROOT));
    if (size.matches()) {
      int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
      BigInteger bytes =
          new BigDecimal(size.group(1))
              .multiply(BigDecimal.valueOf(1L << (10 * power)))
              .toBigInteger();
      if (bytes.signum() > 0 && bytes.bitLength() < 62) {
        return bytes.longValue();
      }
    }
    throw new BadInputException(
        "'" + text + "' is not a size; write one such as 500KB, 128MB or 1.5GB");
  }
}
