package dev.divvy.table.internal.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Names;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the folders above a file say of its rows.
 *
 * @param values as text; null for a null
 */
public record PartitionValues(List<String> columns, List<@Nullable String> values)
    implements Serializable {
  /** Of a file that lies in no partition folder. */
  public static final PartitionValues NONE = new PartitionValues(List.of(), List.of());

  /** What a name has in place of a null. */
  static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final String ESCAPED = "\"#%'*/:=?\\[]{}<>|^";

  /** In bytes, of any folder. */
  public static final int MAX_NAME = 255;

  /** The key of a row that has these values. */
  public static PartitionValues of(List<String> columns, List<@Nullable Object> values) {
    List<@Nullable String> texts = new ArrayList<>(values.size());
    for (Object value : values) {
      texts.add(value == null ? null : KeyText.format(value, columns.get(texts.size())));
    }
    return new PartitionValues(columns, texts);
  }

  /** Reads the folders that are named {@code column=value}, and passes over any others. */
  public static PartitionValues parse(List<String> folders) {
    List<String> columns = new ArrayList<>();
    List<@Nullable String> values = new ArrayList<>();
    for (String folder : folders) {
      int equals = folder.indexOf('=');
      if (equals > 0) {
        String value = folder.substring(equals + 1);
        columns.add(unescape(folder.substring(0, equals)));
        values.add(value.equals(NULL) ? null : unescape(value));
      }
    }
    return columns.isEmpty() ? NONE : new PartitionValues(columns, values);
  }

  /** The same key, with null for each empty string. */
  public PartitionValues withEmptyAsNull() {
    List<@Nullable String> replaced = new ArrayList<>(values);
    replaced.replaceAll(value -> value == null || value.isEmpty() ? null : value);
    return new PartitionValues(columns, replaced);
  }

  /** The first so many keys. */
  public PartitionValues first(int count) {
    return count == columns.size()
        ? this
        : new PartitionValues(columns.subList(0, count), values.subList(0, count));
  }

  /** The folders, joined by slashes. It refuses a key that other readers would get wrong. */
  public String path() {
    StringJoiner path = new StringJoiner("/");
    for (int i = 0; i < columns.size(); i++) {
      String column = columns.get(i);
      String value = values.get(i);
      if ("".equals(value)) {
        throw new BadInputException(
            Message.of(
                "column '",
                column,
                "' holds an empty string, which no folder can be named for; give ",
                Option.EMPTY_AS_NULL,
                " to treat it as null"));
      } else if (NULL.equals(value)) {
        throw new BadInputException(
            "column '"
                + column
                + "' holds "
                + NULL
                + ", which readers would take for null; change the value, or choose another key");
      } else if (value != null && value.codePoints().anyMatch(PartitionValues::hasNoBytes)) {
        throw new BadInputException(
            Message.of(
                "column '",
                column,
                "' holds half of a surrogate pair, which no folder can be named for; fix the value, or set such records aside with ",
                Option.REJECTS.with("FILE")));
      }
      // DuckDB reads a bare NULL, in any letter case, as null.
      String name =
          escape(column, ESCAPED, false)
              + "="
              + (value == null ? NULL : escape(value, ESCAPED, value.equalsIgnoreCase("NULL")));
      if (name.getBytes(UTF_8).length > MAX_NAME) {
        throw new BadInputException(
            "the folder '"
                + ValueText.shortened(name)
                + "' would have a name of more than "
                + MAX_NAME
                + " bytes; choose a column with shorter values");
      }
      path.add(name);
    }
    return path.toString();
  }

  /** Of the lone surrogates, a name can hold only those that stand for a byte in {@link Names}. */
  private static boolean hasNoBytes(int codePoint) {
    return Character.getType(codePoint) == Character.SURROGATE
        && (codePoint < 0xDC80 || codePoint > 0xDCFF);
  }

  /** Refuses a column whose folders every reader would pass over. */
  public static void checkColumn(String column) {
    if (column.isEmpty() || Names.isHidden(column + "=")) {
      throw new BadInputException(
          Message.of(
              "'",
              column,
              "' cannot be a key: readers skip folders that start with . or have no name; rename the column, as with ",
              Option.COLUMNS));
    }
  }

  /** Spells control characters and the given ones as {@code %XX}. All must be ASCII. */
  static String escape(String text, String unsafe, boolean firstToo) {
    StringBuilder name = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == 0x7F || unsafe.indexOf(c) >= 0 || (firstToo && i == 0)) {
        name.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        name.append(c);
      }
    }
    return name.toString();
  }

  /** A percent sign that starts no escape is itself, and a plus is never a space. */
  private static String unescape(String name) {
    return name.indexOf('%') < 0
        ? name
        : Pattern.compile("(%\\p{XDigit}{2})+")
            .matcher(name)
            .replaceAll(
                escapes -> {
                  byte[] bytes = HexFormat.of().withPrefix("%").parseHex(escapes.group());
                  String text = Transcoding.decode(bytes, 0, bytes.length, UTF_8);
                  return Matcher.quoteReplacement(
                      text != null ? text : new String(bytes, ISO_8859_1));
                });
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof PartitionValues that
            && values.equals(that.values)
            && columns.equals(that.columns));
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /**
   * Whether a key's text stands for a value of some type that new folders would spell otherwise, as
   * 03 does for a number.
   */
  public boolean misspells(String column, Type type) {
    int index = columns.indexOf(column);
    String text = index < 0 || type == Type.JSON ? null : values.get(index);
    Object value = text == null ? null : KeyText.parse(text, type);
    return value != null && !KeyText.format(value, column).equals(text);
  }
}
