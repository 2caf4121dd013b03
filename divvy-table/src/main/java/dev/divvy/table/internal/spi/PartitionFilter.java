package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.Lookalike;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses partition folders by conditions such as {@code day < 2024-03-11 and country = DE}. A key
 * that has a type compares by it. Without one, times compare as times, numbers have the order of
 * numbers but equal only the same text, and all else goes by code point. A null equals only {@code
 * null}.
 *
 * @param zone that of the times in the conditions which name none, beside timestamps
 */
public record PartitionFilter(String text, List<Condition> conditions, ZoneId zone)
    implements Serializable {
  private static final Pattern CONDITION =
      Pattern.compile(
          "(?i)\\G\\s*([^\\s=!<>][^=!<>]*?)\\s*(<=|>=|!=|<>|==?|<|>)\\s*('[^']*'|\"[^\"]*\"|[^\\s'\"=<>]+)(\\s+and\\s+(?=\\S)|\\s*$)");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4})-(0?[1-9]|1[0-2])(?:-([0-2]?\\d|3[01])(?:[T -]([01]?\\d|2[0-3])(?::([0-5]\\d)(?::(\\d\\d(?:\\.\\d+)?))?)?)?)?");

  /**
   * A key that has a type.
   *
   * @param categories its values in their order, if that is not the order of the type
   */
  public record TypedKey(Column column, List<String> categories) {
    public TypedKey(Column column) {
      this(column, List.of());
    }
  }

  /** One comparison. Its value is null for the bare word {@code null}. */
  public record Condition(String column, String operator, @Nullable String value, boolean isQuoted)
      implements Serializable {
    boolean holdsFor(@Nullable String actual, @Nullable TypedKey declared, ZoneId zone) {
      boolean isEquality = operator.startsWith("=");
      boolean isInequality = operator.equals("!=") || operator.equals("<>");
      OptionalInt order =
          value == null || actual == null
              ? OptionalInt.empty()
              : declared != null
                  ? compareAs(declared, actual, value, isEquality || isInequality, zone)
                  : compareUntyped(actual, value, isEquality || isInequality, zone);
      if (order.isEmpty()) {
        return actual == null ? isEquality && value == null : isInequality;
      }
      return isInequality
          ? order.getAsInt() != 0
          : operator.indexOf(order.getAsInt() < 0 ? '<' : order.getAsInt() > 0 ? '>' : '=') >= 0;
    }

    private OptionalInt compareAs(
        TypedKey typed, String actual, String wanted, boolean onlyForEquality, ZoneId zone) {
      Column key = typed.column();
      if (!typed.categories().isEmpty() && !onlyForEquality) {
        if (!typed.categories().containsAll(List.of(actual, wanted))) {
          throw cannotCompare(
              actual,
              wanted,
              Message.of("whose key has the categories " + ColumnNames.list(typed.categories())));
        }
        return OptionalInt.of(
            typed.categories().indexOf(actual) - typed.categories().indexOf(wanted));
      } else if (key.type() == Type.STRING || key.type() == Type.BINARY) {
        return OptionalInt.of(compareText(actual, wanted));
      }
      Object own = PartitionSpec.NONE.parse(actual, key);
      Object bound = PartitionSpec.NONE.parse(wanted, key);
      boolean isCalendar = ValueText.isTime(key.type()) && key.type() != Type.TIME;
      if (own == null) {
        throw cannotCompare(
            actual,
            wanted,
            Message.of(
                "which is not " + TypeNames.inWords(key.type()) + "; fix its name or its type"));
      } else if (isCalendar && !ValueText.isInfinity(own) && partsOf(wanted, zone).size() > 1) {
        // A month equals all of its days, and a day all of its hours.
        return OptionalInt.of(
            own instanceof Instant moment
                    && ValueText.parse(wanted, Type.TIMESTAMP) instanceof Instant other
                ? moment.compareTo(other)
                : compareParts(partsOf(ValueText.format(own), zone), partsOf(wanted, zone)));
      } else if (bound != null) {
        return OptionalInt.of(compareValues(own, bound));
      } else if (own instanceof Number
          && !(own instanceof Double || own instanceof Float)
          && partsOf(wanted, zone).size() == 1) {
        return OptionalInt.of(
            compareParts(partsOf(ValueText.format(own), zone), partsOf(wanted, zone)));
      }
      throw cannotCompare(
          actual,
          wanted,
          Message.of("whose key has the type " + key.type() + "; write a value of that type"));
    }

    @SuppressWarnings("unchecked") // Both have the class of one type.
    private static int compareValues(Object own, Object bound) {
      return own instanceof Double || own instanceof Float
          ? Double.compare(((Number) own).doubleValue() + 0.0, ((Number) bound).doubleValue() + 0.0)
          : own instanceof UUID
              ? compareText(own.toString(), bound.toString())
              : ((Comparable<Object>) own).compareTo(bound);
    }

    /** Is empty where a number or a time is wanted, and the folder has a word. */
    private OptionalInt compareUntyped(
        String actual, String wanted, boolean onlyForEquality, ZoneId zone) {
      List<BigDecimal> bound = partsOf(wanted, zone);
      List<BigDecimal> own = partsOf(actual, zone);
      boolean areUnlike =
          bound.isEmpty()
              ? !onlyForEquality
              : (own.size() > 1) != (bound.size() > 1) && !(isQuoted && onlyForEquality);
      if (!own.isEmpty() && areUnlike) {
        throw cannotCompare(
            actual,
            wanted,
            Message.of(
                "which has a ",
                own.size() == 1 ? "number" : "date",
                "; write the value in the same way, or give ",
                Option.SCHEMA,
                " '",
                column,
                " string'"));
      } else if (onlyForEquality && bound.size() <= 1) {
        return OptionalInt.of(compareText(actual, wanted));
      } else if (!own.isEmpty()) {
        return OptionalInt.of(compareParts(own, bound));
      }
      Lookalike shape = Lookalike.of(actual);
      if (shape == Lookalike.TIME || (shape == Lookalike.SORTABLE_TIME && !bound.isEmpty())) {
        throw cannotCompare(
            actual,
            wanted,
            Message.of("which is not in ISO 8601; ", Lookalike.askForTime(column, actual)));
      } else if (shape == Lookalike.NUMBER || (isQuoted && bound.size() == 1)) {
        throw cannotCompare(
            actual,
            wanted,
            Message.of(
                "which is no plain number; to compare text, give ",
                Option.SCHEMA,
                " '",
                column,
                " string'"));
      }
      return bound.isEmpty() ? OptionalInt.of(compareText(actual, wanted)) : OptionalInt.empty();
    }

    private static int compareText(String actual, String wanted) {
      return Arrays.compare(actual.codePoints().toArray(), wanted.codePoints().toArray());
    }

    private static int compareParts(List<BigDecimal> own, List<BigDecimal> bound) {
      return IntStream.range(0, Math.min(own.size(), bound.size()))
          .map(part -> own.get(part).compareTo(bound.get(part)))
          .filter(order -> order != 0)
          .findFirst()
          .orElse(0);
    }

    private BadInputException cannotCompare(String actual, String wanted, Message why) {
      return new BadInputException(
          Message.of(
              Option.WHERE,
              " cannot compare '",
              wanted,
              "' with the folder ",
              column,
              "=",
              actual,
              ", ",
              why));
    }
  }

  public static PartitionFilter parse(String text, ZoneId zone) {
    List<Condition> conditions = new ArrayList<>();
    int end = 0;
    for (Matcher found = CONDITION.matcher(text); found.find(); end = found.end()) {
      String value = found.group(3);
      conditions.add(
          new Condition(
              found.group(1),
              found.group(2),
              value.equalsIgnoreCase("null")
                  ? null
                  : value.replaceAll("(?s)^(['\"])(.*)\\1$", "$2"),
              value.startsWith("'") || value.startsWith("\"")));
    }
    if (conditions.isEmpty() || end < text.length()) {
      throw new BadInputException(
          Message.of(
              Option.WHERE,
              " cannot read '",
              text.substring(end),
              "'; compare keys with = != < <= > or >=, and join those with 'and', as in \"day < 2024-03-11 and city = 'New York'\""));
    }
    return new PartitionFilter(text, conditions, zone);
  }

  /**
   * A number, or the fields that a time has in a zone from its year on. So all of a day's hours
   * equal that day.
   */
  private static List<BigDecimal> partsOf(String text, ZoneId zone) {
    Matcher time =
        TIME.matcher(
            text.indexOf(':') > 0
                    && ValueText.parse(text, Type.TIMESTAMP) instanceof Instant moment
                    && !ValueText.isInfinity(moment)
                ? ValueText.format(LocalDateTime.ofInstant(moment, zone))
                : text);
    return time.matches()
        ? IntStream.rangeClosed(1, time.groupCount())
            .mapToObj(time::group)
            .filter(Objects::nonNull)
            .map(BigDecimal::new)
            .toList()
        : Stream.ofNullable(ValueText.parseDecimal(text)).toList();
  }

  /**
   * Whether no condition speaks against these keys, which need not be all.
   *
   * @param declared the keys that have a type
   */
  public boolean allows(PartitionValues keys, List<TypedKey> declared) {
    List<String> names = declared.stream().map(key -> key.column().name()).toList();
    for (Condition condition : conditions) {
      int index = ColumnNames.indexOf(keys.columns(), condition.column());
      int typed = ColumnNames.indexOf(names, condition.column());
      if (index >= 0
          && !condition.holdsFor(
              keys.values().get(index), typed < 0 ? null : declared.get(typed), zone)) {
        return false;
      }
    }
    return true;
  }

  /** The keys that it names and these lack. */
  public List<String> missingFrom(List<String> keys) {
    return conditions.stream()
        .map(Condition::column)
        .filter(name -> ColumnNames.indexOf(keys, name) < 0)
        .toList();
  }
}
