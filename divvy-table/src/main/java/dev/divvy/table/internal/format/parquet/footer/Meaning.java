package dev.divvy.table.internal.format.parquet.footer;

import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.vector.Conversion;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a reader must know about a field, and that Parquet's schema does not say. Files
 * can be joined only if their fields have the same meanings.
 *
 * @param path as {@link LogicalField#path}
 * @param text completes "the column is", such as {@code in the time zone Asia/Tokyo}
 * @param isVisible whether readers see other values without it, where Divvy decodes the same ones
 * @param conversion what decoding has to do about it, if anything
 */
public record Meaning(
    List<String> path, String text, boolean isVisible, @Nullable Conversion conversion)
    implements Serializable {
  static final String IN_ZONE = "in the time zone ";

  /** Whether it says how a VARIANT is stored, which each file of a table may do in its own way. */
  public boolean isShredding() {
    return conversion instanceof VariantValues;
  }

  static Meaning visible(LogicalField field, String text) {
    return new Meaning(field.path(), text, true, null);
  }

  /** A way of storing values that one file cannot mix with another. */
  static Meaning stored(LogicalField field, String text) {
    return new Meaning(field.path(), text, false, null);
  }

  static Meaning converted(LogicalField field, Conversion conversion) {
    return new Meaning(field.path(), conversion.toString(), false, conversion);
  }

  static Meaning listSize(List<String> path, int size) {
    return new Meaning(path, "a list of exactly " + size, false, null);
  }

  /** Whether it is the same as another, but for the letter case of the path. */
  boolean isLike(Meaning other) {
    return text.equals(other.text) && path.toString().equalsIgnoreCase(other.path.toString());
  }

  static Optional<Meaning> timeZone(LogicalField field, @Nullable String zone) {
    return zone == null || isUtc(zone)
        ? Optional.empty()
        : Optional.of(visible(field, IN_ZONE + zone));
  }

  /** What a user's own metadata says, if it names a unit. */
  static Optional<Meaning> unit(LogicalField field, String key, String value) {
    return key.matches("(?i)units?")
        ? Optional.of(visible(field, "in the unit " + brief(value)))
        : Optional.empty();
  }

  static boolean isUtc(String zone) {
    return zone.matches("(?i)|Z|(Etc/)?(UTC|GMT)|[+-]00:?00");
  }

  /** A text that is short enough for a message, and still differs wherever the whole does. */
  static String brief(String text) {
    return text.length() <= 60
        ? text
        : text.substring(0, 50) + "... #" + Long.toHexString(Keys.hash(text));
  }
}
