package dev.divvy.table.internal.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Names;
import dev.divvy.table.internal.value.ValueText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of new files, such as <code>{customer}-{n}.csv</code>. */
public record NamePattern(String text) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");
  private static final int MAX_NAME = 255;

  /** What Windows allows in no name, apart from control characters. */
  private static final String FORBIDDEN = "\"*/:<>?\\|";

  /**
   * A value also has its percent signs escaped, so that no two values are spelled alike, and
   * whatever a reader could take for a glob or for a partition key.
   */
  private static final String UNSAFE_IN_VALUE = FORBIDDEN + "%[]{}=";

  /** Windows takes these names for devices, whatever suffix follows. */
  private static final Pattern DEVICE =
      Pattern.compile("(?i)(CON|CONIN\\$|CONOUT\\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *\\.");

  public static final NamePattern DEFAULT = new NamePattern("part-" + Placement.NUMBER);

  public NamePattern {
    String literal = PLACEHOLDER.matcher(text).replaceAll("x");
    if (literal.isEmpty() || literal.startsWith(".") || literal.startsWith("_")) {
      throw refusal(text, "readers skip names that are empty or start with . or _");
    } else if (literal.contains("{") || literal.contains("}")) {
      throw refusal(text, "its braces do not each hold a name");
    } else if (literal.chars().anyMatch(c -> c == '/' || c == '\\' || c < ' ')) {
      throw refusal(text, "a file's name has no slash and no control character");
    }
  }

  private static BadInputException refusal(String text, String cause) {
    return new BadInputException(
        Message.of(
            "'",
            text,
            "' cannot name files, since ",
            cause,
            "; give ",
            Option.NAME,
            " a pattern such as '{customer}-{n}.csv'"));
  }

  /** The names in its braces, apart from the files' number. */
  public List<String> keys() {
    return PLACEHOLDER
        .matcher(text)
        .results()
        .filter(found -> !found.group().equals(Placement.NUMBER))
        .map(found -> found.group(1))
        .distinct()
        .toList();
  }

  /** Whether it has room for several files of one key. */
  public boolean isNumbered() {
    return text.contains(Placement.NUMBER);
  }

  /**
   * The name for one key, as a {@link Placement} has it. No value can bring a slash into it, or
   * hide the file. It is valid on Windows if the pattern has a suffix, so that no dot or space can
   * end it.
   *
   * @param values those of {@link #keys}, in that order
   */
  public String fill(List<@Nullable String> values) {
    List<String> keys = keys();
    StringBuilder filled = new StringBuilder();
    int end = 0;
    for (Matcher found = PLACEHOLDER.matcher(text); found.find(); end = found.end()) {
      filled.append(PartitionValues.escape(text.substring(end, found.start()), FORBIDDEN, false));
      filled.append(
          found.group().equals(Placement.NUMBER)
              ? Placement.NUMBER
              : spell(values.get(keys.indexOf(found.group(1)))));
    }
    filled.append(PartitionValues.escape(text.substring(end), FORBIDDEN, false));
    String plain = filled.toString();
    String name =
        plain.startsWith(".") || plain.startsWith("_") || DEVICE.matcher(plain).lookingAt()
            ? PartitionValues.escape(plain, "", true)
            : plain;
    if (name.replace(Placement.NUMBER, Names.number(0)).getBytes(UTF_8).length > MAX_NAME) {
      throw new BadInputException(
          "the file '"
              + ValueText.shortened(name)
              + "' would have a name of more than "
              + MAX_NAME
              + " bytes; choose a column with shorter values");
    }
    return name;
  }

  private static String spell(@Nullable String value) {
    if ("".equals(value) || PartitionValues.NULL.equals(value)) {
      throw new BadInputException(
          Message.of(
              "a key in the files' names holds '",
              value,
              "', which no file can be named for; give ",
              Option.EMPTY_AS_NULL,
              " to treat an empty string as null, or choose another key"));
    }
    return value == null
        ? PartitionValues.NULL
        : PartitionValues.escape(value, UNSAFE_IN_VALUE, false);
  }
}
