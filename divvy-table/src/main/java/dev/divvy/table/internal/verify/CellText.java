package dev.divvy.table.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes the value of a cell as a text that is equal for equal values, and for no others. Only
 * strings are quoted, so no string equals a number, a time or bytes. {@code 1} equals {@code 1.0},
 * and a member that is missing equals one that is null, except in a map.
 */
record CellText(ColumnMatch match, boolean hasDecimal) implements Serializable {
  private static final Pattern PADDED_NUMBER = Pattern.compile("(?s)\\s.*|.*\\s|\\+.*|-?0\\d.*");

  private static final Set<Type> HAVE_ONE_FORM =
      Set.of(Type.STRING, Type.BOOLEAN, Type.INT, Type.LONG, Type.DATE, Type.BINARY, Type.UUID);

  CellText(ColumnMatch match) {
    this(match, match.hasDecimal());
  }

  /**
   * A hash of each cell of a column, which is equal just where the texts are. Where a value has
   * only one form on both sides, its bytes are hashed, and no text is made.
   */
  long[] hashes(ColumnBatch batch, int column) {
    long[] hashes = new long[batch.rows()];
    Type decimal = match.commonDecimal();
    Type type = decimal != null ? decimal : match.type();
    boolean isOneType =
        decimal != null || (match.areBothTyped() && match.own().equals(match.other()));
    if (isOneType && (HAVE_ONE_FORM.contains(type) || type instanceof Type.Decimal)) {
      Hash.add(Cast.to(Field.of("", type), batch, column).get(0), 0, hashes);
    } else {
      Arrays.setAll(hashes, row -> Keys.hash(of(batch, row, column)));
    }
    return hashes;
  }

  String of(ColumnBatch batch, int row, int column) {
    Field field = batch.fields().get(column);
    Type type = match.type();
    boolean isSpelled = field.storage() != null && field.storage().isSpelled();
    if (!isSpelled || (match.spelling() == null && type != Type.STRING)) {
      Object value = batch.value(row, column);
      // CSV prints the string "1" and the number 1 alike.
      boolean isText =
          Storage.TEXT.equals(match.spelling()) || (match.hasText() && type == Type.JSON);
      return value != null && isText
          ? print(fromText(ValueText.format(value), type), type)
          : print(value, type);
    }
    byte[] bytes = batch.vector(column).bytesOf(row);
    String text = bytes == null ? null : Transcoding.decode(bytes, 0, bytes.length, UTF_8);
    if (text == null) {
      return bytes == null ? "null" : "bytes " + quoted(escaped(bytes));
    } else if (!field.isStoredAs(Storage.Physical.JSON)) {
      return print(fromText(text, type), type);
    }
    Object json = JsonValues.parse(text);
    boolean asText = json != null && (match.hasText() || match.spelling() == null);
    return print(
        asText
            ? fromText(json instanceof String string ? string : text, type)
            : fromJson(json, type),
        type);
  }

  /** Bytes that are no text in their file's encoding, as in {@code caf\xE9}. */
  private static String escaped(byte[] bytes) {
    StringBuilder escaped = new StringBuilder();
    for (byte b : bytes) {
      escaped.append(
          b < 0 || b == 0x7F || b == '\\'
              ? "\\x" + HexFormat.of().withUpperCase().toHexDigits(b)
              : (char) b);
    }
    return escaped.toString();
  }

  /** Text stays text where the type would lose some of it, as 007 does in becoming 7. */
  private @Nullable Object fromText(String text, Type type) {
    Object value;
    if (type == Type.STRING || type == Type.JSON) {
      boolean isNested = type == Type.JSON && (text.startsWith("[") || text.startsWith("{"));
      value = isNested ? JsonValues.parse(text) : match.guessesTimes() ? timeIn(text) : null;
    } else if (ValueText.isNumber(type) && !text.isBlank()) {
      value = PADDED_NUMBER.matcher(text).matches() ? null : numberIn(text, type);
    } else {
      value =
          type instanceof Type.Simple
              ? ValueText.parse(text, type)
              : fromJson(JsonValues.parse(text), type);
      if (value == null && text.isBlank()) {
        return null;
      }
    }
    return value == null ? text : value;
  }

  private static @Nullable Object timeIn(String text) {
    if (!text.startsWith(":", "yyyy-mm-ddThh".length())) {
      return null;
    }
    Object moment = ValueText.parse(text, Type.TIMESTAMP);
    return moment != null ? moment : ValueText.parse(text, Type.TIMESTAMP_NTZ);
  }

  /** A float has many spellings, and a number that is none of them stays a decimal. */
  private static @Nullable Object numberIn(String text, Type type) {
    BigDecimal number = ValueText.parseDecimal(text);
    if (type != Type.FLOAT && type != Type.DOUBLE) {
      return number;
    } else if (number == null) {
      return ValueText.parse(text, type); // NaN or an infinity.
    } else if (!ValueText.isExactDouble(number)) {
      return number;
    }
    double wide = Double.parseDouble(text);
    float narrow = (float) wide;
    boolean isFloat =
        type == Type.FLOAT
            && (narrow == wide || Double.parseDouble(ValueText.format(narrow)) == wide);
    return isFloat ? (Object) narrow : (Object) wide;
  }

  /** JSON has a string for each value that it has no form for. */
  private @Nullable Object fromJson(@Nullable Object json, Type type) {
    if (json instanceof List<?> list && type instanceof Type.ListOf of) {
      return list.stream().map(element -> fromJson(element, of.element())).toList();
    } else if (json instanceof Map<?, ?> members) {
      Map<@Nullable Object, @Nullable Object> read = new LinkedHashMap<>();
      members.forEach(
          (name, member) ->
              read.put(
                  type instanceof Type.MapOf map ? fromText((String) name, map.key()) : name,
                  fromJson(member, typeIn(type, name))));
      return read;
    } else if (json instanceof Number && ValueText.isNumber(type)) {
      return numberIn(ValueText.format(json), type);
    } else if (json instanceof String text
        && type instanceof Type.Simple
        && type != Type.JSON
        && type != Type.BOOLEAN) {
      Object value = ValueText.parse(text, type);
      return value == null
              || (value instanceof Number number && Double.isFinite(number.doubleValue()))
          ? text
          : value;
    }
    return json;
  }

  private static Type typeIn(Type outer, @Nullable Object member) {
    if (outer instanceof Type.Struct struct) {
      return struct.fields().stream()
          .filter(field -> field.name().equals(member))
          .map(Column::type)
          .findAny()
          .orElse(Type.JSON);
    }
    return outer instanceof Type.MapOf map
        ? map.value()
        : outer instanceof Type.ListOf list ? list.element() : Type.JSON;
  }

  private String print(@Nullable Object value, Type type) {
    if (value instanceof Number number) {
      return printNumber(number, type);
    } else if (value instanceof List<?> list) {
      return list.stream()
          .map(element -> print(element, typeIn(type, null)))
          .collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .filter(member -> member.getValue() != null || type instanceof Type.MapOf)
          .map(
              member ->
                  print(member.getKey(), type instanceof Type.MapOf map ? map.key() : Type.STRING)
                      + ":"
                      + print(member.getValue(), typeIn(type, member.getKey())))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof String text) {
      return quoted(text);
    }
    return value == null
        ? "null"
        : (value instanceof byte[] ? "base64 " : "") + ValueText.format(value);
  }

  /** Beside another type, the shortest digits of a float would hide what it has lost. */
  private String printNumber(Number number, Type type) {
    boolean isBinary = number instanceof Double || number instanceof Float;
    double wide = number.doubleValue();
    if (isBinary && (!Double.isFinite(wide) || Double.compare(wide, -0.0) == 0)) {
      return wide == 0 ? "-0" : Double.toString(wide);
    }
    boolean areUnlike = match.areBothTyped() && !match.own().equals(match.other());
    BigDecimal digits;
    if (isBinary && areUnlike && (wide == Math.rint(wide) || hasDecimal)) {
      digits = new BigDecimal(wide);
    } else if (type == Type.JSON
        && number instanceof BigDecimal written
        && written.scale() > 0
        && ValueText.isExactDouble(written)) {
      digits = new BigDecimal(ValueText.format(wide));
    } else {
      digits = new BigDecimal(ValueText.format(isBinary && areUnlike ? (Object) wide : number));
    }
    return ValueText.format(digits.stripTrailingZeros());
  }

  private static String quoted(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
