package dev.divvy.table.internal.vector;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a file declares about a {@link Field} beyond its type and storage. It counts when schemas
 * are joined, and the fields of a batch have none.
 *
 * @param id the field id, if it has one
 * @param innerName what the file calls an element, a key or a value; empty if it has no such name
 * @param mark tells the type from others with the same storage, such as an enum from a string;
 *     empty for a plain type
 * @param words the format's name for the type, for messages; empty for Divvy's own name
 * @param canBeNull false if the format has no way to make this field nullable
 * @param source the format's own declaration, which only that format looks at
 */
public record Annotation(
    @Nullable Integer id,
    String innerName,
    String mark,
    String words,
    boolean canBeNull,
    @Nullable Serializable source)
    implements Serializable {
  /** The mark of a field that has no type, since it is null in every row. */
  public static final String VOID = "void";

  /** The mark of a struct whose members encode one value of any type. */
  public static final String VARIANT = "variant";

  public static final Annotation NONE = new Annotation(null, "", "", "", true, null);

  public Annotation withId(@Nullable Integer other) {
    return new Annotation(other, innerName, mark, words, canBeNull, source);
  }

  public Annotation withInnerName(String other) {
    return new Annotation(id, other, mark, words, canBeNull, source);
  }

  public Annotation withMark(String other) {
    return new Annotation(id, innerName, other, words, canBeNull, source);
  }

  /** The same field's annotation after it has taken the type of another. */
  public Annotation withTypeOf(Annotation other) {
    return new Annotation(id, innerName, other.mark, other.words, canBeNull, other.source);
  }
}
