package dev.divvy.table.internal.schema;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the columns that a table declares among the fields of its files. */
public record TableMapping(TableSchema table) implements Serializable {
  private static final List<TableField> VARIANT =
      List.of(
          TableField.of("metadata", Type.BINARY).required(true),
          TableField.of("value", Type.BINARY).required(true));

  /**
   * A file's fields with the table's names. Its leaves stay, and its lists and maps lose their
   * annotations.
   */
  public List<Field> renamed(List<Field> own, InputFile file) {
    if (table.matchesById()
        && own.stream()
            .noneMatch(
                field -> field.annotation().id() != null || find(field, table.fields()) != null)) {
      throw mismatch(file, "has no field ids, and the table no names to find its columns by");
    }
    return renamed(own, table.fields(), file);
  }

  private List<Field> renamed(List<Field> members, List<TableField> fields, InputFile file) {
    List<Field> renamed = new ArrayList<>();
    Set<String> found = new HashSet<>();
    for (Field own : members) {
      TableField field = find(own, fields);
      if (field != null && !found.add(field.name())) {
        throw mismatch(file, "has '" + field.name() + "' twice");
      }
      renamed.add(
          field == null || field.isVoid()
              ? own.named("(dropped) " + own.name())
              : renamed(own, field, file));
    }
    return renamed;
  }

  private @Nullable TableField find(Field own, List<TableField> fields) {
    Integer id = own.annotation().id();
    TableField found = null;
    for (TableField field : fields) {
      if (table.matchesById() && id != null && field.id() >= 0) {
        found = field.id() == id ? field : found;
      } else if (field.aliases().contains(own.name())) {
        return field;
      } else if (table.followsSpark() && field.storedName().equalsIgnoreCase(own.name())) {
        found = field;
      }
    }
    return found;
  }

  private Field renamed(Field own, TableField field, InputFile file) {
    Field named = own.named(field.name());
    boolean isStruct = !own.isLeaf() && !own.repeats();
    if (own.isVoid()) {
      return named;
    } else if (field.repeats()
        && own.repeats()
        && own.children().size() == field.children().size()) {
      List<Field> inside = new ArrayList<>();
      field
          .children()
          .forEach(child -> inside.add(renamed(own.children().get(inside.size()), child, file)));
      return named.withChildren(inside).with(Annotation.NONE);
    } else if (field.type() instanceof Type.Struct && isStruct) {
      return named.withChildren(renamed(own.children(), field.children(), file));
    } else if (field.type() == Type.JSON && isStruct) {
      if (!Field.names(own.children()).stream()
          .sorted()
          .toList()
          .equals(List.of("metadata", "value"))) {
        throw mismatch(
            file,
            "has '"
                + field.name()
                + "' as a shredded VARIANT, which Divvy does not support in a table");
      }
      return named;
    } else if (own.isLeaf() && isLeaf(field) && Widening.leadsTo(own, leafFor(field))) {
      return named;
    }
    throw mismatch(
        file,
        "has '"
            + field.name()
            + "' as "
            + StoredType.inWords(own)
            + ", and the table as "
            + field.type());
  }

  private static BadFileException mismatch(InputFile file, String how) {
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH,
        file.name(),
        file.name() + " " + how + "; rewrite it with the engine that writes the table");
  }

  /**
   * The table's fields for the rows of some {@link #renamed} files. A field is required only if it
   * is so in all of them.
   */
  public List<Field> declare(List<List<Field>> files) {
    return declare(table.fields(), files);
  }

  private static List<Field> declare(List<TableField> fields, List<List<Field>> parents) {
    Map<String, List<Field>> found =
        parents.stream().flatMap(List::stream).collect(Collectors.groupingBy(Field::name));
    List<Field> declared = new ArrayList<>();
    for (TableField field : fields) {
      List<Field> own = found.getOrDefault(field.name(), List.of());
      boolean isRequired =
          field.isRequired()
              && own.size() == parents.size()
              && own.stream().noneMatch(Field::isNullable);
      Field typed = isLeaf(field) ? leafFor(field) : groupFor(field, own);
      declared.add(
          typed
              .nullable(!isRequired)
              .with(typed.annotation().withId(field.id() < 0 ? null : field.id())));
    }
    return declared;
  }

  private static boolean isLeaf(TableField field) {
    return !field.repeats() && !(field.type() instanceof Type.Struct) && field.type() != Type.JSON;
  }

  private static Field groupFor(TableField field, List<Field> own) {
    List<List<Field>> insides =
        own.stream().filter(each -> !each.isLeaf()).map(Field::children).toList();
    return field.type() == Type.JSON
        ? Field.of(field.name(), new Type.Struct(List.of()))
            .withChildren(declare(VARIANT, insides))
            .with(Annotation.NONE.withMark(Annotation.VARIANT))
        : Field.of(field.column()).withChildren(declare(field.children(), insides));
  }

  private static Field leafFor(TableField field) {
    if (field.isVoid()) {
      return Field.of(field.column()).with(Annotation.NONE.withMark(Annotation.VOID));
    }
    return field.storage() == null
        ? Field.of(field.column())
        : Field.leaf(field.name(), field.type(), field.storage());
  }

  /** The fields of the table's partition columns. */
  public List<Field> keyFields() {
    return table.keys().stream().map(TableMapping::leafFor).toList();
  }

  /** What {@link #declare} gave, with the names that new files store. */
  public List<Field> stored(List<Field> declared) {
    return stored(declared, table.fields());
  }

  private List<Field> stored(List<Field> declared, List<TableField> fields) {
    return IntStream.range(0, declared.size())
        .mapToObj(i -> stored(declared.get(i), fields.get(i)))
        .toList();
  }

  private Field stored(Field declared, TableField field) {
    Field named = declared.named(field.storedName());
    if (field.type() == Type.JSON) {
      return table.followsSpark() ? named.with(named.annotation().withMark("")) : named;
    }
    return named.withChildren(stored(declared.children(), field.children()));
  }

  /**
   * The sources of the leaves of some fields, with the values that a table's metadata gives to one
   * file's columns.
   *
   * @param own the file's {@link #renamed} fields
   */
  public static List<LeafSource> filled(
      List<Field> fields,
      List<Field> own,
      List<LeafSource> sources,
      Map<String, ImplicitValue> fills) {
    List<LeafSource> all = new ArrayList<>(sources);
    int leaf = 0;
    for (Field field : fields) {
      ImplicitValue fill = fills.get(field.name());
      if (fill instanceof ImplicitValue.Inherited numbers) {
        LeafSource.Sequence sequence = new LeafSource.Sequence(numbers.first(), numbers.step());
        all.set(
            leaf,
            all.get(leaf).leaf() < 0 ? sequence : new LeafSource.Filled(all.get(leaf), sequence));
      } else if (fill instanceof ImplicitValue.Default given && all.get(leaf).leaf() < 0) {
        all.set(leaf, constant(field, given.value()));
      } else if (fill instanceof ImplicitValue.OfPartition given && !hasId(own, field.name())) {
        all.set(leaf, constant(field, given.value()));
      }
      leaf += field.leafCount();
    }
    return all;
  }

  private static LeafSource constant(Field field, @Nullable Object value) {
    return new LeafSource.Constant(Shredder.constant(field, value, 1).get(0).values);
  }

  private static boolean hasId(List<Field> own, String name) {
    return own.stream()
        .anyMatch(field -> field.name().equals(name) && field.annotation().id() != null);
  }
}
