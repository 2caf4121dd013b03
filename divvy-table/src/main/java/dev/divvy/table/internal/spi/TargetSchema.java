package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.TextFormat;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The user's schema, once its names have been looked up among an input's columns.
 *
 * <p>A name is that of a column if the input has one, and otherwise a path through structs, and
 * through the lists and maps that hold them. A name in backticks is never a path.
 *
 * @param entries whole columns first, since a path may lead into one
 */
public record TargetSchema(List<Entry> entries) implements Serializable {
  /**
   * One declared column or field.
   *
   * @param column has the last name of the path
   * @param isFound whether some file has it
   */
  public record Entry(List<String> path, Column column, boolean isFound) implements Serializable {
    public String name() {
      return String.join(".", path);
    }
  }

  /** The same column, under a name that is not taken for a path. */
  public static Column literal(Column column) {
    return column.name().contains(".") ? column.named("`" + column.name() + "`") : column;
  }

  /**
   * Looks up the declared names. Those of the folders' keys and of the source column count only if
   * the files have them too.
   *
   * @param schemas the columns of the files, each set once
   * @param nests whether the format has nested fields
   */
  public static TargetSchema of(
      FileFormat.ReadRequest request, List<List<Column>> schemas, boolean nests) {
    return request.options().schema() == null
        ? new TargetSchema(List.of())
        : of(request.options(), request.addedByScan(), schemas, nests);
  }

  /** The same, given the names of the columns that come from outside the files. */
  public static TargetSchema of(
      ReadSpec options, List<String> outside, List<List<Column>> schemas, boolean nests) {
    List<Entry> entries = new ArrayList<>();
    for (Column declared : Objects.requireNonNullElse(options.schema(), List.<Column>of())) {
      String name = nameOf(declared);
      boolean isOutside = ColumnNames.indexOf(outside, name) >= 0;
      Entry entry =
          lookUp(
              name,
              zoned(declared, options.statedZone()),
              schemas,
              nests && !isOutside && name.equals(declared.name()));
      if (entry.isFound() || !isOutside) {
        entries.add(entry);
      }
    }
    entries.sort(Comparator.comparingInt(entry -> entry.path().size()));
    return new TargetSchema(entries);
  }

  /** The name of a declared column, without backticks. */
  public static String nameOf(Column declared) {
    String name = declared.name();
    return name.length() > 2 && name.startsWith("`") && name.endsWith("`")
        ? name.substring(1, name.length() - 1)
        : name;
  }

  private static Entry lookUp(
      String name, Column declared, List<List<Column>> schemas, boolean mayBePath) {
    Entry best = null;
    for (List<Column> columns : schemas) {
      Entry entry = lookUpIn(columns, name, declared, mayBePath);
      if (best == null
          || (entry.isFound() && (!best.isFound() || entry.path().size() < best.path().size()))) {
        best = entry;
      }
    }
    return best != null ? best : lookUpIn(List.of(), name, declared, mayBePath);
  }

  private static Entry lookUpIn(
      List<Column> columns, String name, Column declared, boolean mayBePath) {
    List<String> names = ColumnNames.of(columns);
    int index = ColumnNames.indexOf(names, name);
    int first = name.indexOf('.', 1);
    if (index >= 0 || !mayBePath || first < 0 || name.endsWith(".")) {
      String own = index < 0 ? name : names.get(index);
      return new Entry(List.of(own), declared.named(own), index >= 0);
    }
    int dot = name.lastIndexOf('.');
    while ((index = ColumnNames.indexOf(names, name.substring(0, dot))) < 0 && dot > first) {
      dot = name.lastIndexOf('.', dot - 1);
    }
    Entry inner =
        lookUpIn(
            index < 0 ? List.of() : membersOf(columns.get(index).type()),
            name.substring(dot + 1),
            declared,
            true);
    List<String> path = new ArrayList<>(inner.path());
    path.add(0, index < 0 ? name.substring(0, dot) : names.get(index));
    return new Entry(path, inner.column(), inner.isFound());
  }

  /** The members of a struct, or of the structs in a list or a map. Other types have none. */
  private static List<Column> membersOf(Type type) {
    return type instanceof Type.Struct struct
        ? struct.fields()
        : type instanceof Type.ListOf list
            ? membersOf(list.element())
            : type instanceof Type.MapOf map ? membersOf(map.value()) : List.of();
  }

  /** Timestamps that name no zone are in the one that the user has stated. */
  private static Column zoned(Column column, @Nullable ZoneId zone) {
    TextFormat given = column.format();
    if (zone == null) {
      return column;
    } else if (column.type() == Type.TIMESTAMP && (given == null || given.zone() == null)) {
      given = new TextFormat(given == null ? "" : given.pattern(), zone, column.hasNanos());
    }
    return new Column(
        column.name(), column.withMembers(member -> zoned(member, zone)).type(), given);
  }

  /** The columns with their declared types, and with those that they lack at the end. */
  public List<Column> applyTo(List<Column> found) {
    List<Column> all = found;
    for (Entry entry : entries) {
      all = set(all, entry.path(), entry.column());
    }
    return all;
  }

  private static List<Column> set(List<Column> columns, List<String> path, Column declared) {
    List<Column> all = new ArrayList<>(columns);
    int index = ColumnNames.indexOf(ColumnNames.of(all), path.get(0));
    if (index < 0) {
      index = all.size();
      all.add(new Column(path.get(0), Type.JSON));
    }
    Column old = all.get(index);
    all.set(
        index,
        path.size() == 1
            ? declared.named(old.name())
            : new Column(old.name(), setIn(old.type(), path.subList(1, path.size()), declared)));
    return all;
  }

  private static Type setIn(Type type, List<String> path, Column declared) {
    return type instanceof Type.ListOf list
        ? new Type.ListOf(setIn(list.element(), path, declared))
        : type instanceof Type.MapOf map
            ? new Type.MapOf(map.key(), setIn(map.value(), path, declared))
            : new Type.Struct(set(membersOf(type), path, declared));
  }

  /** What an entry declares, with what the longer paths declare inside it. */
  public Column columnOf(Entry entry) {
    List<Column> column = List.of(entry.column());
    int depth = entry.path().size();
    for (Entry inner : entries) {
      List<String> path = inner.path();
      if (path.size() > depth && path.subList(0, depth).equals(entry.path())) {
        column = set(column, path.subList(depth - 1, path.size()), inner.column());
      }
    }
    return column.get(0);
  }

  /** The names of the columns and fields that no file has. */
  public List<String> absent() {
    return entries.stream().filter(entry -> !entry.isFound()).map(Entry::name).toList();
  }

  /** Whether it declares a column, or a field inside it. */
  public boolean touches(String column) {
    return entries.stream()
        .anyMatch(entry -> ColumnNames.fold(entry.path().get(0)).equals(ColumnNames.fold(column)));
  }

  /** The dotted names of some columns and of all fields inside them. */
  public static List<String> pathsOf(List<Column> columns) {
    List<String> paths = new ArrayList<>();
    for (Column column : columns) {
      paths.add(column.name());
      pathsOf(membersOf(column.type())).forEach(inner -> paths.add(column.name() + "." + inner));
    }
    return paths;
  }
}
