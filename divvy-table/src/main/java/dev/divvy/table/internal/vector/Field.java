package dev.divvy.table.internal.vector;

import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a part of one, with how its values are stored. A leaf has one {@link Vector}. A
 * struct has its members below it, a list its element, and a map its key and its value.
 *
 * @param storedType the type before any conversion
 * @param storage null unless it is a leaf; a nested value that is spelled as text is one too
 */
public record Field(
    String name,
    Type storedType,
    boolean isNullable,
    @Nullable Storage storage,
    List<Field> children,
    @Nullable Conversion conversion,
    Annotation annotation)
    implements Serializable {
  public Field(
      String name,
      Type storedType,
      boolean isNullable,
      @Nullable Storage storage,
      List<Field> children,
      @Nullable Conversion conversion) {
    this(name, storedType, isNullable, storage, children, conversion, Annotation.NONE);
  }

  /** The usual field for a type. Only a map's keys cannot be null. */
  public static Field of(String name, Type type) {
    List<Field> children;
    if (type instanceof Type.Struct struct) {
      children = struct.fields().stream().map(Field::of).toList();
    } else if (type instanceof Type.ListOf list) {
      children = List.of(of("element", list.element()));
    } else if (type instanceof Type.MapOf map) {
      Field key = of("key", map.key());
      children =
          List.of(
              new Field("key", map.key(), false, key.storage, key.children, null),
              of("value", map.value()));
    } else {
      return leaf(name, type, Storage.of(type));
    }
    return new Field(name, type, true, null, children, null);
  }

  public static Field of(Column column) {
    return column.hasNanos()
        ? leaf(column.name(), column.type(), Storage.NANOSECONDS)
        : of(column.name(), column.type());
  }

  /**
   * A field that can hold every Java value of a type. No unit can hold every time, so those are
   * text.
   */
  public static Field lossless(Column column) {
    return of(column).withTimesAsText();
  }

  private Field withTimesAsText() {
    boolean isTime = storage != null && (storage.unitNanos() > 0 || storedType == Type.DATE);
    return new Field(
        name,
        storedType,
        isNullable,
        isTime ? Storage.TEXT : storage,
        children.stream().map(Field::withTimesAsText).toList(),
        null);
  }

  public static Field leaf(String name, Type type, Storage storage) {
    return new Field(name, type, true, storage, List.of(), null);
  }

  public static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  /** The type that users see. */
  public Type type() {
    return conversion == null ? storedType : conversion.type(storedType);
  }

  public Column column() {
    return new Column(name, type());
  }

  public Field named(String other) {
    return other.equals(name)
        ? this
        : new Field(other, storedType, isNullable, storage, children, conversion, annotation);
  }

  public Field nullable(boolean wanted) {
    return new Field(name, storedType, wanted, storage, children, conversion, annotation);
  }

  public Field withConversion(@Nullable Conversion other) {
    return new Field(name, storedType, isNullable, storage, children, other, annotation);
  }

  public Field with(Annotation other) {
    return new Field(name, storedType, isNullable, storage, children, conversion, other);
  }

  /** As a batch has it. */
  public Field withoutAnnotations() {
    return with(Annotation.NONE)
        .withChildren(children.stream().map(Field::withoutAnnotations).toList());
  }

  /** The same struct, list or map, with other fields below it. A leaf stays as it is. */
  public Field withChildren(List<Field> others) {
    if (isLeaf()) {
      return this;
    }
    Type type =
        storedType instanceof Type.ListOf
            ? new Type.ListOf(others.get(0).type())
            : storedType instanceof Type.MapOf
                ? new Type.MapOf(others.get(0).type(), others.get(1).type())
                : new Type.Struct(others.stream().map(Field::column).toList());
    return new Field(name, type, isNullable, null, others, conversion, annotation);
  }

  /** Whether it has no type, since it is null in every row. */
  public boolean isVoid() {
    return annotation.mark().equals(Annotation.VOID);
  }

  /** Whether its children are the insides of one value, as those of a VARIANT are. */
  public boolean isConvertedGroup() {
    return conversion != null && !isLeaf();
  }

  /** The same values as one leaf of text or of JSON. */
  public Field spelled(Storage spelling) {
    return leaf(name, type(), spelling);
  }

  public boolean isLeaf() {
    return storage != null;
  }

  /** Whether it is a list or a map, whose children come any number of times. */
  public boolean repeats() {
    return !isLeaf() && !(storedType instanceof Type.Struct);
  }

  public boolean isStoredAs(Storage.Physical physical) {
    return storage != null && storage.physical() == physical;
  }

  /** Whether this field, or any below it, passes a test. */
  public boolean anyMatch(Predicate<Field> test) {
    return test.test(this) || children.stream().anyMatch(child -> child.anyMatch(test));
  }

  public int leafCount() {
    int count = isLeaf() ? 1 : 0;
    for (int i = 0; i < children.size(); i++) {
      count += children.get(i).leafCount();
    }
    return count;
  }

  /** The leaves of a column, depth first. */
  public List<Leaf> leaves() {
    List<Leaf> leaves = new ArrayList<>();
    addLeaves(0, 0, leaves);
    return leaves;
  }

  private void addLeaves(int def, int rep, List<Leaf> leaves) {
    int own = isNullable ? def + 1 : def;
    if (storage != null) {
      leaves.add(new Leaf(own, rep, storage.width()));
    }
    int step = repeats() ? 1 : 0;
    children.forEach(child -> child.addLeaves(own + step, rep + step, leaves));
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Field that
            && name.equals(that.name)
            && storedType.equals(that.storedType)
            && isNullable == that.isNullable
            && Objects.equals(storage, that.storage)
            && children.equals(that.children)
            && Objects.equals(conversion, that.conversion)
            && Objects.equals(annotation, that.annotation));
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
