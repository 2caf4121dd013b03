package dev.divvy.table.internal.schema;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The fields that hold the rows of several files. Files are added one at a time.
 *
 * <p>Fields are matched by name. They may always come in another order, be nullable in only some
 * files, or have no type in some. A union by name also allows missing fields and narrower types.
 */
public final class SchemaUnion {
  private final String firstFile;
  private final boolean byName;

  /** The paths of the fields that are joined by name in any case. */
  private final Predicate<List<String>> mayDiffer;

  private List<Field> fields;

  /** The file that is being added. */
  private String file;

  /** Starts with the fields of one file. */
  SchemaUnion(
      String firstFile, List<Field> fields, boolean byName, Predicate<List<String>> mayDiffer) {
    this.mayDiffer = mayDiffer;
    this.firstFile = firstFile;
    this.file = firstFile;
    this.fields = fields;
    this.byName = byName;
  }

  /**
   * Sorts files into the sets whose fields have a union. Each file goes into the first set that
   * takes it.
   *
   * @param schemas the fields of each file
   */
  static List<List<InputFile>> setsOf(
      List<InputFile> files,
      List<List<Field>> schemas,
      boolean byName,
      Predicate<List<String>> mayDiffer) {
    Map<SchemaUnion, List<InputFile>> sets = new LinkedHashMap<>();
    Map<List<Field>, SchemaUnion> known = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      SchemaUnion union =
          known.computeIfAbsent(
              schemas.get(i),
              own ->
                  addToOne(sets.keySet(), own)
                      .orElseGet(() -> new SchemaUnion("", own, byName, mayDiffer)));
      sets.computeIfAbsent(union, first -> new ArrayList<>()).add(files.get(i));
    }
    return List.copyOf(sets.values());
  }

  private static Optional<SchemaUnion> addToOne(Set<SchemaUnion> unions, List<Field> own) {
    for (SchemaUnion union : unions) {
      try {
        union.add("", own);
        return Optional.of(union);
      } catch (BadFileException e) {
        // It may still go with another.
      }
    }
    return Optional.empty();
  }

  /**
   * The columns of rows that each file decodes by its own conversions. A number may be a duration
   * in only some files, and the column then holds values of any type.
   */
  public static List<Column> commonColumns(List<Column> a, List<Column> b) {
    return IntStream.range(0, a.size())
        .mapToObj(
            i -> a.get(i).equals(b.get(i)) ? a.get(i) : new Column(a.get(i).name(), Type.JSON))
        .toList();
  }

  public List<Field> fields() {
    return fields;
  }

  /**
   * Adds the fields of a file.
   *
   * @throws BadFileException if they do not fit, which leaves the union as it was
   */
  public void add(String name, List<Field> own) {
    file = name;
    fields = mergeChildren(fields, own, false, List.of());
  }

  /**
   * For each wanted field, the position of a file's own, or -1.
   *
   * @param areInner whether they are the insides of a list or a map, which go by position
   */
  static int[] match(List<Field> wanted, List<Field> own, boolean areInner) {
    return areInner
        ? IntStream.range(0, wanted.size()).toArray()
        : ColumnNames.align(Field.names(wanted), Field.names(own));
  }

  private List<Field> mergeChildren(
      List<Field> known, List<Field> added, boolean areInner, List<String> path) {
    int[] matches = match(known, added, areInner);
    List<Field> merged = new ArrayList<>();
    boolean[] taken = new boolean[added.size()];
    for (int i = 0; i < matches.length; i++) {
      Field field = known.get(i);
      if (matches[i] < 0) {
        merged.add(lackedBySome(field, path, "is missing"));
      } else {
        merged.add(merge(field, added.get(matches[i]), EmptyFields.below(path, field.name())));
        taken[matches[i]] = true;
      }
    }
    for (int i = 0; i < taken.length; i++) {
      if (!taken[i]) {
        merged.add(lackedBySome(added.get(i), path, "is new"));
      }
    }
    return merged;
  }

  private boolean isByName(List<String> path) {
    return byName || mayDiffer.test(path);
  }

  private Field lackedBySome(Field field, List<String> path, String how) {
    if (!isByName(EmptyFields.below(path, field.name()))) {
      throw differs(EmptyFields.below(path, field.name()), how, true);
    }
    return field.nullable(field.annotation().canBeNull());
  }

  private Field merge(Field known, Field added, List<String> path) {
    boolean isNullable = known.isNullable() || added.isNullable();
    boolean canBeNull = known.annotation().canBeNull() && added.annotation().canBeNull();
    if (known.isConvertedGroup() && added.isConvertedGroup()) {
      // Each file's rows are decoded by its own shredding.
      return known.nullable(isNullable);
    } else if (canBeNull && known.isVoid() && !added.isVoid()) {
      return added.named(known.name()).nullable(true);
    } else if (canBeNull && added.isVoid() && (isByName(path) || !known.isVoid())) {
      return known.nullable(true);
    }
    Field typed = StoredType.isSame(known, added) ? known : widened(known, added, path);
    requireSameIdentity(known, added, path);
    return typed
        .withChildren(mergeChildren(known.children(), added.children(), known.repeats(), path))
        .nullable(isNullable);
  }

  private Field widened(Field known, Field added, List<String> path) {
    Field wider = Widening.common(known, added);
    if (wider == null || !isByName(path)) {
      String is = StoredType.inWords(added);
      String was = StoredType.inWords(known);
      throw differs(
          path,
          "is " + is + (is.equals(was) ? " in both, but is declared otherwise" : ", not " + was),
          wider != null);
    }
    return wider
        .named(known.name())
        .withConversion(known.conversion())
        .with(known.annotation().withTypeOf(wider.annotation()));
  }

  private void requireSameIdentity(Field known, Field added, List<String> path) {
    Annotation first = known.annotation();
    Annotation second = added.annotation();
    if (!isByName(path) && !known.name().equals(added.name())) {
      throw differs(path, "is called '" + added.name() + "'", true);
    } else if (!isByName(path) && !first.innerName().equals(second.innerName())) {
      throw differs(path, "is called '" + second.innerName() + "'", true);
    } else if (first.id() != null && second.id() != null && !first.id().equals(second.id())) {
      throw differs(path, "has another field id", false);
    } else if (!isByName(path) && !Objects.equals(first.id(), second.id())) {
      throw differs(path, "has a field id in only one of them", true);
    }
  }

  private BadInputException differs(List<String> path, String how, boolean unionWouldDo) {
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH,
        file,
        Message.of(
            file,
            " has another schema than ",
            firstFile,
            ": '",
            String.join(".", path),
            "' ",
            how,
            unionWouldDo
                ? Message.of(
                    "; give ",
                    Option.UNION_BY_NAME,
                    " to join them, with nulls for what is missing and the wider of two types")
                : Message.of(
                    "; no type holds both unchanged, so declare one with ",
                    Option.SCHEMA,
                    ", write them apart, or use ",
                    Option.IN_PLACE,
                    ", which keeps them apart")));
  }
}
