package dev.divvy.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads counts such as {@code 500}, {@code 10k} and {@code 1.5M}, in powers of a thousand. */
final class Counts implements CommandLine.ITypeConverter<Long> {
  private static final Pattern COUNT = Pattern.compile("(?i)(-?\\d{1,18}(?:\\.\\d+)?)([kmg]?)");

  static OptionalLong parse(String text) {
    Matcher count = COUNT.matcher(text.replace("_", ""));
    if (!count.matches()) {
      return OptionalLong.empty();
    }
    int thousands =
        count.group(2).isEmpty() ? 0 : 1 + "kmg".indexOf(count.group(2).toLowerCase(Locale.ROOT));
    BigDecimal number = new BigDecimal(count.group(1)).movePointRight(3 * thousands);
    return number.compareTo(BigDecimal.valueOf(number.longValue())) == 0
        ? OptionalLong.of(number.longValue())
        : OptionalLong.empty();
  }

  @Override
  public Long convert(String text) {
    return parse(text)
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + text + "' is not a count; write one such as 500, 10k or 1M"));
  }
}
