package dev.divvy.eventlog;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The columns of a SQL plan, whose names are all that advice may repeat of the plan's text.
 *
 * <p>Spark prints a literal without quotes, so nothing can find the literals in order to hide them.
 * This finds the columns instead. Spark prints one as {@code email#12}, and since a literal may
 * look the same, it counts only if the plan also shows where it comes from.
 */
final class PlanColumns {
  /** Stands for whatever is not shown. */
  static final String HIDDEN = "…";

  private static final String COLUMN = "[\\p{L}_][\\p{L}\\p{N}_]*+#\\d++L?";
  private static final Pattern USED = Pattern.compile("(?<![\\p{L}\\p{N}_])" + COLUMN);
  private static final Pattern FIRST_LIST = Pattern.compile("\\[([^]]*)");
  private static final Pattern DECLARED = Pattern.compile("( AS |isnotnull\\()(" + COLUMN + ")");

  private final Set<String> declared = new HashSet<>();
  private boolean hasRange;

  PlanColumns(JsonObject plan) {
    declare(plan);
  }

  private void declare(JsonObject node) {
    String name = node.text("nodeName").strip();
    String text = node.text("simpleString");
    hasRange |= name.equals("Range");
    if (name.contains("Scan")) {
      FIRST_LIST
          .matcher(text)
          .results()
          .limit(1)
          .flatMap(list -> USED.matcher(list.group(1)).results())
          .forEach(column -> declared.add(column.group()));
    }
    DECLARED
        .matcher(text)
        .results()
        .filter(found -> !isNamedAfterLiteral(text, found))
        .forEach(found -> declared.add(found.group(2)));
    node.list("children", JsonObject.class).forEach(this::declare);
  }

  /** A literal that is given no name is printed as {@code value AS value#12}. */
  private static boolean isNamedAfterLiteral(String text, MatchResult alias) {
    String name = nameOf(alias.group(2));
    return text.startsWith(name, alias.start() - name.length());
  }

  private boolean isColumn(String word) {
    return declared.contains(word) || (hasRange && word.matches("id#\\d+L"));
  }

  private static String nameOf(String column) {
    return column.substring(0, column.lastIndexOf('#'));
  }

  /** The names of those that an expression uses. */
  List<String> usedBy(String expression) {
    return USED.matcher(expression)
        .results()
        .map(MatchResult::group)
        .filter(this::isColumn)
        .map(PlanColumns::nameOf)
        .distinct()
        .toList();
  }

  /** For each expression of a list, its name if it is a plain column, and else {@link #HIDDEN}. */
  List<String> namesIn(String expressions) {
    List<String> names = new ArrayList<>();
    int depth = 0;
    for (int from = 0, at = 0; at < expressions.length(); at++) {
      char next = expressions.charAt(at);
      depth += next == '(' ? 1 : next == ')' ? -1 : 0;
      boolean isLast = at == expressions.length() - 1;
      if (isLast || (depth == 0 && next == ',')) {
        String expression = expressions.substring(from, isLast ? at + 1 : at).strip();
        names.add(isColumn(expression) ? nameOf(expression) : HIDDEN);
        from = at + 1;
      }
    }
    return names;
  }
}
