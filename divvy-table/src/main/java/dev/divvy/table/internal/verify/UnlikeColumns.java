package dev.divvy.table.internal.verify;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The findings that say why columns of A and B do not match, and how to compare them. */
final class UnlikeColumns {
  private UnlikeColumns() {}

  private static Finding finding(Object... parts) {
    return new Finding(Finding.Kind.UNLIKE_COLUMNS, Message.of(parts));
  }

  /** For columns that only one side has. */
  static Finding onOneSide(List<String> names, boolean includeKey) {
    return finding(
        "columns are matched by name; to compare the others, give ",
        Option.DROP,
        " '",
        String.join(",", names),
        includeKey ? "' and a key that both sides have" : "'");
  }

  static Finding inZone() {
    return finding(
        "a time zone changes only how readers show a moment; to compare the moments alone, declare the column a string with ",
        Option.SCHEMA);
  }

  static Finding emptyAgainstNull(String column) {
    return finding(
        "'",
        column,
        "' has an empty string against a null, and many programs write both to CSV as an empty field; write the CSV with a word for null, and name that word with ",
        Option.NULL);
  }

  /** Takes some columns by their names, each as A matches it. It is empty if all types agree. */
  static Optional<Finding> inType(Map<String, ColumnMatch> columns) {
    List<String> facts = new ArrayList<>();
    List<String> declared = new ArrayList<>();
    boolean needsZone = false;
    for (Map.Entry<String, ColumnMatch> column : columns.entrySet()) {
      String name = column.getKey();
      ColumnMatch match = column.getValue();
      if (hasTwoTypes(match)) {
        Type common = match.areBothTyped() ? commonType(match.own(), match.other()) : null;
        facts.add(
            "'%s' is %s in A and %s in B%s"
                .formatted(
                    name, match.own(), match.other(), common == null ? remarkOn(match) : ""));
        if (common != null) {
          declared.add((name.matches("\\w+") ? name : "`" + name + "`") + " " + common);
          needsZone |= common == Type.TIMESTAMP && has(match, Type.TIMESTAMP_NTZ);
        }
      }
    }
    Message wayOut =
        Message.of(
            "; to compare as one type, give ",
            Option.SCHEMA,
            " '",
            String.join(", ", declared),
            "'",
            needsZone
                ? Message.of(" and ", Option.TIME_ZONE, " UTC, or the zone of the local times")
                : "");
    return facts.isEmpty()
        ? Optional.empty()
        : Optional.of(finding(String.join("; ", facts), declared.isEmpty() ? "" : wayOut));
  }

  /**
   * CSV is read by the other side's type. So is JSON, but its quotes set numbers apart from text.
   */
  private static boolean hasTwoTypes(ColumnMatch match) {
    boolean isUnquoted =
        has(match, Type.BOOLEAN)
            || Stream.of(match.own(), match.other()).anyMatch(ValueText::isNumber);
    return !match.own().equals(match.other())
        && (match.areBothTyped() || (!match.hasText() && has(match, Type.STRING) && isUnquoted));
  }

  private static boolean has(ColumnMatch match, Type type) {
    return match.own().equals(type) || match.other().equals(type);
  }

  /** For two types that no declaration brings closer. */
  private static String remarkOn(ColumnMatch match) {
    if (!match.areBothTyped()) {
      return " (convert the JSON to Parquet first)";
    }
    return ValueText.isNumber(match.own()) && ValueText.isNumber(match.other())
        ? " (numbers are compared by their exact values)"
        : "";
  }

  /** The type that both sides can be read as, if that makes their values comparable. */
  private static @Nullable Type commonType(Type a, Type b) {
    if (a instanceof Type.ListOf first && b instanceof Type.ListOf second) {
      Type element = commonType(first.element(), second.element());
      return element == null ? null : new Type.ListOf(element);
    } else if (List.of(a, b).containsAll(List.of(Type.TIMESTAMP, Type.TIMESTAMP_NTZ))) {
      return Type.TIMESTAMP;
    } else if (a != Type.STRING && b != Type.STRING) {
      return null;
    }
    Type other = a == Type.STRING ? b : a;
    // A code such as 007 is refused as an integer, but every integer has a text.
    boolean isText = other == Type.INT || other == Type.LONG || other == Type.BINARY;
    return isText ? Type.STRING : Field.of("", other).isLeaf() ? other : null;
  }
}
