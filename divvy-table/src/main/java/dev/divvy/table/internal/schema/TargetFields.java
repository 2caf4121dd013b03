package dev.divvy.table.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Annotation;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the user wants of files that state their fields: the declared types, and no conflict in a
 * column that is declared or left out. Each file is retyped by itself, before they are joined.
 */
public final class TargetFields {
  private final TargetSchema target;
  private final boolean byName;
  private final boolean keepsUnits;

  /** The folded names of the columns that are left out, and so are read as nulls. */
  private final Set<String> ignored = new HashSet<>();

  /** By their folded paths, the leaves that are declared, and the fields that files may lack. */
  private final Map<List<String>, Column> leaves = new HashMap<>();

  private final Set<List<String>> optional = new HashSet<>();

  /** The first leaf of each declared type that a format can store in several ways. */
  private final Map<List<String>, Field> models = new HashMap<>();

  private TargetFields(TargetSchema target, boolean byName, boolean keepsUnits) {
    this.target = target;
    this.byName = byName;
    this.keepsUnits = keepsUnits;
  }

  /** Takes the fields of the files, of which each set need be given only once. */
  public static TargetFields of(FileFormat.ReadRequest request, List<List<Field>> schemas) {
    TargetFields fields =
        new TargetFields(
            TargetSchema.of(
                request,
                schemas.stream().map(own -> own.stream().map(Field::column).toList()).toList(),
                true),
            request.options().unionByName(),
            false);
    ColumnChoice choice = request.options().choice();
    if (schemas.size() > 1 && !choice.equals(ColumnChoice.ALL)) {
      List<String> keys = request.addedByScan();
      List<String> all =
          schemas.stream().flatMap(own -> Field.names(own).stream()).distinct().toList();
      Map<Boolean, Set<String>> names =
          all.stream()
              .collect(
                  Collectors.partitioningBy(
                      name -> choice.leavesOut(name, all) && ColumnNames.indexOf(keys, name) < 0,
                      Collectors.mapping(ColumnNames::fold, Collectors.toSet())));
      fields.ignored.addAll(requireNonNull(names.get(true)));
      fields.ignored.removeAll(requireNonNull(names.get(false)));
    }
    for (List<Field> own : schemas) {
      try {
        fields.retyped(own, "");
      } catch (BadFileException e) {
        // It is thrown again where the file is known.
      }
    }
    return fields;
  }

  /**
   * Casts rows that have been read as their table declares them. A column that has the declared
   * type keeps its unit and its storage.
   */
  public static ColumnBatch cast(ColumnBatch rows, TargetSchema target, String file) {
    TargetFields fields = new TargetFields(target, false, true);
    List<Field> wanted = fields.completed(fields.retyped(rows.fields(), file));
    return fields.map(wanted, rows.fields()).apply(rows, file, 0);
  }

  public TargetSchema target() {
    return target;
  }

  /** Starts a union with the fields of a file. */
  public SchemaUnion unionOf(String file, List<Field> own) {
    return new SchemaUnion(file, retyped(own, file), byName, this::mayDiffer);
  }

  /**
   * As {@link SchemaUnion#setsOf}. A file that cannot have the declared types is a set by itself,
   * and is refused when it is read.
   */
  public List<List<InputFile>> setsOf(List<InputFile> files, List<List<Field>> schemas) {
    Map<List<Field>, Optional<List<Field>>> known = new HashMap<>();
    List<InputFile> fitting = new ArrayList<>();
    List<List<Field>> retyped = new ArrayList<>();
    List<List<InputFile>> unfit = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      Optional<List<Field>> fields = known.computeIfAbsent(schemas.get(i), this::retypedIfItFits);
      if (fields.isPresent()) {
        fitting.add(files.get(i));
        retyped.add(fields.get());
      } else {
        unfit.add(List.of(files.get(i)));
      }
    }
    return Stream.concat(
            SchemaUnion.setsOf(fitting, retyped, byName, this::mayDiffer).stream(), unfit.stream())
        .toList();
  }

  private Optional<List<Field>> retypedIfItFits(List<Field> own) {
    try {
      return Optional.of(retyped(own, ""));
    } catch (BadFileException e) {
      return Optional.empty();
    }
  }

  private boolean mayDiffer(List<String> path) {
    return optional.contains(fold(path)) || ignored.contains(ColumnNames.fold(path.get(0)));
  }

  /** A file's fields with the declared types. Those that it lacks are not added. */
  public List<Field> retyped(List<Field> own, String file) {
    List<Field> kept =
        own.stream()
            .map(field -> isIgnored(field) ? Field.of(field.name(), Type.STRING) : field)
            .toList();
    return new Edit(file, false).all(kept);
  }

  private boolean isIgnored(Field column) {
    return !ignored.isEmpty() && ignored.contains(ColumnNames.fold(column.name()));
  }

  /** Retyped fields, with those that they lack at the end. */
  public List<Field> completed(List<Field> retyped) {
    return new Edit("the input", true).all(retyped);
  }

  /** Whether a file's fields are as they are declared, whatever other files have. */
  public boolean areMetBy(List<Field> own) {
    if (target.entries().isEmpty()) {
      return true;
    }
    TargetFields alone = new TargetFields(target, byName, keepsUnits);
    List<Field> retyped = alone.retyped(own, "");
    return alone.map(alone.completed(retyped), own).keepsTypes();
  }

  /** Maps a file onto the {@link #completed} union that it is part of. */
  public FileMapping map(List<Field> wanted, List<Field> own) {
    Set<List<String>> unread =
        own.stream()
            .filter(this::isIgnored)
            .map(field -> List.of(field.name()))
            .collect(Collectors.toSet());
    return FileMapping.toUnion(
        wanted, EmptyFields.untyped(own, unread), path -> leaves.get(fold(path)));
  }

  private static List<String> fold(List<String> path) {
    return path.stream().map(ColumnNames::fold).toList();
  }

  /** Applies the entries to one list of fields. */
  private final class Edit {
    private final String file;
    private final boolean addsAbsent;

    Edit(String file, boolean addsAbsent) {
      this.file = file;
      this.addsAbsent = addsAbsent;
    }

    /** An entry is applied with the paths that lead into it, so that no leaf is retyped twice. */
    List<Field> all(List<Field> columns) {
      List<Field> all = columns;
      for (TargetSchema.Entry entry : target.entries()) {
        if (!ignored.contains(ColumnNames.fold(entry.path().get(0)))) {
          all = among(all, List.of(), entry.path(), target.columnOf(entry));
        }
      }
      return all;
    }

    private List<Field> among(
        List<Field> fields, List<String> above, List<String> rest, Column declared) {
      List<Field> all = new ArrayList<>(fields);
      int index = ColumnNames.indexOf(Field.names(all), rest.get(0));
      List<String> path = EmptyFields.below(above, index < 0 ? rest.get(0) : all.get(index).name());
      List<String> inner = rest.subList(1, rest.size());
      optional.add(fold(path));
      if (index >= 0) {
        all.set(index, at(all.get(index), path, inner, declared));
      } else if (addsAbsent) {
        all.add(created(rest.get(0), inner, declared));
      }
      return all;
    }

    private static Field created(String name, List<String> inner, Column declared) {
      return inner.isEmpty()
          ? Field.of(declared.unformatted()).named(name)
          : Field.of(name, new Type.Struct(List.of()))
              .withChildren(
                  List.of(created(inner.get(0), inner.subList(1, inner.size()), declared)));
    }

    private Field at(Field own, List<String> path, List<String> inner, Column declared) {
      if (inner.isEmpty() && own.isLeaf() && !own.isVoid() && !Field.of(declared).isLeaf()) {
        // It can become nested only if it holds no value, which its mapping checks.
        return at(own.with(own.annotation().withMark(Annotation.VOID)), path, inner, declared);
      } else if (own.isVoid()) {
        return !addsAbsent ? own : inPlaceOf(own, created("", inner, declared)).nullable(true);
      } else if (inner.isEmpty()) {
        return typed(own, path, declared);
      } else if (own.isLeaf() || own.isConvertedGroup()) {
        throw refusal(own, path, "has no field '" + inner.get(0) + "'");
      } else if (!own.repeats()) {
        return own.withChildren(among(own.children(), path, inner, declared));
      }
      List<Field> inside = new ArrayList<>(own.children());
      Field last = inside.remove(inside.size() - 1);
      inside.add(at(last, EmptyFields.below(path, last.name()), inner, declared));
      return own.withChildren(inside);
    }

    private Field typed(Field own, List<String> path, Column declared) {
      Field usual = Field.of(declared.unformatted());
      optional.add(fold(path));
      if (own.conversion() != null && own.type().equals(declared.type())) {
        return own;
      } else if (own.isLeaf() && usual.isLeaf()) {
        return leaf(own, usual, path, declared);
      } else if (own.isLeaf()
          || own.isConvertedGroup()
          || own.storedType().getClass() != declared.type().getClass()) {
        throw refusal(own, path, "cannot become " + declared.type());
      } else if (declared.type() instanceof Type.Struct struct) {
        return struct(own, path, struct.fields());
      }
      List<Type> types =
          declared.type() instanceof Type.MapOf map
              ? List.of(map.key(), map.value())
              : List.of(((Type.ListOf) declared.type()).element());
      List<Field> inside = new ArrayList<>();
      for (Field child : own.children()) {
        inside.add(
            at(
                child,
                EmptyFields.below(path, child.name()),
                List.of(),
                new Column(child.name(), types.get(inside.size()))));
      }
      return own.withChildren(inside);
    }

    private Field struct(Field own, List<String> path, List<Column> members) {
      List<String> names = ColumnNames.of(members);
      List<String> others = ColumnNames.without(Field.names(own.children()), names);
      if (!others.isEmpty()) {
        throw refusal(own, path, "would lose " + ColumnNames.list(others));
      }
      List<Field> all = own.children();
      for (Column member : members) {
        all = among(all, path, List.of(member.name()), member);
      }
      return own.withChildren(
          Arrays.stream(ColumnNames.align(names, Field.names(all)))
              .filter(index -> index >= 0)
              .mapToObj(all::get)
              .toList());
    }

    private Field leaf(Field own, Field usual, List<String> path, Column declared) {
      leaves.put(fold(path), declared);
      boolean hasType = own.type().equals(usual.type());
      if (hasType && (keepsUnits || StoredType.isSame(own, usual)) && !hasModels(usual)) {
        return own;
      } else if (hasType && hasModels(usual)) {
        models.putIfAbsent(fold(path), own);
      }
      Field field = inPlaceOf(own, models.getOrDefault(fold(path), usual));
      // Blank text is no time, but a null.
      boolean gainsNulls = declared.isFormatted() && own.type() == Type.STRING;
      return gainsNulls && own.annotation().canBeNull() && !path.get(path.size() - 1).equals("key")
          ? field.nullable(true)
          : field;
    }

    /** Whether the ways to store a type differ in nothing that the user could mean to change. */
    private static boolean hasModels(Field usual) {
      return usual.type() instanceof Type.Decimal || usual.isStoredAs(Storage.Physical.BYTES);
    }

    private static Field inPlaceOf(Field own, Field other) {
      return other
          .named(own.name())
          .nullable(own.isNullable())
          .with(own.annotation().withTypeOf(other.annotation()));
    }

    private BadFileException refusal(Field own, List<String> path, String fault) {
      return new BadFileException(
          BadFileException.Kind.SCHEMA_MISMATCH,
          file,
          Message.of(
              file,
              ": '",
              String.join(".", path),
              "' is ",
              own.type(),
              ", and ",
              fault,
              "; give it another type with ",
              Option.SCHEMA));
    }
  }
}
