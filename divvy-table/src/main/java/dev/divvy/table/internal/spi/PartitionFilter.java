package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses partition folders by conditions such as {@code day < 2024-03-11 and country = DE}.
 * Numbers and times compare as such, and all else by code point. A null equals only {@code null}.
 */
public record PartitionFilter(String text, List<Condition> conditions) implements Serializable {
  private static final Pattern CONDITION =
      Pattern.compile(
          "(?i)\\G\\s*([^\\s=!<>][^=!<>]*?)\\s*(<=|>=|!=|<>|==?|<|>)\\s*('[^']*'|\"[^\"]*\"|[^\\s'\"=<>]+)(\\s+and\\s+(?=\\S)|\\s*$)");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4})-(0?[1-9]|1[0-2])(?:-([0-2]?\\d|3[01])(?:[T -](\\d\\d?)(?::(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?)?Z?)?)?");

  /** One comparison. Its value is null for the bare word {@code null}. */
  public record Condition(String column, String operator, @Nullable String value, boolean isQuoted)
      implements Serializable {
    boolean holdsFor(@Nullable String actual) {
      boolean isEquality = operator.startsWith("=");
      boolean isInequality = operator.equals("!=") || operator.equals("<>");
      OptionalInt order =
          value == null || actual == null
              ? OptionalInt.empty()
              : compare(actual, value, isEquality || isInequality);
      if (order.isEmpty()) {
        return actual == null ? isEquality && value == null : isInequality;
      }
      return isInequality
          ? order.getAsInt() != 0
          : operator.indexOf(order.getAsInt() < 0 ? '<' : order.getAsInt() > 0 ? '>' : '=') >= 0;
    }

    /** Is empty where a number or a time is wanted, and the folder has a word. */
    private OptionalInt compare(String actual, String wanted, boolean onlyForEquality) {
      List<BigDecimal> bound = partsOf(wanted);
      List<BigDecimal> own = partsOf(actual);
      boolean asText =
          bound.isEmpty()
              ? own.isEmpty() || onlyForEquality
              : isQuoted && onlyForEquality && bound.size() == 1;
      if (asText) {
        return OptionalInt.of(
            Arrays.compare(actual.codePoints().toArray(), wanted.codePoints().toArray()));
      } else if (own.isEmpty()) {
        return OptionalInt.empty();
      } else if (Math.min(own.size(), 2) != Math.min(bound.size(), 2)) {
        throw new BadInputException(
            "ReadOptions.where cannot compare '"
                + wanted
                + "' with the folder "
                + column
                + "="
                + actual
                + ", which has a "
                + (own.size() == 1 ? "number" : "date")
                + "; write the value in the same way");
      }
      return OptionalInt.of(
          IntStream.range(0, Math.min(own.size(), bound.size()))
              .map(part -> own.get(part).compareTo(bound.get(part)))
              .filter(order -> order != 0)
              .findFirst()
              .orElse(0));
    }
  }

  public static PartitionFilter parse(String text) {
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
          "ReadOptions.where cannot read '"
              + text.substring(end)
              + "'; compare keys with = != < <= > or >=, and join those with 'and', as in \"day < 2024-03-11 and city = 'New York'\"");
    }
    return new PartitionFilter(text, conditions);
  }

  /**
   * A number, or the fields that a time has from its year on. So all of a day's hours equal that
   * day.
   */
  private static List<BigDecimal> partsOf(String text) {
    Matcher time = TIME.matcher(text);
    return time.matches()
        ? IntStream.rangeClosed(1, time.groupCount())
            .mapToObj(time::group)
            .filter(Objects::nonNull)
            .map(BigDecimal::new)
            .toList()
        : Stream.ofNullable(ValueText.parseDecimal(text)).toList();
  }

  /** Whether no condition speaks against these keys, which need not be all. */
  public boolean allows(PartitionValues keys) {
    for (Condition condition : conditions) {
      int index = ColumnNames.indexOf(keys.columns(), condition.column());
      if (index >= 0 && !condition.holdsFor(keys.values().get(index))) {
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
