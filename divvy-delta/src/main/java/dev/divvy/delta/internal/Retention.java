package dev.divvy.delta.internal;

import dev.divvy.error.BadInputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The properties that say how long a table keeps something. */
enum Retention {
  REMOVED_FILES("delta.deletedFileRetentionDuration", 7),
  LOG("delta.logRetentionDuration", 30),
  TRANSACTIONS("delta.setTransactionRetentionDuration", 1_000_000);

  private static final Pattern TERM =
      Pattern.compile(
          "\\s*(\\d{1,12}(?:\\.\\d+)?)\\s*(week|day|hour|minute|(?:milli|micro|nano)?second)s?");

  private final String property;
  private final Duration byDefault;

  Retention(String property, int days) {
    this.property = property;
    this.byDefault = Duration.ofDays(days);
  }

  /** Reads a value such as {@code interval 1 week 2 days}. */
  Duration of(DeltaLog log) {
    String text = log.metadata().properties().textOrNull(property);
    if (text == null) {
      return byDefault;
    }
    String terms = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^interval", "");
    Matcher term = TERM.matcher(terms);
    BigDecimal nanos = BigDecimal.ZERO;
    do {
      if (!term.lookingAt()) {
        throw new BadInputException(
            log.name
                + " has "
                + property
                + " = '"
                + text
                + "', which is no length of time; set it to one such as 'interval 7 days'");
      }
      String unit = term.group(2).replaceFirst("(?<=.)second", "").toUpperCase(Locale.ROOT) + "S";
      nanos =
          nanos.add(
              new BigDecimal(term.group(1))
                  .multiply(BigDecimal.valueOf(ChronoUnit.valueOf(unit).getDuration().toNanos())));
    } while (term.region(term.end(), terms.length()).regionStart() < terms.length());
    return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
  }
}
