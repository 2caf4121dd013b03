package dev.divvy.table.internal.value;

import dev.divvy.error.BadInputException;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the name of a type that is not nested. */
public final class TypeNames {
  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric)\\((\\d{1,4})(?:,(\\d{1,4}))?\\)");
  private static final Pattern FORMATTED =
      Pattern.compile("(?is)(date|time|datetime|timestamp|timestamp_ntz)\\s*\\((.+)\\)");

  private static final Map<String, Type> OTHER_NAMES =
      Map.of(
          "text",
          Type.STRING,
          "varchar",
          Type.STRING,
          "bool",
          Type.BOOLEAN,
          "integer",
          Type.INT,
          "int32",
          Type.INT,
          "bigint",
          Type.LONG,
          "int64",
          Type.LONG,
          "float64",
          Type.DOUBLE,
          "datetime",
          Type.TIMESTAMP_NTZ);

  private TypeNames() {}

  /** Also takes a time with its format, such as {@code date(MM/dd/yyyy)}. */
  public static Column parseColumn(String name, String text) {
    Matcher time = FORMATTED.matcher(text.strip());
    if (!time.matches()) {
      return new Column(name, parse(text));
    }
    Type type = parse(time.group(1));
    return new Column(name, type, TimeParser.formatOf(type, time.group(2).strip()));
  }

  public static Type parse(String text) {
    String name = text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return new Type.Decimal(
          Integer.parseInt(decimal.group(1)),
          decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2)));
    }
    return Stream.<Type>of(Type.Simple.values())
        .filter(type -> type.toString().equals(name))
        .findFirst()
        .or(() -> Optional.ofNullable(OTHER_NAMES.get(name)))
        .orElseThrow(
            () ->
                new BadInputException(
                    "'"
                        + text
                        + "' is not a type; the types are decimal(p,s), "
                        + Arrays.stream(Type.Simple.values())
                            .map(Type::toString)
                            .collect(Collectors.joining(", "))));
  }

  /** A value of a type, for messages: {@code a whole number (long)}. */
  public static String inWords(Type type) {
    return type == Type.INT || type == Type.LONG
        ? "a whole number (" + type + ")"
        : type == Type.FLOAT || type == Type.DOUBLE ? "a number (" + type + ")" : "a valid " + type;
  }
}
