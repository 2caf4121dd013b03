package dev.divvy.table.internal.sort;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An order of rows as a user has asked for it. Its keys are found once the columns are known. */
public sealed interface OrderSpec {
  /**
   * Finds the keys.
   *
   * @param columns those that some names are to be looked for among
   * @param ascending says how a key compares
   */
  Ordering resolve(
      Function<List<String>, List<Column>> columns,
      Function<KeyExpression, Term> ascending,
      ZoneId zone);

  /**
   * The order inside a folder where some columns are constant, or null if nothing is left of it.
   */
  default @Nullable OrderSpec without(List<String> constant) {
    return this;
  }

  /**
   * By keys that may each end in {@code asc} or {@code desc}, and {@code nulls first} or {@code
   * last}.
   */
  record Sorted(List<String> keys) implements OrderSpec {
    private static final Pattern TERM =
        Pattern.compile("(?is)(.*?)(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?\\s*");

    private static String nameIn(String key) {
      Matcher parts = TERM.matcher(key);
      return parts.matches() ? parts.group(1).strip() : key;
    }

    public Sorted {
      requireSome(keys, Option.SORT_BY);
    }

    @Override
    public Ordering resolve(
        Function<List<String>, List<Column>> columns,
        Function<KeyExpression, Term> ascending,
        ZoneId zone) {
      List<Matcher> parts = keys.stream().map(TERM::matcher).filter(Matcher::matches).toList();
      List<Column> among = columns.apply(keys.stream().map(Sorted::nameIn).toList());
      List<Term> terms = new ArrayList<>();
      for (Matcher part : parts) {
        boolean isName = ColumnNames.indexOf(ColumnNames.of(among), part.group()) >= 0;
        terms.add(
            ascending
                .apply(KeyExpression.parse(isName ? part.group() : part.group(1), among, zone))
                .directed(
                    !isName && "desc".equalsIgnoreCase(part.group(2)),
                    !isName && "first".equalsIgnoreCase(part.group(3))));
      }
      return new Ordering(terms, false, null);
    }

    @Override
    public @Nullable OrderSpec without(List<String> constant) {
      List<String> left =
          keys.stream().filter(key -> ColumnNames.indexOf(constant, nameIn(key)) < 0).toList();
      return left.isEmpty() ? null : new Sorted(left);
    }

    @Override
    public String toString() {
      return "sorted by " + ColumnNames.list(keys.stream().map(String::strip).toList());
    }
  }

  /** Along a Hilbert curve through the ranks of some keys. */
  record Clustered(List<String> keys) implements OrderSpec {
    /** With more, no file of any likely number has a narrow range of each. */
    private static final int MAX_KEYS = 8;

    public Clustered {
      requireSome(keys, Option.CLUSTER_BY);
      if (keys.size() > MAX_KEYS) {
        throw new BadInputException(
            Message.of(
                Option.CLUSTER_BY,
                " takes at most ",
                MAX_KEYS,
                " columns; keep those that queries filter on most"));
      }
    }

    @Override
    public Ordering resolve(
        Function<List<String>, List<Column>> columns,
        Function<KeyExpression, Term> ascending,
        ZoneId zone) {
      List<Column> among = columns.apply(keys.stream().map(String::strip).toList());
      return new Ordering(
          keys.stream().map(key -> ascending.apply(KeyExpression.parse(key, among, zone))).toList(),
          keys.size() > 1,
          null);
    }

    @Override
    public @Nullable OrderSpec without(List<String> constant) {
      List<String> left =
          keys.stream().filter(key -> ColumnNames.indexOf(constant, key) < 0).toList();
      return left.isEmpty() ? null : new Clustered(left);
    }

    @Override
    public String toString() {
      return "clustered by " + ColumnNames.list(keys.stream().map(String::strip).toList());
    }
  }

  /** At random. The seed and a row's place in the input decide where it goes. */
  record Shuffled(long seed) implements OrderSpec {
    @Override
    public Ordering resolve(
        Function<List<String>, List<Column>> columns,
        Function<KeyExpression, Term> ascending,
        ZoneId zone) {
      return new Ordering(List.of(), false, seed);
    }

    @Override
    public String toString() {
      return "shuffled with the seed " + seed;
    }
  }

  private static void requireSome(List<String> keys, Option option) {
    if (keys.isEmpty()) {
      throw new BadInputException(Message.of(option, " needs a column; name at least one"));
    }
  }
}
