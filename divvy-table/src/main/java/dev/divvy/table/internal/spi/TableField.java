package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link TableSchema}, or a part of one. A struct has its members below it, a list
 * its {@code element}, and a map its {@code key} and its {@code value}.
 *
 * @param type {@link Type#JSON} stands for a VARIANT
 * @param storage null for the usual one of its type
 * @param storedName its name in new files
 * @param aliases the names that it is found by where ids do not decide
 * @param id or -1
 */
public record TableField(
    String name,
    Type type,
    @Nullable Storage storage,
    List<TableField> children,
    boolean isRequired,
    String storedName,
    List<String> aliases,
    int id)
    implements Serializable {
  /** An integer without bits has no value. */
  private static final Storage NOTHING = new Storage(Storage.Physical.INTEGER, 4, 0, false, 0);

  /** An optional field that is stored under its name, as are all below it. */
  public static TableField of(String name, Type type) {
    return of(
        name,
        type,
        null,
        Field.of(name, type).children().stream()
            .map(child -> of(child.name(), child.type()).required(!child.isNullable()))
            .toList());
  }

  private static TableField of(
      String name, Type type, @Nullable Storage storage, List<TableField> children) {
    return new TableField(name, type, storage, children, false, name, List.of(name), -1);
  }

  public static TableField leaf(String name, Type type, Storage storage) {
    return of(name, type, storage, List.of());
  }

  /** A field that has no type yet, and is null in every row. */
  public static TableField ofVoid(String name) {
    return leaf(name, Type.INT, NOTHING);
  }

  public static TableField struct(String name, List<TableField> members) {
    return of(
        name, new Type.Struct(members.stream().map(TableField::column).toList()), null, members);
  }

  public static TableField list(String name, TableField element) {
    return of(name, new Type.ListOf(element.type), null, List.of(element));
  }

  public static TableField map(String name, TableField key, TableField value) {
    return of(name, new Type.MapOf(key.type, value.type), null, List.of(key.required(true), value));
  }

  public TableField required(boolean wanted) {
    return new TableField(name, type, storage, children, wanted, storedName, aliases, id);
  }

  public TableField storedAs(String newName, List<String> oldNames, int fieldId) {
    return new TableField(name, type, storage, children, isRequired, newName, oldNames, fieldId);
  }

  /** The same struct, list or map, with other fields below it. */
  public TableField withChildren(List<TableField> others) {
    TableField nested =
        type instanceof Type.ListOf
            ? list(name, others.get(0))
            : type instanceof Type.MapOf
                ? map(name, others.get(0), others.get(1))
                : struct(name, others);
    return nested.required(isRequired).storedAs(storedName, aliases, id);
  }

  public boolean isVoid() {
    return NOTHING.equals(storage);
  }

  public Column column() {
    return new Column(name, type);
  }

  /** Whether it is a list or a map. */
  public boolean repeats() {
    return type instanceof Type.ListOf || type instanceof Type.MapOf;
  }
}
