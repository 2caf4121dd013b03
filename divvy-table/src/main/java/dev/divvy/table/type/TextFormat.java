package dev.divvy.table.type;

import java.io.Serializable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How a column's values are written in text, where that is not the usual way. ISO 8601 is accepted
 * beside any pattern.
 *
 * @param pattern one of Java's patterns for times, such as {@code MM/dd/yyyy}; or {@code epoch_s},
 *     {@code epoch_ms}, {@code epoch_us} or {@code epoch_ns}; or empty for ISO 8601 alone
 * @param zone that of the timestamps which name none
 * @param hasNanos whether times are stored in nanoseconds, and not in microseconds
 */
public record TextFormat(String pattern, @Nullable ZoneId zone, boolean hasNanos)
    implements Serializable {
  /** Numbers such as {@code 10,50} and {@code 1.234,5}. */
  public static final TextFormat DECIMAL_COMMA = new TextFormat(",", null, false);

  /** Times in ISO 8601, with up to nine digits after the second. */
  public static final TextFormat NANOSECONDS = new TextFormat("", null, true);

  /** Whether some of its text would be misread, or not read at all, without it. */
  public boolean isNeededToRead() {
    return !pattern.isEmpty() || zone != null;
  }
}
