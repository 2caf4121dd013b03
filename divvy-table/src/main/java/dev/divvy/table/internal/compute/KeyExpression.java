package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.Lookalike;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key that is made from one column: the column itself, a field inside it such as {@code
 * device.os}, or a transform of either such as {@code day(ts)}.
 */
public final class KeyExpression implements Serializable {
  private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\s*\\((.*)\\)");
  private static final String OF_NUMBERS = " of numbers";
  private static final String FUNCTIONS =
      "year(c), month(c), day(c), hour(c), bucket(N, c) and truncate(N, c)";

  private final Column column;
  private final Projection.Pick source;
  private final List<String> path;

  /** The type at the end of the path. */
  private final Type type;

  private final @Nullable Transform transform;

  /** Set where the transform takes text for the numbers that it spells. */
  private final TextType.@Nullable Numbers numbers;

  private KeyExpression(
      Column column,
      Projection.Pick source,
      List<String> path,
      Type type,
      @Nullable Transform transform) {
    this(column, source, path, type, transform, null);
  }

  private KeyExpression(
      Column column,
      Projection.Pick source,
      List<String> path,
      Type type,
      @Nullable Transform transform,
      TextType.@Nullable Numbers numbers) {
    this.numbers = numbers;
    this.column = column;
    this.source = source;
    this.path = path;
    this.type = type;
    this.transform = transform;
  }

  /** One of some columns, as it is. */
  public static KeyExpression of(List<Column> columns, int position) {
    Projection.Pick source = Projection.keeping(columns, position).picks().get(0);
    return new KeyExpression(source.column(), source, List.of(), source.column().type(), null);
  }

  /**
   * Reads {@code [NAME=]EXPRESSION}. Text that is a column's whole name is that column, whatever
   * signs it has.
   *
   * @param zone in which a day begins
   */
  public static KeyExpression parse(String text, List<Column> columns, ZoneId zone) {
    int equals = text.indexOf('=');
    if (equals < 0 || ColumnNames.indexOf(ColumnNames.of(columns), text) >= 0) {
      return parseUnnamed(text, columns, zone);
    }
    KeyExpression key = parseUnnamed(text.substring(equals + 1).strip(), columns, zone);
    Column named =
        new Column(text.substring(0, equals).strip(), key.column.type(), key.column.format());
    return new KeyExpression(named, key.source, key.path, key.type, key.transform);
  }

  private static KeyExpression parseUnnamed(String text, List<Column> columns, ZoneId zone) {
    Matcher call = CALL.matcher(text.strip());
    if (!call.matches() || ColumnNames.indexOf(ColumnNames.of(columns), text) >= 0) {
      return parseField(text, columns);
    }
    String function = call.group(1).toLowerCase(Locale.ROOT);
    String[] arguments = call.group(2).split(",", 2);
    Transform transform =
        switch (function) {
          case "year" -> new Transform.Calendar(ChronoField.YEAR, zone);
          case "month" -> new Transform.Calendar(ChronoField.MONTH_OF_YEAR, zone);
          case "day" -> new Transform.Calendar(ChronoField.DAY_OF_MONTH, zone);
          case "hour" -> new Transform.Calendar(ChronoField.HOUR_OF_DAY, zone);
          case "bucket" -> new Transform.Bucket(countIn(arguments, function, text));
          case "truncate" -> new Transform.Truncate(countIn(arguments, function, text));
          default ->
              throw new BadInputException(
                  "'"
                      + text
                      + "' is neither a column nor a known function; the functions are "
                      + FUNCTIONS);
        };
    KeyExpression field =
        parseField(transform instanceof Transform.Calendar ? call.group(2) : arguments[1], columns);
    Type result = field.isNested() ? null : transform.resultOf(field.type);
    if (result == null) {
      throw new BadInputException(
          Message.of(
              "'",
              text,
              "' cannot be computed, since ",
              function,
              " does not take a ",
              field.type,
              "; ",
              transform instanceof Transform.Calendar && ValueText.isNumber(field.type)
                  ? Lookalike.askForTime(field.column.name(), "0")
                  : Message.of("choose another column, or give it a type with ", Option.SCHEMA)));
    }
    Column column = new Column(field.column.name() + "_" + function, result);
    return new KeyExpression(column, field.source, field.path, field.type, transform);
  }

  private static int countIn(String[] arguments, String function, String text) {
    if (arguments.length < 2 || !arguments[0].strip().matches("0*[1-9]\\d{0,8}")) {
      throw new BadInputException(
          "'"
              + text
              + "' needs a number from 1 up and then a column, as in "
              + function
              + "(16, id)");
    }
    return Integer.parseInt(arguments[0].strip());
  }

  /** The longest start of the text that names a column is that column. */
  private static KeyExpression parseField(String text, List<Column> columns) {
    List<String> names = ColumnNames.of(columns);
    int end = text.length();
    while (end > 0 && ColumnNames.indexOf(names, text.substring(0, end)) < 0) {
      end = text.lastIndexOf('.', end - 1);
    }
    Projection.Pick source =
        of(columns, ColumnNames.find(names, end < 0 ? text : text.substring(0, end))).source;
    Column column = source.column();
    List<String> path = new ArrayList<>();
    for (String member :
        end == text.length()
            ? List.<String>of()
            : List.of(text.substring(end + 1).split("\\.", -1))) {
      Column inner = memberOf(column, member);
      path.add(inner.name());
      column = new Column(column.name() + "_" + inner.name(), inner.type());
    }
    return new KeyExpression(column, source, List.copyOf(path), column.type(), null);
  }

  private static Column memberOf(Column outer, String name) {
    if (outer.type() == Type.JSON) {
      return new Column(name.strip(), Type.JSON);
    }
    List<Column> members = outer.type() instanceof Type.Struct struct ? struct.fields() : List.of();
    int index = ColumnNames.indexOf(ColumnNames.of(members), name);
    if (index < 0) {
      throw new BadInputException(
          "there is no field '" + name + "' in '" + ValueText.shortened(outer.toString()) + "'");
    }
    return members.get(index);
  }

  /** The same key under another name. */
  public KeyExpression named(String name) {
    return new KeyExpression(
        new Column(name, column.type(), column.format()), source, path, type, transform, numbers);
  }

  /** Its name and its type. */
  public Column column() {
    return column;
  }

  /** The column that it is made from. */
  public Projection.Pick source() {
    return source;
  }

  /** The column or field that its transform takes; or itself, if it has none. */
  public KeyExpression operand() {
    return transform == null
        ? this
        : new KeyExpression(new Column(source.sourceName(), type), source, path, type, null);
  }

  /** Whether it has a transform that treats text and numbers differently, and is given text. */
  public boolean dependsOnTextType() {
    return type == Type.STRING && transform != null && !(transform instanceof Transform.Calendar);
  }

  /**
   * The same key, now that all values of its operand are known. A bucket is that of a whole number
   * only where a long would give the text back.
   */
  public KeyExpression after(TextSurvey survey) {
    if (!(survey.type(this) instanceof TextType.Numbers found)) {
      return this;
    } else if (isBucket()) {
      return survey.hasOnlyLongs() ? ofNumbers(found) : this;
    } else if (survey.paddedNumber().isPresent()) {
      throw new BadInputException(
          Message.of(
              describe(survey.paddedNumber().get()),
              " may be a number or a code, so ",
              this,
              " could round it or keep its first characters; give the column a type with ",
              Option.SCHEMA,
              ", as in '",
              source.sourceName(),
              " long' or '",
              source.sourceName(),
              " string'"));
    }
    return ofNumbers(found);
  }

  /** The same key, whose transform takes text for numbers. */
  public KeyExpression ofNumbers(TextType.Numbers spelled) {
    Type result = requireNonNull(requireNonNull(transform).resultOf(Type.LONG));
    return new KeyExpression(
        new Column(column.name(), result), source, path, type, transform, spelled);
  }

  /** The same transform of a whole column of text, which is read as some type. */
  public KeyExpression ofType(Type read) {
    Column operand = new Column(source.column().name(), read);
    Type result = Objects.requireNonNullElse(requireNonNull(transform).resultOf(read), read);
    return new KeyExpression(
        new Column(column.name(), result),
        new Projection.Pick(operand, source.source(), source.sourceName(), null),
        path,
        read,
        transform);
  }

  public boolean isBucket() {
    return transform instanceof Transform.Bucket;
  }

  public boolean truncatesDecimals() {
    return transform instanceof Transform.Truncate && type instanceof Type.Decimal;
  }

  public boolean takesTextForNumbers() {
    return numbers != null;
  }

  /** The same key of rows that have these columns, if its source is among them. */
  public Optional<KeyExpression> among(List<Column> columns) {
    int position = ColumnNames.indexOf(ColumnNames.of(columns), source.sourceName());
    return position < 0
        ? Optional.empty()
        : Optional.of(
            new KeyExpression(
                column,
                new Projection.Pick(source.column(), position, source.sourceName(), null),
                path,
                type,
                transform,
                numbers));
  }

  /** A value of its operand, for messages. */
  String describe(String value) {
    return "'" + ValueText.shortened(value) + "' in column '" + operand() + "'";
  }

  /**
   * Tells the user how to have its text taken as text. For a field, its whole column is declared.
   */
  Message askForText() {
    return Message.of(
        "to take it as text, give ",
        Option.SCHEMA,
        " '",
        source.sourceName(),
        path.isEmpty() ? " string'" : " json'");
  }

  /** Whether it is just a column, under that column's name. */
  public boolean isColumn() {
    return copiesColumn() && column.equals(source.column());
  }

  /** Whether its values are structs, lists or maps. */
  public boolean isNested() {
    return !(column.type() instanceof Type.Simple || column.type() instanceof Type.Decimal);
  }

  /** The names from its column down to its field; or none if it is computed. */
  public List<String> storedPath() {
    return transform != null
        ? List.of()
        : Stream.concat(Stream.of(source.column().name()), path.stream()).toList();
  }

  /** Whether its values are those of a whole column. */
  public boolean copiesColumn() {
    return path.isEmpty() && transform == null;
  }

  /** The same for all ways to write one expression, such as {@code day(ts) in Europe/Paris}. */
  @Override
  public String toString() {
    String field =
        source.column().name()
            + path.stream().map(name -> "." + name).collect(Collectors.joining());
    return transform == null
        ? field
        : transform.describe(field) + (numbers == null ? "" : OF_NUMBERS);
  }

  /** Reads what {@link #toString} has given. */
  public static KeyExpression restore(
      String described, List<Column> columns, boolean hasDecimalCommas) {
    Matcher parts =
        Pattern.compile("(?s)(.*\\))(?: in (\\S+)|(" + OF_NUMBERS + "))").matcher(described);
    if (!parts.matches()) {
      return parseUnnamed(described, columns, ZoneOffset.UTC);
    }
    KeyExpression key =
        parseUnnamed(
            parts.group(1),
            columns,
            parts.group(2) == null ? ZoneOffset.UTC : ZoneId.of(parts.group(2)));
    return parts.group(3) == null
        ? key
        : key.ofNumbers(new TextType.Numbers(hasDecimalCommas && key.type == Type.STRING));
  }

  /** Takes a batch of its source alone, and returns one of its values. */
  ColumnBatch evaluate(ColumnBatch decoded) {
    ColumnBatch values = path.isEmpty() ? decoded : member(decoded);
    Field field =
        transform == null ? values.fields().get(0).named(column.name()) : Field.of(column);
    List<Vector> leaves =
        transform == null
            ? values.column(0)
            : List.of(
                transform.apply(
                    numbers == null ? values : WholeNumbers.below(values, numbers), field));
    return new ColumnBatch(List.of(field), List.of(leaves), decoded.rows(), decoded.places());
  }

  /** A leaf inside structs is taken as it is, and anything else by way of Java objects. */
  private ColumnBatch member(ColumnBatch decoded) {
    Field field = decoded.fields().get(0);
    List<Vector> leaves = decoded.column(0);
    if (field.isLeaf() && field.type() instanceof Type.Struct) {
      field = narrowed(field.column(), 0);
      leaves = Cast.to(field, decoded, 0);
    }
    int first = 0;
    for (String name : path) {
      if (field.isLeaf() || field.conversion() != null) {
        return boxedMember(decoded);
      }
      int index = Field.names(field.children()).indexOf(name);
      first += field.children().subList(0, index).stream().mapToInt(Field::leafCount).sum();
      field = field.children().get(index);
    }
    if (!field.isLeaf()) {
      return boxedMember(decoded);
    }
    Field flat =
        new Field(
            field.name(), field.storedType(), true, field.storage(), List.of(), field.conversion());
    return new ColumnBatch(
        List.of(flat),
        List.of(List.of(flattened(leaves.get(first)))),
        decoded.rows(),
        decoded.places());
  }

  /** The source's struct, with only the members on the path. */
  private Field narrowed(Column outer, int depth) {
    if (depth == path.size() || !(outer.type() instanceof Type.Struct)) {
      return Field.of(outer);
    }
    Field member = narrowed(memberOf(outer, path.get(depth)), depth + 1);
    return Field.of(outer.name(), new Type.Struct(List.of(member.column())));
  }

  private static Vector flattened(Vector inner) {
    byte[] defs = inner.defs == null ? null : new byte[inner.entries];
    for (int row = 0; defs != null && row < defs.length; row++) {
      defs[row] = (byte) (inner.def(row) == inner.leaf.maxDef() ? 1 : 0);
    }
    return new Vector(
        new Leaf(1, 0, inner.leaf.width()), inner.entries, null, defs, inner.values, inner.ids);
  }

  private ColumnBatch boxedMember(ColumnBatch decoded) {
    Field field = Field.lossless(new Column(column.name(), type));
    Shredder values = new Shredder(field, decoded.rows());
    for (int row = 0; row < decoded.rows(); row++) {
      Object value = decoded.value(row, 0);
      for (String name : path) {
        value = value instanceof Map<?, ?> members ? members.get(name) : null;
      }
      values.add(value, decoded.places(), row);
    }
    return new ColumnBatch(
        List.of(field), List.of(values.build()), decoded.rows(), decoded.places());
  }
}
