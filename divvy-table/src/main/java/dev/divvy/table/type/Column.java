package dev.divvy.table.type;

import java.io.Serializable;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A name and a type. Any value may be null.
 *
 * @param format how its values are written in text, or null for the usual way
 */
public record Column(String name, Type type, @Nullable TextFormat format) implements Serializable {
  public Column(String name, Type type) {
    this(name, type, null);
  }

  /** The same column under another name. */
  public Column named(String other) {
    return new Column(other, type, format);
  }

  /** The same column, in which the members of the outermost structs have been changed. */
  public Column withMembers(UnaryOperator<Column> change) {
    return new Column(name, withMembers(type, change), format);
  }

  private static Type withMembers(Type type, UnaryOperator<Column> change) {
    if (type instanceof Type.Struct struct) {
      return new Type.Struct(struct.fields().stream().map(change).toList());
    } else if (type instanceof Type.MapOf map) {
      return new Type.MapOf(withMembers(map.key(), change), withMembers(map.value(), change));
    }
    return type instanceof Type.ListOf list
        ? new Type.ListOf(withMembers(list.element(), change))
        : type;
  }

  /** Whether its times are stored in nanoseconds. */
  public boolean hasNanos() {
    return format != null && format.hasNanos();
  }

  /** The same column, with its times in nanoseconds. */
  public Column inNanos() {
    return new Column(
        name,
        type,
        format == null
            ? TextFormat.NANOSECONDS
            : new TextFormat(format.pattern(), format.zone(), true));
  }

  /** Whether its text, or that of a field inside it, can be read only by its format. */
  public boolean isFormatted() {
    return format != null ? format.isNeededToRead() : hasFormattedMember(type);
  }

  private static boolean hasFormattedMember(Type type) {
    if (type instanceof Type.Struct struct) {
      return struct.fields().stream().anyMatch(Column::isFormatted);
    }
    return type instanceof Type.MapOf map
        ? hasFormattedMember(map.value())
        : type instanceof Type.ListOf list && hasFormattedMember(list.element());
  }

  /** The column of the same values, once their text has been read. */
  public Column unformatted() {
    return new Column(
        name, withMembers(type, Column::unformatted), hasNanos() ? TextFormat.NANOSECONDS : null);
  }

  @Override
  public String toString() {
    String pattern =
        format == null || format.equals(TextFormat.DECIMAL_COMMA) ? "" : format.pattern();
    return name + " " + type + (!pattern.isEmpty() ? "(" + pattern + ")" : hasNanos() ? "(9)" : "");
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Column that
            && name.equals(that.name)
            && type.equals(that.type)
            && Objects.equals(format, that.format));
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
