package dev.divvy.table.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.key.Keys;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.table.internal.compute.Hash;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** How many rows of each side have no match, and the first of them on each. */
record Unmatched(
    Unmatched.Counts rows, Unmatched.@Nullable Example ofA, Unmatched.@Nullable Example ofB) {
  private static final int MAX_EXAMPLE = 200;

  static final Comparator<Line> FIRST =
      Comparator.comparingLong(Line::number).thenComparing(Line::text);

  static final Unmatched NONE = new Unmatched(new Counts(0, 0), null, null);

  static Unmatched of(Line line, Counts counts) {
    long surplus = counts.a() - counts.b();
    return surplus > 0
        ? new Unmatched(new Counts(surplus, 0), new Example(line, counts), null)
        : new Unmatched(new Counts(0, -surplus), null, new Example(line, counts));
  }

  Unmatched plus(Unmatched other) {
    return new Unmatched(rows.plus(other.rows), first(ofA, other.ofA), first(ofB, other.ofB));
  }

  Example example() {
    return ofA != null ? ofA : requireNonNull(ofB);
  }

  private static @Nullable Example first(@Nullable Example x, @Nullable Example y) {
    return x == null || (y != null && FIRST.compare(y.line(), x.line()) < 0) ? y : x;
  }

  String describeCounts() {
    Example example = example();
    long inA = example.counts().a();
    long inB = example.counts().b();
    String where =
        inB == 0
            ? "in A but not in B"
            : inA == 0
                ? "in B but not in A"
                : "in A " + Amounts.count(inA, "time") + " but in B " + Amounts.count(inB, "time");
    return "this row is " + where + ": " + shown(example);
  }

  /** The first unmatched rows of the two sides have one number, unless a side ends before it. */
  String describePlace() {
    long number = example().line().number();
    return "row "
        + Amounts.number(number)
        + " is "
        + shown(ofA)
        + " in A and "
        + shown(ofB)
        + " in B";
  }

  static String shown(@Nullable Example example) {
    String text = example == null ? "missing" : example.line().text();
    return TerminalEscaper.abbreviate(text, MAX_EXAMPLE);
  }

  /** A row as it is compared: its text and, if order counts, its number from 1. */
  record Line(long number, String text) {
    long hash() {
      return Hash.mix(Keys.hash(text), number);
    }
  }

  /** How often a row stands on each side. */
  record Counts(long a, long b) {
    Counts plus(Counts other) {
      return new Counts(a + other.a, b + other.b);
    }
  }

  /** A row that one side has more often than the other. */
  record Example(Line line, Counts counts) {}
}
