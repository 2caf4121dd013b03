package dev.divvy.table.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** How many keys and rows there are, and the keys that have the most. */
public record KeyStats(long keys, long rows, List<KeyStats.Key> heaviest) implements Serializable {
  /** One key, such as {@code country=DE}, and how many rows have it. */
  public record Key(String text, long rows) implements Serializable {}

  static final int SHOWN_KEYS = 5;
  static final KeyStats NO_KEYS = new KeyStats(0, 0, List.of());

  /** Takes that of other keys, and puts the heaviest first. */
  KeyStats plus(KeyStats more) {
    return new KeyStats(
        keys + more.keys,
        rows + more.rows,
        Stream.concat(heaviest.stream(), more.heaviest.stream())
            .sorted(
                Comparator.<KeyStats.Key>comparingLong(key -> -key.rows())
                    .thenComparing(key -> key.text().getBytes(UTF_8), Arrays::compareUnsigned))
            .limit(SHOWN_KEYS)
            .toList());
  }
}
