package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.value.Lookalike;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the values of a key of text have in common, and so its {@link TextType}. Text that is all
 * numbers or all times compares as those. Where most of it looks like them, it asks the user, since
 * the order of the text would be wrong in silence.
 */
public final class TextSurvey implements Serializable {
  /** So many different values are no longer a few. */
  private static final int MANY = 16;

  /** So many words, of many kinds, make a column text whatever else it holds. */
  private static final int ENOUGH_WORDS = 1000;

  private static final int MAX_SHAPES = 1024;

  private enum Group {
    NUMBER,
    /** One that JSON does not quote. */
    TYPED_NUMBER,
    TIME,
    SORTABLE_TIME,
    LIKE_NUMBER,
    LIKE_TIME,
    WORD
  }

  /** Those that the order of text would get wrong. */
  private static final List<Group> SUSPECTS =
      List.of(Group.NUMBER, Group.TIME, Group.LIKE_NUMBER, Group.LIKE_TIME);

  /** The values of one group: how many, the hashes of the first few that differ, and the first. */
  private static final class Tally implements Serializable {
    final long[] hashes = new long[MANY];
    int distinct;
    long count;
    String first = "";
    String place = "";

    boolean has(long hash) {
      for (int at = 0; at < distinct; at++) {
        if (hashes[at] == hash) {
          return true;
        }
      }
      return false;
    }

    void addDistinct(long hash) {
      if (distinct < MANY && !has(hash)) {
        hashes[distinct++] = hash;
      }
    }

    void merge(Tally later) {
      first = count == 0 ? later.first : first;
      place = count == 0 ? later.place : place;
      count += later.count;
      Arrays.stream(later.hashes, 0, later.distinct).forEach(this::addDistinct);
    }
  }

  private final TextType.Unknown key;
  private final Tally[] tallies =
      Stream.generate(Tally::new).limit(Group.values().length).toArray(Tally[]::new);

  /** The words that do not look like a null. */
  private final Tally realWords = new Tally();

  private final Set<TextKind> kinds = EnumSet.noneOf(TextKind.class);
  private @Nullable String padded;
  private boolean allLongs = true;
  private boolean isPlainlyText;

  TextSurvey(TextType.Unknown key) {
    this.key = key;
  }

  /** Takes a batch of one column. */
  void add(ColumnBatch column) {
    boolean isJson = column.fields().get(0).type() == Type.JSON;
    Vector vector = (isJson ? PlainLeaf.of(column) : PlainLeaf.asText(column)).vector();
    TextClassifier classifier = new TextClassifier(key.hasDecimalCommas());
    Map<String, Lookalike> shapes = new HashMap<>();
    ValueList unquoted = new ValueList(-1, 1, 64);
    LeafCursor cell = new LeafCursor(vector);
    Tally words = tally(Group.WORD);
    for (int row = 0; row < column.rows() && !isPlainlyText; row++) {
      if (!cell.next()) {
        continue;
      }
      byte[] text = cell.bytes;
      int from = cell.start;
      int to = cell.end;
      boolean isQuoted = isJson && text[from] == '"';
      if (isQuoted) {
        unquoted.clear();
        JsonStrings.unquote(text, from, to, unquoted);
        text = unquoted.data;
        from = unquoted.start(0);
        to = unquoted.end(0);
      }
      // A status or a country has few values, and each would be classified in every row.
      if (words.distinct > 0 && words.distinct < MANY && words.has(Keys.hash(text, from, to))) {
        words.count++;
        continue;
      }
      TextKind kind = classifier.kindOf(text, from, to);
      if (kind == TextKind.BLANK) {
        continue;
      }
      Group group =
          kind.isNumber()
              ? isJson && !isQuoted ? Group.TYPED_NUMBER : Group.NUMBER
              : kind.isTime() ? Group.TIME : groupOfWord(text, from, to, shapes);
      allLongs =
          allLongs
              && kind == TextKind.NUMBER
              && classifier.digits.isLong(classifier.number, classifier.start, classifier.end);
      Tally tally = tally(group);
      if (tally.count++ == 0) {
        tally.first = new String(text, from, to - from, UTF_8);
        tally.place = column.places().of(row);
      }
      if (tally.distinct < MANY) {
        long hash = Keys.hash(text, from, to);
        tally.addDistinct(hash);
        if (group == Group.WORD && !Lookalike.isNull(new String(text, from, to - from, UTF_8))) {
          realWords.addDistinct(hash);
        }
      }
      if (kinds.add(kind) && kind == TextKind.PADDED_NUMBER) {
        padded = new String(text, from, to - from, UTF_8);
      }
      isPlainlyText =
          key.isDeclared()
              ? group != Group.TIME && group != Group.LIKE_TIME
              : group == Group.WORD && hasEnoughWords();
    }
  }

  /** Patterns are slow, so they see each shape once. */
  private static Group groupOfWord(byte[] text, int from, int to, Map<String, Lookalike> shapes) {
    byte[] shape = Arrays.copyOfRange(text, from, to - from > Lookalike.MAX_LENGTH ? from : to);
    boolean hasDigit = false;
    for (int at = 0; at < shape.length; at++) {
      if (shape[at] >= '0' && shape[at] <= '9') {
        shape[at] = '0';
        hasDigit = true;
      }
    }
    if (shapes.size() > MAX_SHAPES) {
      shapes.clear();
    }
    return switch (hasDigit
        ? shapes.computeIfAbsent(new String(shape, UTF_8), Lookalike::of)
        : Lookalike.NONE) {
      case NUMBER -> Group.LIKE_NUMBER;
      case TIME -> Group.LIKE_TIME;
      case SORTABLE_TIME -> Group.SORTABLE_TIME;
      case NONE -> Group.WORD;
    };
  }

  @SuppressWarnings("EnumOrdinal") // It runs for every value, and the index is never stored.
  private Tally tally(Group group) {
    return tallies[group.ordinal()];
  }

  private boolean hasEnoughWords() {
    Tally words = tally(Group.WORD);
    return words.count >= ENOUGH_WORDS && words.distinct == MANY;
  }

  private long sum(List<Group> groups, ToLongFunction<Tally> figure) {
    return groups.stream().map(this::tally).mapToLong(figure).sum();
  }

  /** Whether the other rows need not be looked at. */
  boolean isPlainlyText() {
    return isPlainlyText;
  }

  /** Takes in what later rows showed. */
  void merge(TextSurvey later) {
    for (Group group : Group.values()) {
      tally(group).merge(later.tally(group));
    }
    kinds.addAll(later.kinds);
    realWords.merge(later.realWords);
    allLongs &= later.allLongs;
    padded = padded != null ? padded : later.padded;
    isPlainlyText |= later.isPlainlyText || hasEnoughWords();
  }

  /** The type of all values that were added. It refuses a key that would have one but for a few. */
  public TextType type(KeyExpression of) {
    Set<Group> found = EnumSet.noneOf(Group.class);
    Stream.of(Group.values()).filter(group -> tally(group).count > 0).forEach(found::add);
    if (isPlainlyText || Collections.disjoint(found, SUSPECTS)) {
      return new TextType.Plain();
    } else if (EnumSet.of(Group.NUMBER, Group.TYPED_NUMBER).containsAll(found)) {
      return new TextType.Numbers(key.hasDecimalCommas());
    } else if (found.equals(Set.of(Group.TIME))) {
      boolean hasZones = kinds.contains(TextKind.UTC_TIME) || kinds.contains(TextKind.OFFSET_TIME);
      boolean lacksZones = kinds.contains(TextKind.DATE) || kinds.contains(TextKind.LOCAL_TIME);
      return new TextType.Times(hasZones && lacksZones ? key.zone() : null);
    } else if (hasFewWords()) {
      throw doubt(of);
    }
    return new TextType.Plain();
  }

  /** A word that stands for null may fill most rows, so a few words count by their kinds. */
  private boolean hasFewWords() {
    Tally words = tally(Group.WORD);
    long others =
        sum(SUSPECTS, tally -> tally.distinct)
            + tally(Group.SORTABLE_TIME).distinct
            + (words.count == 0 ? tally(Group.TYPED_NUMBER).distinct : 0);
    return words.distinct < MANY
        ? others >= Math.max(2, realWords.distinct)
        : sum(SUSPECTS, tally -> tally.count) > words.count;
  }

  private BadInputException doubt(KeyExpression of) {
    String name = of.source().sourceName();
    Tally times = tally(Group.LIKE_TIME);
    Tally numbers = tally(Group.LIKE_NUMBER);
    if (times.count > 0 && times.count >= numbers.count) {
      return doubt(
          of,
          times,
          "looks like a time, but is not in ISO 8601",
          Lookalike.askForTime(name, times.first));
    } else if (numbers.count > 0) {
      return doubt(
          of,
          numbers,
          "looks like a number, but is not a plain one",
          Lookalike.askForNumber(numbers.first, key.hasDecimalCommas()));
    }
    boolean areTimes = tally(Group.TIME).count >= tally(Group.NUMBER).count;
    Group odd =
        Stream.of(Group.WORD, Group.SORTABLE_TIME, areTimes ? Group.NUMBER : Group.TIME)
            .filter(group -> tally(group).count > 0)
            .findFirst()
            .orElse(Group.TYPED_NUMBER);
    return doubt(
        of,
        tally(odd),
        "is not a " + (areTimes ? "time" : "number") + ", though other values are",
        Message.of("if it stands for null in CSV, give ", Option.NULL));
  }

  private static BadInputException doubt(
      KeyExpression of, Tally odd, String fault, Message wayOut) {
    return new BadInputException(
        Message.of(
            odd.place,
            ": ",
            of.describe(odd.first),
            " ",
            fault,
            "; ",
            wayOut,
            "; ",
            of.askForText()));
  }

  /** The first number whose spelling may matter, such as {@code 007}. */
  Optional<String> paddedNumber() {
    return Optional.ofNullable(padded);
  }

  /** Whether a long gives back each value as it is spelled. */
  boolean hasOnlyLongs() {
    return allLongs;
  }

  /** A word beside which several numbers or times have to compare as text. */
  public Optional<String> wordAmongValues() {
    return !key.isDeclared()
            && tally(Group.WORD).count > 0
            && sum(SUSPECTS, tally -> tally.distinct) > 1
        ? Optional.of(tally(Group.WORD).first)
        : Optional.empty();
  }
}
