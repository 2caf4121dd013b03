package dev.divvy.table.internal.value;

import dev.divvy.error.BadInputException;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the times of a column that has a {@link TextFormat}. */
public final class TimeParser {
  /** How many digits each unit has after the second. */
  private static final Map<String, Integer> EPOCHS =
      Map.of("epoch_s", 0, "epoch_ms", 3, "epoch_us", 6, "epoch_ns", 9);

  /** Quoted text, a run of one letter, or any other character. */
  private static final Pattern TOKEN = Pattern.compile("(?s)'[^']*'|([A-Za-z])\\1*|.");

  private static final int MAX_EPOCH_DIGITS = 30;

  /** The names of zones that mean one offset everywhere, in hours. CST, BST and IST do not. */
  private static final Map<String, Integer> ZONE_NAMES =
      Map.ofEntries(
          Map.entry("UTC", 0),
          Map.entry("GMT", 0),
          Map.entry("EST", -5),
          Map.entry("EDT", -4),
          Map.entry("CDT", -5),
          Map.entry("MST", -7),
          Map.entry("MDT", -6),
          Map.entry("PST", -8),
          Map.entry("PDT", -7),
          Map.entry("WET", 0),
          Map.entry("WEST", 1),
          Map.entry("CET", 1),
          Map.entry("CEST", 2),
          Map.entry("EET", 2),
          Map.entry("EEST", 3),
          Map.entry("JST", 9));

  private static final Pattern ZONE_NAME = Pattern.compile("\\b[A-Z]{3,4}\\b(?![+-])");

  private final Type type;
  private final ZoneId zone;
  private final @Nullable Integer epochDigits;

  /** Empty unless the pattern has the name of a zone. */
  private final Map<String, ZoneOffset> offsets = new HashMap<>();

  private final @Nullable DateTimeFormatter formatter;

  public TimeParser(Type type, TextFormat format) {
    this.type = type;
    this.zone = Objects.requireNonNullElse(format.zone(), ZoneOffset.UTC);
    this.epochDigits = EPOCHS.get(format.pattern());
    this.formatter =
        epochDigits != null || format.pattern().isEmpty() ? null : formatterOf(format.pattern());
    if (tokensOf(format.pattern()).stream().anyMatch(token -> token.startsWith("z"))) {
      ZONE_NAMES.forEach((name, hours) -> offsets.put(name, ZoneOffset.ofHours(hours)));
      TimeZone own = TimeZone.getTimeZone(zone);
      for (boolean isSummer : new boolean[] {true, false}) {
        offsets.put(
            own.getDisplayName(isSummer, TimeZone.SHORT, Locale.US),
            ZoneOffset.ofTotalSeconds(
                (own.getRawOffset() + (isSummer ? own.getDSTSavings() : 0)) / 1000));
      }
    }
  }

  private static List<String> tokensOf(String pattern) {
    return TOKEN.matcher(pattern).results().map(MatchResult::group).toList();
  }

  /**
   * Java would guess a region for the name of a zone, and often the wrong one, so it is given the
   * offset.
   */
  private String withOffset(String text) {
    return offsets.isEmpty()
        ? text
        : ZONE_NAME
            .matcher(text)
            .replaceAll(
                name ->
                    offsets.containsKey(name.group())
                        ? offsets.get(name.group()).getId()
                        : name.group());
  }

  /**
   * Reads what stands in the brackets of {@code date(...)}, {@code timestamp(...)} and the like.
   */
  static @Nullable TextFormat formatOf(Type type, String text) {
    if (text.matches("\\d")) {
      return text.charAt(0) > '6' ? TextFormat.NANOSECONDS : null;
    }
    String pattern =
        EPOCHS.containsKey(text.toLowerCase(Locale.ROOT)) ? text.toLowerCase(Locale.ROOT) : text;
    TextFormat format = new TextFormat(pattern, null, pattern.equals("epoch_ns"));
    try {
      if (new TimeParser(type, format).readsItsOwn()) {
        return format;
      }
    } catch (IllegalArgumentException | DateTimeException e) {
      // The message below says what a pattern looks like.
    }
    throw new BadInputException(
        "'"
            + text
            + "' is no pattern for a "
            + type
            + "; write one such as dd.MM.yyyy HH:mm:ss, where yyyy is the year, MM the month, mm the minute, and hh needs the letter a for AM or PM; or for a timestamp give epoch_s, epoch_ms, epoch_us or epoch_ns");
  }

  /**
   * Whether it reads back a time that it has printed. That fails where a letter is the wrong one.
   */
  private boolean readsItsOwn() {
    if (formatter == null) {
      return type == Type.TIMESTAMP || type == Type.TIMESTAMP_NTZ;
    }
    ZonedDateTime sample = ZonedDateTime.of(2024, 11, 1, 0, 0, 0, 0, ZoneOffset.UTC);
    TemporalAccessor fields = formatter.parse(formatter.format(sample));
    return (type == Type.TIME
            || sample.toLocalDate().equals(fields.query(TemporalQueries.localDate())))
        && (fields.query(TemporalQueries.localTime()) != null || !hasClock(fields))
        && valueOf(fields) != null;
  }

  private static boolean hasClock(TemporalAccessor fields) {
    return Stream.of(ChronoField.values())
        .anyMatch(field -> field.isTimeBased() && fields.isSupported(field));
  }

  /**
   * As in Spark, a fraction may be shorter than its pattern, and a missing day is the first. A
   * field of two digits also takes one, unless it touches another field.
   */
  private static DateTimeFormatter formatterOf(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    List<String> tokens = tokensOf(pattern);
    List<Character> letters =
        tokens.stream().map(token -> token.charAt(0)).filter(Character::isLetter).toList();
    if (!pattern.contains("[") && Set.copyOf(letters).size() < letters.size()) {
      throw new IllegalArgumentException("a field comes twice");
    }
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.get(i);
      boolean standsAlone =
          (i == 0 || !Character.isLetter(tokens.get(i - 1).charAt(0)))
              && (i + 1 == tokens.size() || !Character.isLetter(tokens.get(i + 1).charAt(0)));
      if (token.startsWith("z")) {
        builder.appendOffsetId();
      } else if (token.startsWith("S") && standsAlone) {
        builder.appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, false);
      } else if (token.matches("MM|dd|HH|hh") && standsAlone) {
        builder.appendPattern(token.substring(1));
      } else {
        // The year of an era is no year until the era is known.
        builder.appendPattern(
            token.equals("y") ? "uuuu" : token.startsWith("y") ? token.replace('y', 'u') : token);
      }
    }
    if (tokens.stream().noneMatch(token -> token.matches("d+|D+"))) {
      builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    return builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
  }

  /** Returns null unless the text is in the format, or in ISO 8601. */
  public @Nullable Object parse(String text) {
    Object value;
    try {
      value =
          formatter != null
              ? valueOf(formatter.parse(withOffset(text.strip())))
              : epochDigits != null ? sinceEpoch(text, epochDigits) : null;
    } catch (DateTimeException | ArithmeticException e) {
      value = null;
    }
    value = value != null ? value : ValueText.parse(text, type);
    return value == null
            && type == Type.TIMESTAMP
            && ValueText.parse(text, Type.TIMESTAMP_NTZ) instanceof LocalDateTime local
        ? momentOf(local, zone)
        : value;
  }

  /** Returns null where the type has no room for a time of day or a zone that the text has. */
  private @Nullable Object valueOf(TemporalAccessor fields) {
    LocalTime clock = fields.query(TemporalQueries.localTime());
    ZoneId own = fields.query(TemporalQueries.zone());
    if (type == Type.TIME) {
      return own == null ? clock : null;
    } else if (type == Type.DATE) {
      return clock == null || clock.equals(LocalTime.MIDNIGHT) ? LocalDate.from(fields) : null;
    }
    LocalDateTime time = LocalDate.from(fields).atTime(clock == null ? LocalTime.MIDNIGHT : clock);
    if (type == Type.TIMESTAMP_NTZ) {
      return own == null ? time : null;
    }
    return own != null && clock != null
        ? Instant.from(fields)
        : momentOf(time, own != null ? own : zone);
  }

  /**
   * Returns null for a time that the clocks skipped. Of one that came twice, it takes the first.
   */
  private static @Nullable Instant momentOf(LocalDateTime time, ZoneId zone) {
    ZonedDateTime zoned = time.atZone(zone);
    return zoned.toLocalDateTime().equals(time) ? zoned.toInstant() : null;
  }

  private @Nullable Object sinceEpoch(String text, int digits) {
    BigDecimal units = ValueText.parseDecimal(text);
    if (units == null || Math.abs(units.scale()) > MAX_EPOCH_DIGITS) {
      return null;
    }
    BigDecimal seconds = units.movePointLeft(digits);
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    Instant moment =
        Instant.ofEpochSecond(
            whole.longValueExact(), seconds.subtract(whole).movePointRight(9).intValueExact());
    // A year of five digits means that the unit is wrong.
    LocalDateTime time = LocalDateTime.ofInstant(moment, ZoneOffset.UTC);
    return time.getYear() < 1 || time.getYear() > 9999
        ? null
        : type == Type.TIMESTAMP ? moment : time;
  }
}
