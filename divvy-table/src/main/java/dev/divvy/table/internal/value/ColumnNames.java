package dev.divvy.table.internal.value;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Matches names as people mean them: exactly if possible, or else without case and padding. */
public final class ColumnNames {
  private static final int MAX_LISTED = 30;

  private ColumnNames() {}

  public static List<String> of(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  /** The position of the column that a user named. */
  public static int find(List<String> names, String name) {
    int index = indexOf(names, name);
    if (index < 0) {
      throw new BadInputException(
          "there is no column '"
              + name
              + "'; "
              + (names.isEmpty() ? "the input is empty" : "the columns are " + list(names)));
    }
    return index;
  }

  /** As {@link #find}, but -1 if there is none. */
  public static int indexOf(List<String> names, String name) {
    List<String> searched =
        names.contains(name) ? names : names.stream().map(ColumnNames::fold).toList();
    String wanted = names.contains(name) ? name : fold(name);
    int index = searched.indexOf(wanted);
    if (index != searched.lastIndexOf(wanted)) {
      throw new BadInputException(
          Message.of(
              "more than one column is called '",
              name,
              "'; give them other names with ",
              Option.HEADER_AND_COLUMNS));
    }
    return index;
  }

  /** For each wanted name, its position among {@code names} or -1. Repeated names pair in order. */
  public static int[] align(List<String> wanted, List<String> names) {
    int[] positions = new int[wanted.size()];
    Arrays.fill(positions, -1);
    boolean[] taken = new boolean[names.size()];
    for (UnaryOperator<String> form :
        List.<UnaryOperator<String>>of(name -> name, ColumnNames::fold)) {
      Map<String, Deque<Integer>> free = new HashMap<>();
      for (int i = 0; i < names.size(); i++) {
        if (!taken[i]) {
          free.computeIfAbsent(form.apply(names.get(i)), name -> new ArrayDeque<>()).add(i);
        }
      }
      for (int i = 0; i < positions.length; i++) {
        Deque<Integer> matches = free.get(form.apply(wanted.get(i)));
        if (positions[i] < 0 && matches != null && !matches.isEmpty()) {
          positions[i] = matches.remove();
          taken[positions[i]] = true;
        }
      }
    }
    return positions;
  }

  /** The names that {@code others} lacks. */
  public static List<String> without(List<String> names, List<String> others) {
    int[] positions = align(names, others);
    return IntStream.range(0, positions.length)
        .filter(i -> positions[i] < 0)
        .mapToObj(names::get)
        .toList();
  }

  /** Says how two sets of columns differ, such as {@code it adds 'b' and lacks 'c'}. */
  public static String difference(List<String> names, List<String> expected) {
    List<String> added = without(names, expected);
    List<String> lacking = without(expected, names);
    return "it "
        + (added.isEmpty() ? "" : "adds " + list(added))
        + (added.isEmpty() || lacking.isEmpty() ? "" : " and ")
        + (lacking.isEmpty() ? "" : "lacks " + list(lacking));
  }

  /** As {@link #difference}, where the order counts too. It is empty if there is none. */
  public static Optional<String> differenceInOrder(List<String> names, List<String> expected) {
    int[] positions = align(expected, names);
    if (names.size() != expected.size() || Arrays.stream(positions).anyMatch(at -> at < 0)) {
      return Optional.of(difference(names, expected));
    }
    return IntStream.range(0, positions.length).allMatch(i -> positions[i] == i)
        ? Optional.empty()
        : Optional.of("it has them in the order " + list(names));
  }

  /** Refuses a list of keys that has one twice. */
  public static void requireEachOnce(List<String> names) {
    if (Set.copyOf(names).size() < names.size()) {
      throw new BadInputException("a column is named twice in " + list(names) + "; name each once");
    }
  }

  /** Refuses names that a format which finds values by name could not tell apart. */
  public static void requireDistinct(List<Column> columns, String format) {
    Set<String> seen = new HashSet<>();
    for (Column column : columns) {
      if (!seen.add(column.name())) {
        throw new BadInputException(
            Message.of(
                "two columns are called '",
                column.name(),
                "', and ",
                format,
                " could keep only one; give them other names with ",
                Option.HEADER_AND_COLUMNS));
      }
    }
  }

  /** Refuses two columns, or two fields of a struct, that Spark and others would take for one. */
  public static void requireDistinctInAnyCase(List<Column> columns) {
    Map<String, String> seen = new HashMap<>();
    for (Column column : columns) {
      String other = seen.put(column.name().toLowerCase(Locale.ROOT), column.name());
      if (other != null) {
        throw new BadInputException(
            Message.of(
                "the keys '",
                other,
                "' and '",
                column.name(),
                "' differ only in case, so most engines could not read the output; give them one spelling, drop one, or give a column that holds them the type json with ",
                Option.SCHEMA));
      }
      Type inner = column.type();
      while (inner instanceof Type.ListOf list) {
        inner = list.element();
      }
      if (inner instanceof Type.Struct struct) {
        requireDistinctInAnyCase(struct.fields());
      }
    }
  }

  public static String list(List<String> names) {
    String listed =
        names.stream()
            .limit(MAX_LISTED)
            .map(name -> "'" + ValueText.shortened(name) + "'")
            .collect(Collectors.joining(", "));
    return names.size() > MAX_LISTED
        ? listed + " and " + (names.size() - MAX_LISTED) + " more"
        : listed;
  }

  /** The form in which two spellings of one name are equal. */
  public static String fold(String name) {
    return name.replace('\u00A0', ' ').strip().toLowerCase(Locale.ROOT);
  }
}
