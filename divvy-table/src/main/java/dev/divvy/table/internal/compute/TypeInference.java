package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.JsonText;
import dev.divvy.table.internal.vector.MemberNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the values at one place in many rows have in common, and so the narrowest type that gives
 * every one of them back. In CSV, {@code 007}, {@code +5}, {@code 1e3} and {@code 03/04/2024} stay
 * text. JSON says what is a number, and its values may nest.
 */
public final class TypeInference implements Serializable {
  private static final int MAX_FIELDS = 100_000;

  /**
   * So many values of a batch are still looked at once a column is text, to tell whether it nearly
   * is not.
   */
  private static final int VALUES_OF_TEXT = 8;

  private static final List<Type> SPELLED_TYPES =
      List.of(Type.BOOLEAN, Type.DATE, Type.TIMESTAMP_NTZ, Type.TIMESTAMP);

  /** Numbers of any size stand as LONG here. */
  private final Set<Type.Simple> kinds = EnumSet.noneOf(Type.Simple.class);

  /** In CSV, the first value of each kind. */
  private final Map<Type.Simple, String> examples = new LinkedHashMap<>();

  private boolean isJson;
  private boolean allLongs = true;
  private boolean allDoubles = true;
  private long wholeDigits;
  private long scale;
  private @Nullable TypeInference elements;
  private @Nullable Map<String, TypeInference> members;

  /** Of the whole row: how many more members it may have at any depth. */
  private final int[] fieldsLeft;

  private final transient Digits digits = new Digits();
  private transient @Nullable MemberNames names;
  private final transient List<TypeInference> membersById = new ArrayList<>();

  /** How many objects have been added, and how many its parent had when this was last seen. */
  private long objects;

  private long seenIn;

  public TypeInference() {
    this(new int[] {MAX_FIELDS});
  }

  private TypeInference(int[] fieldsLeft) {
    this.fieldsLeft = fieldsLeft;
  }

  /**
   * Takes in rows: JSON objects, whose members are columns, or else the text of the named columns.
   */
  public void add(RowBatch batch, List<Column> named) {
    JsonRecords records = batch.asJson();
    for (int row = 0; records != null && row < records.rows; row++) {
      addRecord(records, row);
    }
    List<Vector> texts = records != null ? List.of() : batch.decode(Projection.all(named)).leaves();
    for (int column = 0; column < texts.size(); column++) {
      member(Integer.toString(column)).addText(texts.get(column).values);
    }
  }

  private void addRecord(JsonRecords records, int row) {
    try {
      addJson(records.json, records.objectOf(row), records.json.length);
    } catch (NumberFormatException e) {
      throw new BadInputException(
          records.places.of(row) + ": the exponent of a number is out of range; fix the line", e);
    } catch (IllegalStateException e) {
      throw new BadInputException(
          records.places.of(row) + ": " + e.getMessage() + "; fix the line", e);
    }
  }

  private void addText(ValueList texts) {
    List<TextParser> parsers =
        SPELLED_TYPES.stream().map(type -> new TextParser(Field.of("", type))).toList();

    int kind = 0;
    for (int i = 0;
        i < texts.count && (i < VALUES_OF_TEXT || !kinds.contains(Type.Simple.STRING));
        i++) {
      int from = texts.start(i);
      int to = texts.end(i);
      if (digits.scan(texts.data, from, to) && !digits.isNegativeZero()) {
        note(Type.Simple.LONG, texts, i);
        addDigits(texts.data, from, to);
        continue;
      }
      int tries = 0;
      for (;
          tries < parsers.size()
              && parsers.get(kind).parse(texts.data, from, to) == TextParser.NONE;
          tries++) {
        kind = (kind + 1) % parsers.size();
      }
      note(
          (Type.Simple) (tries < parsers.size() ? SPELLED_TYPES.get(kind) : Type.STRING), texts, i);
    }
  }

  private void note(Type.Simple kind, ValueList texts, int index) {
    if (kinds.add(kind)) {
      examples.put(kind, ValueText.shortened(new String(texts.copyOf(index), UTF_8)));
    }
  }

  /** For each named column that would have a type but for some value, that value. */
  public Map<String, String> keptAsText(List<Column> named) {
    Map<String, String> culprits = new LinkedHashMap<>();
    for (int i = 0; i < named.size(); i++) {
      Map<Type.Simple, String> seen = member(Integer.toString(i)).examples;
      String text = seen.get(Type.Simple.STRING);
      if (seen.size() > 1 || (text != null && ValueText.resemblesNumberOrNull(text))) {
        culprits.put(named.get(i).name(), text != null ? text : List.copyOf(seen.values()).get(1));
      }
    }
    return culprits;
  }

  private static BigDecimal decimal(byte[] text, int from, int to) {
    return NumberInput.parseBigDecimal(new String(text, from, to - from, ISO_8859_1), true);
  }

  private void addDigits(byte[] text, int from, int to) {
    kinds.add(Type.Simple.LONG);
    allLongs =
        allLongs
            && digits.scale == 0
            && (digits.fitsLong()
                || (digits.whole == Digits.MAX_COUNT + 1
                    && decimal(text, from, to).toBigInteger().bitLength() < 64));
    boolean isFraction =
        isJson
            && digits.whole == 1
            && text[digits.isNegative ? from + 1 : from] == '0'
            && digits.scale > 0;
    wholeDigits = Math.max(wholeDigits, isFraction ? 0 : digits.whole);
    scale = Math.max(scale, digits.scale);
    allDoubles =
        isJson
            && allDoubles
            // A long whole number may be an id, which no double may stand in for.
            && (digits.scale > 0
                || digits.whole <= Digits.IN_DOUBLE
                || (digits.fitsLong() && digits.unscaled <= 1L << 53))
            && (digits.whole + digits.scale <= Digits.IN_DOUBLE
                || digits.comesBackFrom(digits.toDouble(text, from, to, false))
                || ValueText.isExactDouble(decimal(text, from, to)));
  }

  /** Takes in the value that starts at a position, and returns the position after it. */
  private int addJson(byte[] json, int from, int limit) {
    isJson = true;
    byte first = json[from];
    if (first == '{') {
      return addObject(json, from, limit);
    } else if (first == '[') {
      TypeInference inner = elements();
      int at = JsonText.next(json, from + 1);
      while (json[at] != ']') {
        at = JsonText.next(json, inner.addJson(json, at, limit));
      }
      return at + 1;
    }
    int end = JsonText.end(json, from, limit);
    if (first == '"' || first == 't' || first == 'f') {
      kinds.add(first == '"' ? Type.Simple.STRING : Type.Simple.BOOLEAN);
    } else if (digits.scan(json, from, end)) {
      addDigits(json, from, end);
    } else if (first != 'n') {
      BigDecimal number = decimal(json, from, end);
      kinds.add(Type.Simple.LONG);
      allLongs = false;
      allDoubles = allDoubles && ValueText.isExactDouble(number);
      wholeDigits = Math.max(wholeDigits, (long) number.precision() - number.scale());
      scale = Math.max(scale, number.scale());
    }
    return end;
  }

  private int addObject(byte[] json, int from, int limit) {
    members();
    names = names == null ? new MemberNames() : names;
    int at = JsonText.next(json, from + 1);
    for (objects++; json[at] != '}'; ) {
      int value = names.read(json, at);
      int id = names.id();
      if (id == membersById.size()) {
        membersById.add(member(names.name(id)));
      }
      TypeInference member = membersById.get(id);
      if (member.seenIn == objects) {
        // Of two members with one name, a column could hold only one.
        throw new IllegalStateException(
            "an object has the key "
                + new String(json, at, JsonText.endOfString(json, at) - at, UTF_8)
                + " twice");
      }
      member.seenIn = objects;
      at = JsonText.next(json, member.addJson(json, value, limit));
    }
    return at + 1;
  }

  private TypeInference elements() {
    if (elements == null) {
      elements = new TypeInference(fieldsLeft);
    }
    return elements;
  }

  private Map<String, TypeInference> members() {
    if (members == null) {
      members = new LinkedHashMap<>();
    }
    return members;
  }

  private TypeInference member(String name) {
    if (!members().containsKey(name) && --fieldsLeft[0] < 0) {
      throw new BadInputException(
          "the records have more than "
              + Amounts.number(MAX_FIELDS)
              + " different keys, the limit for columns; keep them as JSON Lines");
    }
    return members().computeIfAbsent(name, added -> new TypeInference(fieldsLeft));
  }

  /** Takes in what later rows showed. */
  public void merge(TypeInference later) {
    kinds.addAll(later.kinds);
    later.examples.forEach(examples::putIfAbsent);
    isJson |= later.isJson;
    allLongs &= later.allLongs;
    allDoubles &= later.allDoubles;
    wholeDigits = Math.max(wholeDigits, later.wholeDigits);
    scale = Math.max(scale, later.scale);
    if (later.elements != null) {
      elements().merge(later.elements);
    }
    if (later.members != null) {
      members();
      later.members.forEach((name, member) -> member(name).merge(member));
    }
  }

  /** The named columns with their types or, if none are named, the members of JSON objects. */
  public List<Column> columns(List<Column> named) {
    return named.isEmpty()
        ? members().entrySet().stream()
            .map(member -> new Column(member.getKey(), member.getValue().type()))
            .toList()
        : IntStream.range(0, named.size())
            .mapToObj(i -> new Column(named.get(i).name(), member(Integer.toString(i)).type()))
            .toList();
  }

  /** Whether some column is text only because it has had no value yet. */
  public boolean hasOpenText() {
    return members().values().stream().anyMatch(column -> column.kinds.isEmpty());
  }

  private Type type() {
    Type any = isJson ? Type.JSON : Type.STRING;
    if (kinds.size() + (elements == null ? 0 : 1) + (members == null ? 0 : 1) > 1) {
      return any;
    } else if (elements != null) {
      return new Type.ListOf(elements.type());
    } else if (members != null) {
      return members.isEmpty() ? any : new Type.Struct(columns(List.of()));
    } else if (!kinds.contains(Type.Simple.LONG) || allLongs) {
      return kinds.isEmpty() ? Type.STRING : kinds.iterator().next();
    }
    // Other systems cannot read a longer decimal.
    long precision = Math.max(1, Math.max(0, wholeDigits) + scale);
    return allDoubles
        ? Type.DOUBLE
        : precision > 38 ? any : new Type.Decimal((int) precision, (int) scale);
  }

  /** What several parts of an input show together. */
  public static TypeInference merged(Cursor<TypeInference> parts) {
    TypeInference all = new TypeInference();
    parts.drain(all::merge);
    return all;
  }
}
