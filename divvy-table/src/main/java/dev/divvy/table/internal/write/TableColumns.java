package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.TimeTooFineException;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of some rows as a table would declare them, and what a table lacks of them. */
final class TableColumns {
  /** No engine has a longer decimal. */
  static final int MAX_PRECISION = 38;

  private final List<Column> columns;

  /** How typed files have declared the columns that the user has not, by name. */
  private final Map<String, Field> declared = new HashMap<>();

  TableColumns(Relation rows) {
    this.columns = rows.columns().all();
    for (TableScan scan : rows.properties().keepsRows() ? rows.scans() : List.<TableScan>of()) {
      if (scan.reader() instanceof FormatReader.Model files) {
        files.fields().stream()
            .filter(field -> !scan.types().isDeclared(field.name()))
            .forEach(field -> declared.put(field.name(), field));
      }
    }
  }

  /** An optional field. It refuses a type that no table has. */
  TableField of(Column column) {
    return of(fieldOf(column), column.name());
  }

  private Field fieldOf(Column column) {
    Field field = declared.get(column.name());
    Column plain = new Column(column.name(), column.unformatted().type());
    return field != null && field.type().equals(plain.type()) ? field : Field.of(plain);
  }

  /** The same for a field at some path. */
  static TableField of(Field field, String path) {
    Type type = field.type();
    String problem = problemOf(field);
    if (problem != null) {
      throw new BadInputException(
          Message.of(
              "'" + path + "' " + problem + ", which a table cannot hold as it is; ",
              "give it another type with ",
              Option.SCHEMA,
              ", or drop it"));
    }
    List<TableField> children =
        field.children().stream().map(child -> of(child, path + "." + child.name())).toList();
    Storage storage = field.storage();
    if (storage == null) {
      return TableField.of(field.name(), type).withChildren(children);
    }
    return type == Type.INT && !storage.isUnsigned() && storage.bits() < Integer.SIZE
        ? TableField.leaf(field.name(), type, storage)
        : TableField.of(field.name(), type);
  }

  private static @Nullable String problemOf(Field field) {
    if (field.isVoid()) {
      return "has only nulls and no type";
    } else if (field.type() == Type.JSON) {
      return "has values of any type";
    } else if (!field.type().equals(field.storedType())) {
      return "is " + field.conversion();
    } else if (field.type() == Type.BINARY && !field.annotation().mark().isEmpty()) {
      return "is " + field.annotation().words();
    } else if (field.type() instanceof Type.Decimal decimal
        && decimal.precision() > MAX_PRECISION) {
      return "is " + decimal;
    }
    return !field.isLeaf() && field.children().isEmpty() ? "is a struct with no fields" : null;
  }

  /** The columns and fields that a table with these stored ones and these keys lacks. */
  List<TableDefinition.Change> additionsTo(List<Field> stored, List<String> keys) {
    List<TableDefinition.Change> changes = new ArrayList<>();
    forEachField(
        stored,
        (parent, own, given) -> {
          if (own == null && !(parent.isEmpty() && ColumnNames.indexOf(keys, given.name()) >= 0)) {
            changes.add(
                new TableDefinition.Change(
                    parent, of(given, String.join(".", below(parent, given)))));
          }
        });
    return changes;
  }

  /** The stored fields for which the rows have a wider type. */
  List<TableDefinition.Change> wideningsOf(List<Field> stored) {
    List<TableDefinition.Change> changes = new ArrayList<>();
    forEachField(
        stored,
        (parent, own, given) -> {
          if (own != null && isWider(given.type(), own.type())) {
            changes.add(
                new TableDefinition.Change(parent, TableField.of(own.name(), given.type())));
          }
        });
    return changes;
  }

  /** Is shown a field of the rows, with the table's of that name if it has one. */
  private interface Visitor {
    void visit(List<String> parent, @Nullable Field own, Field given);
  }

  private void forEachField(List<Field> stored, Visitor visitor) {
    forEachField(stored, columns.stream().map(this::fieldOf).toList(), List.of(), visitor);
  }

  private static void forEachField(
      List<Field> stored, List<Field> fields, List<String> parent, Visitor visitor) {
    List<String> names = Field.names(stored);
    for (Field given : fields) {
      int index = ColumnNames.indexOf(names, given.name());
      Field own = index < 0 ? null : stored.get(index);
      visitor.visit(parent, own, given);
      if (own != null
          && !own.isConvertedGroup()
          && own.type().getClass() == given.type().getClass()) {
        forEachField(own.children(), given.children(), below(parent, own), visitor);
      }
    }
  }

  private static List<String> below(List<String> parent, Field field) {
    return Stream.concat(parent.stream(), Stream.of(field.name())).toList();
  }

  private static boolean isWider(Type given, Type own) {
    return (given == Type.LONG && own == Type.INT)
        || (given == Type.DOUBLE && own == Type.FLOAT)
        || (given instanceof Type.Decimal wide
            && own instanceof Type.Decimal narrow
            && wide.scale() == narrow.scale()
            && wide.precision() > narrow.precision()
            && wide.precision() <= MAX_PRECISION);
  }

  /** What to say of a time that is finer than a table's. */
  static Message tooFine(TimeTooFineException fault) {
    return Message.of(
        "'"
            + fault.column()
            + "' has a time with nanoseconds, and the table holds microseconds; round it first, or keep it in a column of text, as with ",
        Option.SCHEMA.with("'" + fault.column() + " string'"));
  }

  /** Refuses rows that leave a field of a table to its default value. */
  void requireGiven(List<String> path, String table) {
    List<Column> level = columns;
    for (String name : path) {
      int index = ColumnNames.indexOf(ColumnNames.of(level), name);
      if (index < 0) {
        throw new BadInputException(
            table
                + " has a default value for '"
                + String.join(".", path)
                + "', which Divvy does not compute; give the rows that column");
      }
      level = Field.of(level.get(index)).children().stream().map(Field::column).toList();
    }
  }
}
