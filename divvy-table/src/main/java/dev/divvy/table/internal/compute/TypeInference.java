package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.JsonText;
import dev.divvy.table.internal.vector.MemberNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the values at one place in many rows have in common, and so a type that gives every one of
 * them back. JSON says what is a number, and its values may nest. For CSV, {@link TextInference}
 * decides.
 */
public final class TypeInference implements Serializable {
  private static final int MAX_FIELDS = 100_000;

  /** Numbers of any size stand as LONG here. */
  private final Set<Type.Simple> kinds = EnumSet.noneOf(Type.Simple.class);

  private final NumberInference numbers = new NumberInference();

  /** In CSV, one for each column. */
  private final List<TextInference> texts = new ArrayList<>();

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

  /**
   * The columns whose types are wanted.
   *
   * @param named those of CSV, or none if each row names its own
   */
  public record Untyped(List<Column> named, boolean hasDecimalCommas) implements Serializable {}

  public TypeInference() {
    this(new int[] {MAX_FIELDS});
  }

  private TypeInference(int[] fieldsLeft) {
    this.fieldsLeft = fieldsLeft;
  }

  /**
   * Takes in rows: JSON objects, whose members are columns, or else the text of the named columns.
   */
  public void add(RowBatch batch, Untyped untyped) {
    JsonRecords records = batch.asJson();
    for (int row = 0; records != null && row < records.rows; row++) {
      addRecord(records, row);
    }
    if (records == null) {
      TextClassifier classifier = new TextClassifier(untyped.hasDecimalCommas());
      List<Vector> columns = batch.decode(Projection.all(untyped.named())).leaves();
      for (int column = 0; column < columns.size(); column++) {
        text(column).add(columns.get(column).values, classifier);
      }
    }
  }

  private TextInference text(int column) {
    while (texts.size() <= column) {
      texts.add(new TextInference());
    }
    return texts.get(column);
  }

  private void addRecord(JsonRecords records, int row) {
    try {
      addJson(records.json, records.objectOf(row), records.json.length);
    } catch (NumberFormatException e) {
      throw new BadInputException(
          records.places.of(row) + ": the exponent of a number is out of range; fix the line", e);
    } catch (HalfPairException e) {
      throw e.at(records.places.of(row));
    } catch (IllegalStateException e) {
      throw new BadInputException(
          records.places.of(row) + ": " + e.getMessage() + "; fix the line", e);
    }
  }

  /** For each column of CSV that would have a type but for some value, that value. */
  public Map<String, String> keptAsText(Untyped untyped) {
    Map<String, String> culprits = new LinkedHashMap<>();
    for (int i = 0; i < texts.size(); i++) {
      String name = untyped.named().get(i).name();
      texts.get(i).culprit().ifPresent(value -> culprits.put(name, value));
    }
    return culprits;
  }

  /** Takes in the value that starts at a position, and returns the position after it. */
  private int addJson(byte[] json, int from, int limit) {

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
    } else if (first != 'n') {
      kinds.add(Type.Simple.LONG);
      numbers.add(json, from, end, digits);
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
    numbers.merge(later.numbers);
    for (int i = 0; i < later.texts.size(); i++) {
      text(i).merge(later.texts.get(i));
    }
    if (later.elements != null) {
      elements().merge(later.elements);
    }
    if (later.members != null) {
      members();
      later.members.forEach((name, member) -> member(name).merge(member));
    }
  }

  /** The named columns with their types or, if none are named, the members of JSON objects. */
  public List<Column> columns(Untyped untyped) {
    List<Column> named = untyped.named();
    return named.isEmpty()
        ? memberColumns()
        : IntStream.range(0, named.size())
            .mapToObj(
                i ->
                    (i < texts.size() ? texts.get(i) : new TextInference())
                        .column(named.get(i).name(), untyped.hasDecimalCommas()))
            .toList();
  }

  private List<Column> memberColumns() {
    return members == null
        ? List.of()
        : members.entrySet().stream()
            .map(member -> new Column(member.getKey(), member.getValue().type()))
            .toList();
  }

  /** Whether some column of CSV is text only because it has had no value yet. */
  public boolean hasOpenText() {
    return texts.isEmpty() || texts.stream().anyMatch(TextInference::isEmpty);
  }

  private Type type() {
    if (kinds.size() + (elements == null ? 0 : 1) + (members == null ? 0 : 1) > 1) {
      return Type.JSON;
    } else if (elements != null) {
      return new Type.ListOf(elements.type());
    } else if (members != null) {
      return members.isEmpty() ? Type.JSON : new Type.Struct(memberColumns());
    } else if (kinds.contains(Type.Simple.LONG)) {
      return Objects.requireNonNullElse(numbers.type(true), Type.JSON);
    }
    return kinds.isEmpty() ? Type.STRING : kinds.iterator().next();
  }

  /** What several parts of an input show together. */
  public static TypeInference merged(Cursor<TypeInference> parts) {
    TypeInference all = new TypeInference();
    parts.drain(all::merge);
    return all;
  }
}
