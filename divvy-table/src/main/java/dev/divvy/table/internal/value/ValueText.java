package dev.divvy.table.internal.value;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values as text and back, for CSV fields and the names of partition folders. */
public final class ValueText {
  private static final Pattern FLOATING =
      Pattern.compile("[+-]?((\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?)");

  /** As databases print them. */
  private static final Map<String, Boolean> TRUTHS =
      Map.of(
          "true", true, "false", false, "t", true, "f", false, "1", true, "0", false, "yes", true,
          "no", false, "y", true, "n", false);

  private static final Pattern NOT_FINITE = Pattern.compile("(?i)([+-]?)(inf|infinity|nan)");
  private static final Pattern SPACE_BEFORE_ZONE = Pattern.compile(" ?(?:UTC|GMT)$| (?=[+-]\\d)");
  private static final Pattern OFFSET_WITHOUT_COLON = Pattern.compile("([+-]\\d\\d)(\\d\\d)$");
  private static final Pattern MIDNIGHT = Pattern.compile("[T ]00:00(:00(\\.0+)?)?$");

  /** Go writes the zone's name after its offset. */
  private static final Pattern NAME_AFTER_OFFSET = Pattern.compile("(?<=[+-]\\d{4}) [A-Z]{2,5}$");

  private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");

  /** Parsing takes time that grows with the square of the digits. */
  private static final int MAX_NUMBER = 1100;

  /** DuckDB and Postgres store infinity as the last date or microsecond, and likewise the first. */
  private static final Map<Object, String> INFINITIES = new HashMap<>();

  static {
    for (int sign : new int[] {1, -1}) {
      Instant moment = Instant.EPOCH.plus(sign * Long.MAX_VALUE, ChronoUnit.MICROS);
      Stream.of(
              LocalDate.ofEpochDay(sign * (long) Integer.MAX_VALUE),
              moment,
              LocalDateTime.ofInstant(moment, ZoneOffset.UTC))
          .forEach(value -> INFINITIES.put(value, sign > 0 ? "infinity" : "-infinity"));
    }
  }

  private ValueText() {}

  public static boolean isInfinity(Object value) {
    return value instanceof Temporal && INFINITIES.containsKey(value);
  }

  /** Text from which {@link #parse} gives the value back. Lists and maps become JSON. */
  public static String format(Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) > 1000 ? number.toString() : number.toPlainString();
    } else if (value instanceof Double number) {
      return NumberOutput.toString(number, true); // JDK 17 prints 2e23 as 1.9999999999999998E23.
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number, true);
    } else if (isInfinity(value)) {
      return requireNonNull(INFINITIES.get(value));
    } else if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof List<?> || value instanceof Map<?, ?>) {
      return JsonValues.toJson(value);
    }
    return value.toString();
  }

  /** Returns null if the text is not of this type, or if the type would lose some of it. */
  public static @Nullable Object parse(String text, Type type) {
    try {
      if (type instanceof Type.Decimal decimal) {
        BigDecimal number = parseDecimal(text);
        return number == null ? null : fit(number, decimal);
      }
      return type instanceof Type.Simple simple ? parseSimple(text, simple) : null;
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return null;
    }
  }

  /** Returns null if the text is no number. */
  public static @Nullable BigDecimal parseDecimal(String text) {
    try {
      return text.length() > MAX_NUMBER ? null : new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** Whether a type's values are points in time, or times of day. */
  public static boolean isTime(Type type) {
    return type == Type.DATE
        || type == Type.TIME
        || type == Type.TIMESTAMP
        || type == Type.TIMESTAMP_NTZ;
  }

  public static boolean isNumber(Type type) {
    return type == Type.INT
        || type == Type.LONG
        || type == Type.FLOAT
        || type == Type.DOUBLE
        || type instanceof Type.Decimal;
  }

  /** Whether a double would give this very number back. */
  public static boolean isExactDouble(BigDecimal number) {
    double approximate = number.doubleValue();
    if (!Double.isFinite(approximate)) {
      return false;
    } else if (new BigDecimal(format(approximate)).compareTo(number) == 0) {
      return true;
    }
    // C's printf, and so many writers, print more digits than the double needs.
    BigDecimal exact = new BigDecimal(approximate);
    return exact.compareTo(number) == 0
        || (number.precision() <= 17
            && Stream.of(RoundingMode.HALF_UP, RoundingMode.HALF_DOWN)
                .map(mode -> exact.round(new MathContext(number.precision(), mode)))
                .anyMatch(rounded -> rounded.compareTo(number) == 0));
  }

  /**
   * Whether a float or a double is a number. A fraction is if it prints the same, but a whole
   * number may be an id, and must be exact.
   */
  public static boolean isSame(BigDecimal number, Number floating) {
    return number.compareTo(new BigDecimal(floating.doubleValue())) == 0
        || (number.scale() != 0
            && (floating instanceof Double
                ? isExactDouble(number)
                : number.compareTo(new BigDecimal(format(floating))) == 0));
  }

  /** Whether text begins as a postcode or a telephone number may, in a way that no number keeps. */
  public static boolean isCode(byte[] text, int start, int end) {
    return end - start > 1
        && (text[start] == '+'
            || (text[start] == '0' && text[start + 1] >= '0' && text[start + 1] <= '9'));
  }

  /** Whether some text that is no number was probably meant as one, or as a missing one. */
  public static boolean resemblesNumberOrNull(String text) {
    return Lookalike.isNull(text) || Lookalike.of(text) == Lookalike.NUMBER;
  }

  /** A value cut down to a length that suits a message. */
  public static String shortened(String text) {
    return TerminalEscaper.abbreviate(text, 60).replace("\n", "\\n");
  }

  /** Returns null if the type has no room for all the digits. */
  public static @Nullable BigDecimal fit(BigDecimal number, Type.Decimal type) {
    BigDecimal bare = number.stripTrailingZeros();
    boolean fits =
        bare.signum() == 0
            || (bare.scale() <= type.scale()
                && (long) bare.precision() - bare.scale() <= type.precision() - type.scale());
    return fits ? bare.setScale(type.scale(), RoundingMode.UNNECESSARY) : null;
  }

  private static @Nullable Object parseSimple(String text, Type.Simple type) {
    String bare = text.strip();
    Matcher special = type == Type.FLOAT || type == Type.DOUBLE ? NOT_FINITE.matcher(bare) : null;
    if (special != null && special.matches()) {
      String java =
          special.group(2).equalsIgnoreCase("nan") ? "NaN" : special.group(1) + "Infinity";
      return type == Type.FLOAT ? (Object) Float.valueOf(java) : Double.valueOf(java);
    } else if (bare.endsWith("infinity") && type != Type.STRING) {
      return INFINITIES.keySet().stream()
          .filter(
              value ->
                  format(value).equals(bare)
                      && type
                          == (value instanceof LocalDate
                              ? Type.DATE
                              : value instanceof Instant ? Type.TIMESTAMP : Type.TIMESTAMP_NTZ))
          .findFirst()
          .orElse(null);
    }
    return switch (type) {
      case STRING -> text;
      case BOOLEAN -> TRUTHS.get(bare.toLowerCase(Locale.ROOT));
      case INT -> Integer.valueOf(withoutZeroFraction(bare));
      case LONG -> Long.valueOf(withoutZeroFraction(bare));
      case FLOAT -> FLOATING.matcher(bare).matches() ? finite(Float.valueOf(bare), bare) : null;
      case DOUBLE -> FLOATING.matcher(bare).matches() ? finite(Double.valueOf(bare), bare) : null;
      case DATE ->
          LocalDate.parse(bare.indexOf(':') < 0 ? bare : MIDNIGHT.matcher(bare).replaceFirst(""));
      case TIME -> LocalTime.parse(bare);
      case TIMESTAMP -> OffsetDateTime.parse(withIsoSigns(withIsoZone(bare))).toInstant();
      case TIMESTAMP_NTZ ->
          bare.indexOf(':') < 0
              ? LocalDate.parse(bare).atStartOfDay()
              : LocalDateTime.parse(withIsoSigns(bare));
      case BINARY ->
          bare.startsWith("\\x")
              ? HexFormat.of().parseHex(bare.substring(2))
              : Base64.getDecoder().decode(bare);
      case UUID -> UUID.fromString(bare);
      case JSON -> JsonValues.parse(text);
    };
  }

  /** pandas writes {@code 1.0} in a column of whole numbers that has a null. */
  private static String withoutZeroFraction(String text) {
    return text.indexOf('.') < 0 ? text : text.replaceFirst("(?<=\\d)\\.0+$", "");
  }

  /** Databases put a space before the time of day, and loggers a comma before its fraction. */
  private static String withIsoSigns(String text) {
    return text.replace(' ', 'T').replace(',', '.');
  }

  /** BigQuery ends a timestamp in {@code UTC}, and SQL Server puts a space before its offset. */
  private static String withIsoZone(String text) {
    String joined =
        SPACE_BEFORE_ZONE
            .matcher(NAME_AFTER_OFFSET.matcher(text).replaceFirst(""))
            .replaceFirst(zone -> zone.group().isBlank() ? "" : "Z");
    return OFFSET_WITHOUT_COLON.matcher(joined).replaceFirst("$1:$2");
  }

  /**
   * A fraction is rounded, as its type implies, but not to zero. A whole number may be an id, and
   * never is.
   */
  private static @Nullable Number finite(Number number, String text) {
    if (Math.abs(number.doubleValue()) >= 1 << 24
        && Double.isFinite(number.doubleValue())
        && WHOLE.matcher(text).matches()) {
      BigDecimal exact = new BigDecimal(text);
      return exact.compareTo(new BigDecimal(number.doubleValue())) == 0
              || exact.compareTo(new BigDecimal(format(number))) == 0
              || (number instanceof Double && isExactDouble(exact))
          ? number
          : null;
    }

    boolean isLost =
        Double.isInfinite(number.doubleValue())
            || (number.doubleValue() == 0 && text.matches("[^eE]*[1-9].*"));
    return isLost ? null : number;
  }
}
