package dev.divvy.table.internal.format.parquet.footer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of a categorical field, which its readers take from the dictionary pages. They are
 * part of its type: those that no row uses count too, and so does their order if it is ordered.
 *
 * @param values one character a byte; null where the list is too long to carry around
 * @param isComplete whether no row has another value
 * @param limit how many a row group may list
 */
public record Categories(
    boolean isOrdered, @Nullable List<String> values, boolean isComplete, int limit)
    implements Serializable {
  /** Every row group repeats the list, so joining different lists may grow one only this far. */
  private static final int MAX_UNORDERED_BYTES = 64 << 10;

  public Categories(boolean isOrdered, @Nullable List<String> values, boolean isComplete) {
    this(isOrdered, values, isComplete, Integer.MAX_VALUE);
  }

  /** Arrow restores only the dictionaries of text and bytes, so others have no order to keep. */
  static Categories unread(LogicalField field, boolean isOrdered) {
    return new Categories(
        isOrdered && field.isStoredAs(org.apache.parquet.format.Type.BYTE_ARRAY), List.of(), false);
  }

  /** These, and then any that only the other has. */
  public Categories merge(Categories other) {
    boolean complete = isComplete && other.isComplete;
    if (values == null || other.values == null) {
      return new Categories(isOrdered || other.lacksOrder(), null, false);
    } else if (values.equals(other.values)) {
      return new Categories(isOrdered, values, complete);
    }
    List<String> all = Stream.concat(values.stream(), other.values.stream()).distinct().toList();
    return isOrdered
            || all.size() == Math.max(values.size(), other.values.size())
            || all.stream().mapToLong(value -> 4L + value.length()).sum() <= MAX_UNORDERED_BYTES
        ? new Categories(isOrdered, all, complete)
        : new Categories(false, null, false);
  }

  /** Whether they have an order that is not known. */
  public boolean lacksOrder() {
    return isOrdered && values == null;
  }

  public Categories incomplete() {
    return new Categories(isOrdered, values, false);
  }

  /** For new files beside old ones with indices of so many bits. An order takes no new value. */
  Categories beside(int bits) {
    int most =
        isOrdered && values != null && !values.isEmpty()
            ? values.size()
            : (1 << (Math.min(bits, 32) - 1)) - 1;
    return new Categories(isOrdered, values, false, most);
  }

  public boolean isLimited() {
    return limit < Integer.MAX_VALUE;
  }

  /** An upper bound on the number of categories in any row group. */
  int maxCount() {
    return isComplete && values != null ? values.size() : limit;
  }

  /** The bits of a signed integer that can number them all. */
  int indexBits() {
    return maxCount() <= Byte.MAX_VALUE ? 8 : maxCount() <= Short.MAX_VALUE ? 16 : 32;
  }

  Optional<Meaning> order(List<String> path) {
    if (!isOrdered || values == null || values.isEmpty()) {
      return Optional.empty();
    }
    String listed = new String(String.join(" < ", values).getBytes(ISO_8859_1), UTF_8);
    return Optional.of(new Meaning(path, "ordered as " + Meaning.brief(listed), true, null));
  }
}
