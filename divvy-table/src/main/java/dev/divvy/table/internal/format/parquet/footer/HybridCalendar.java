package dev.divvy.table.internal.format.parquet.footer;

import dev.divvy.table.internal.vector.Conversion;
import dev.divvy.table.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.TimeZone;
import java.util.function.UnaryOperator;

/**
 * The calendar of Spark 2 and Hive, which is Julian before 15 October 1582. Their timestamps also
 * ignore the local mean time that zones had before 1900. A value keeps its year, month, day and
 * time of day, as it does when Spark reads it.
 *
 * @param zone in which timestamps were written; UTC for dates
 */
record HybridCalendar(ZoneId zone) implements Conversion {
  private static final Instant AGREED_SINCE = Instant.parse("1900-01-02T00:00:00Z");

  @Override
  public Type type(Type stored) {
    return stored;
  }

  @Override
  public Object decode(Object stored) {
    return rebase(stored, this::toProleptic);
  }

  @Override
  public Object encode(Object value) {
    Object stored = rebase(value, this::toHybrid);
    if (!decode(stored).equals(value)) {
      throw new ArithmeticException("the file's calendar skips that moment");
    }
    return stored;
  }

  private Object rebase(Object value, UnaryOperator<Instant> change) {
    if (value instanceof LocalDateTime time) { // A table has widened its dates.
      return LocalDateTime.ofInstant(
          (Instant) rebase(time.toInstant(ZoneOffset.UTC), change), ZoneOffset.UTC);
    }
    Instant moment =
        value instanceof LocalDate date ? date.atStartOfDay(zone).toInstant() : (Instant) value;
    if (!moment.isBefore(AGREED_SINCE)) {
      return value;
    }
    Instant changed = change.apply(moment);
    return value instanceof LocalDate ? LocalDate.ofInstant(changed, zone) : changed;
  }

  private Instant toProleptic(Instant stored) {
    Calendar old = new GregorianCalendar(TimeZone.getTimeZone(zone));
    old.setTimeInMillis(stored.toEpochMilli());
    int year =
        old.get(Calendar.ERA) == GregorianCalendar.BC
            ? 1 - old.get(Calendar.YEAR)
            : old.get(Calendar.YEAR);
    // Adding the days makes 1 March of a 29 February that only the Julian calendar has.
    LocalDateTime local =
        LocalDate.of(year, old.get(Calendar.MONTH) + 1, 1)
            .plusDays(old.get(Calendar.DAY_OF_MONTH) - 1)
            .atTime(
                old.get(Calendar.HOUR_OF_DAY),
                old.get(Calendar.MINUTE),
                old.get(Calendar.SECOND),
                stored.get(ChronoField.NANO_OF_SECOND));
    int offset = (old.get(Calendar.ZONE_OFFSET) + old.get(Calendar.DST_OFFSET)) / 1000;
    return ZonedDateTime.ofLocal(local, zone, ZoneOffset.ofTotalSeconds(offset)).toInstant();
  }

  private Instant toHybrid(Instant value) {
    LocalDateTime local = LocalDateTime.ofInstant(value, zone);
    Calendar old = new GregorianCalendar(TimeZone.getTimeZone(zone));
    old.clear();
    // The calendar is lenient, and takes the year 0 for 1 BC.
    old.set(
        local.getYear(),
        local.getMonthValue() - 1,
        local.getDayOfMonth(),
        local.getHour(),
        local.getMinute(),
        local.getSecond());
    return old.toInstant().plusNanos(value.get(ChronoField.NANO_OF_SECOND));
  }

  @Override
  public String toString() {
    return "in the hybrid Julian calendar" + (zone.equals(ZoneOffset.UTC) ? "" : " of " + zone);
  }
}
