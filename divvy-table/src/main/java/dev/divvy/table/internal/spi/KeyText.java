package dev.divvy.table.internal.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Values as the names of folders spell them, which is as Spark does. */
final class KeyText {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private KeyText() {}

  /** A moment is spelled in UTC, with no zone, and bytes as the text that they are. */
  static String format(Object value, String column) {
    if (ValueText.isInfinity(value)) {
      return ValueText.format(value);
    } else if (value instanceof Instant moment) {
      return TIMESTAMP.format(moment.atOffset(ZoneOffset.UTC));
    } else if (value instanceof LocalDateTime time) {
      return TIMESTAMP.format(time);
    } else if (value instanceof byte[] bytes) {
      String text = Transcoding.decode(bytes, 0, bytes.length, UTF_8);
      if (text == null) {
        throw new BadInputException(
            Message.of(
                "column '",
                column,
                "' holds bytes that are not UTF-8, which no folder can be named for; choose another key, or give ",
                Option.FLATTEN));
      }
      return text;
    }
    return ValueText.format(value);
  }

  /** Returns null if the text is not of this type. */
  static @Nullable Object parse(String text, Type type) {
    if (type == Type.BINARY) {
      return text.getBytes(UTF_8);
    } else if (type == Type.TIMESTAMP
        && ValueText.parse(text, Type.TIMESTAMP_NTZ) instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC);
    }
    return ValueText.parse(text, type);
  }
}
