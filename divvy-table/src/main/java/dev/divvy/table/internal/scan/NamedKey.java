package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value that a folder's name gives a key, for rows that hold that key themselves. Wherever one
 * of the two is to stand for both, they have to say the same.
 *
 * @param file the name of a file in the folder
 * @param folder null for the folder of nulls
 */
record NamedKey(String file, Column column, @Nullable String folder, PartitionSpec partitioning) {
  /** For an output that keeps the row's value. A folder may pad a number, or file "" as null. */
  void requireAgreement(@Nullable Object value) {
    String text = value == null ? "" : ValueText.format(value);
    boolean agrees =
        folder == null
            ? text.isEmpty()
            : means(text, folder)
                || isSameNumber(text, folder)
                || ((value instanceof Map<?, ?> || value instanceof List<?>)
                    && isSameJson(value, JsonValues.parse(folder)));
    if (!agrees) {
      throw disagreement(
          value, Message.of("rename one of the two, or name each folder as an input"));
    }
  }

  /** For an output that keeps only the folder, which has to give the very value back. */
  void requireRestorable(@Nullable Object value, boolean emptyAsNull) {
    String text = value == null ? "" : ValueText.format(value);
    if (folder == null ? value == null || (emptyAsNull && text.isEmpty()) : means(text, folder)) {
      return;
    }
    requireAgreement(value);
    throw disagreement(
        value,
        Message.of(
            "only the folder would remain, so give ",
            folder == null
                ? Option.EMPTY_AS_NULL
                : Message.of("the column a type with ", Option.SCHEMA),
            ", or ",
            Option.FLATTEN));
  }

  private boolean means(String text, String name) {
    if (text.equals(name) && column.type() != Type.BINARY) {
      return true;
    }
    Object typed = ValueText.parse(text, column.type());
    return typed != null && Objects.deepEquals(typed, partitioning.parse(name, column));
  }

  private static boolean isSameNumber(String text, String other) {
    BigDecimal number = ValueText.parseDecimal(text);
    BigDecimal named = ValueText.parseDecimal(other);
    return number != null && named != null && number.compareTo(named) == 0;
  }

  /** A folder is named after the typed value, which has nulls for the members that it lacks. */
  private static boolean isSameJson(@Nullable Object a, @Nullable Object b) {
    if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
      return Stream.concat(x.keySet().stream(), y.keySet().stream())
          .allMatch(name -> isSameJson(x.get(name), y.get(name)));
    } else if (a instanceof List<?> x && b instanceof List<?> y) {
      return x.size() == y.size()
          && IntStream.range(0, x.size()).allMatch(i -> isSameJson(x.get(i), y.get(i)));
    }
    return (a instanceof Number && b instanceof Number)
        ? isSameNumber(ValueText.format(a), ValueText.format(b))
        : Objects.equals(a, b);
  }

  private BadInputException disagreement(@Nullable Object value, Message wayOut) {
    return new BadInputException(
        Message.of(
            file,
            " has ",
            shown(value),
            " in column '",
            column.name(),
            "', but its folder says ",
            shown(folder),
            "; ",
            wayOut));
  }

  private static String shown(@Nullable Object value) {
    return value == null ? "null" : "'" + ValueText.shortened(ValueText.format(value)) + "'";
  }
}
