package dev.divvy.table.internal.value;

import dev.divvy.error.BadInputException;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the names of types, and lists of columns. */
public final class TypeNames {
  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric)\\((\\d{1,4})(?:,(\\d{1,4}))?\\)");
  private static final Pattern FORMATTED =
      Pattern.compile("(?is)(date|time|datetime|timestamp|timestamp_ntz)\\s*\\((.+)\\)");

  private static final String KINDS = "(?:struct|list|array|map)\\s*<";
  private static final Pattern NESTED = Pattern.compile("(?is)(" + KINDS + ")(.*)>");
  private static final Pattern COLUMN =
      Pattern.compile(
          "(?is)\\s*(.+?)(?:\\s*:\\s*|\\s+)(\\w+(?:\\s*\\([^()]*\\))?|" + KINDS + ".*>)\\s*");

  /** What counts where a list is split: a nested type's ends, and the commas outside brackets. */
  private static final Pattern MARK = Pattern.compile("(?i)\\b" + KINDS + "|[>,](?![^()]*\\))");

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

  /** Reads a list such as {@code id long, p struct<ms double, tags list<string>>}. */
  public static List<Column> parseColumns(String text) {
    List<Column> columns = new ArrayList<>();
    for (String part : split(text)) {
      Matcher column = COLUMN.matcher(part);
      if (!column.matches()) {
        throw new BadInputException(
            "'"
                + part.strip()
                + "' is not a name and a type; write a schema as 'id long, price decimal(10,2)'");
      }
      columns.add(
          parseColumn(column.group(1).replaceAll("^([`\"])(.*)\\1$", "$2"), column.group(2)));
    }
    return columns;
  }

  private static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (Matcher mark = MARK.matcher(text); mark.find(); ) {
      if (!mark.group().equals(",")) {
        depth = mark.group().equals(">") ? Math.max(0, depth - 1) : depth + 1;
      } else if (depth == 0) {
        parts.add(text.substring(start, mark.start()));
        start = mark.end();
      }
    }
    parts.add(text.substring(start));
    return parts;
  }

  private static Type parseNested(String kind, String inside) {
    if (kind.startsWith("struct")) {
      List<Column> members = parseColumns(inside);
      ColumnNames.requireEachOnce(ColumnNames.of(members));
      return new Type.Struct(members);
    }
    List<Type> types = split(inside).stream().map(TypeNames::parse).toList();
    boolean isMap = kind.startsWith("map");
    if (types.size() != (isMap ? 2 : 1)) {
      throw new BadInputException(
          "'" + kind + inside + ">' is not a type; write list<long>, or map<string, long>");
    }
    return isMap ? new Type.MapOf(types.get(0), types.get(1)) : new Type.ListOf(types.get(0));
  }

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
    Matcher nested = NESTED.matcher(text.strip());
    if (nested.matches()) {
      return parseNested(nested.group(1).toLowerCase(Locale.ROOT), nested.group(2));
    }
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
                            .collect(Collectors.joining(", "))
                        + ", list<...>, map<...> and struct<...>"));
  }

  /** A value of a type, for messages: {@code a whole number (long)}. */
  public static String inWords(Type type) {
    return type == Type.INT || type == Type.LONG
        ? "a whole number (" + type + ")"
        : type == Type.FLOAT || type == Type.DOUBLE ? "a number (" + type + ")" : "a valid " + type;
  }
}
