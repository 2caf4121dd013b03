package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.value.TimeParser;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's partition columns stand and what they are, so that they can be put back into its
 * rows. One that it does not list is text, and comes last.
 *
 * @param isSpelledAsValues whether timestamps are in ISO 8601 and bytes in Base64, unlike {@link
 *     KeyText}
 */
public record PartitionSpec(List<Key> keys, boolean isSpelledAsValues) implements Serializable {
  public static final PartitionSpec NONE = new PartitionSpec(List.of(), false);

  /**
   * One partition column.
   *
   * @param position among all columns, from 0
   * @param stored how the files' format declared the column, if that says more than the type
   * @param derivedFrom the expression that computed it from a column that is still in the files
   */
  public record Key(
      String name,
      int position,
      Type type,
      @Nullable StoredColumn stored,
      @Nullable String derivedFrom)
      implements Serializable {}

  public Optional<Key> find(String name) {
    return keys.stream().filter(key -> key.name().equals(name)).findFirst();
  }

  public Optional<String> derivationOf(String name) {
    return find(name).map(Key::derivedFrom);
  }

  public Type typeOf(String name) {
    return find(name).map(Key::type).orElse(Type.STRING);
  }

  /** The value that a partition's text stands for, or null if it is not of this type. */
  public @Nullable Object parse(String text, Type type) {
    return isSpelledAsValues && type == Type.BINARY
        ? ValueText.parse(text, type)
        : KeyText.parse(text, type);
  }

  /** The same for a key whose folders may spell times in a format of their own. */
  public @Nullable Object parse(String text, Column key) {
    TextFormat format = key.format();
    return format != null && !format.pattern().isEmpty() && ValueText.isTime(key.type())
        ? new TimeParser(key.type(), format).parse(text)
        : parse(text, key.type());
  }

  /** A partition of this table, as {@code KeyText} spells it. */
  public PartitionValues respelled(PartitionValues partition) {
    List<@Nullable Object> values = new ArrayList<>();
    for (String text : partition.values()) {
      Type type = typeOf(partition.columns().get(values.size()));
      values.add(
          text == null || !isSpelledAsValues
              ? text
              : Objects.requireNonNullElse(parse(text, type), text));
    }
    return PartitionValues.of(partition.columns(), values);
  }
}
