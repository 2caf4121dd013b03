package dev.divvy.table.internal.schema;

import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells a field's type from any other, without its name, its nullability or its children. Leaves of
 * the same stored type can be copied from one file to another.
 *
 * @param kind a leaf's type, or the name of a nested type's kind
 */
record StoredType(String kind, @Nullable Storage storage, String mark) implements Serializable {
  static StoredType of(Field field) {
    Type type = field.storedType();
    return new StoredType(
        field.isLeaf() ? type.toString() : type.getClass().getSimpleName(),
        field.storage(),
        field.annotation().mark());
  }

  static boolean isSame(Field a, Field b) {
    return of(a).equals(of(b));
  }

  /** A field's type, for messages. */
  static String inWords(Field field) {
    return field.annotation().words().isEmpty()
        ? field.storedType().toString()
        : field.annotation().words();
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredType that
        && kind.equals(that.kind)
        && Objects.equals(storage, that.storage)
        && mark.equals(that.mark);
  }

  @Override
  public int hashCode() {
    return kind.hashCode();
  }
}
