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
  private final List<Column> columns;

  /** How typed files have declared the columns, by name. */
  private final Map<String, Field> declared = new HashMap<>();

  TableColumns(Relation rows) {
    this.columns = rows.columns().all();
    for (TableScan scan : rows.properties().keepsRows() ? rows.scans() : List.<TableScan>of()) {
      if (scan.reader() instanceof FormatReader.Model files) {
        files.fields().forEach(field -> declared.put(field.name(), field));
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

  private static TableField of(Field field, String path) {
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
        && decimal.precision() > Misfits.MAX_PRECISION) {
      return "is " + decimal;
    }
    return !field.isLeaf() && field.children().isEmpty() ? "is a struct with no fields" : null;
  }

  /**
   * What a table has to gain to hold the rows.
   *
   * @param stored the fields of its files
   * @param widens whether its types give way to the wider ones of the rows
   */
  List<TableDefinition.Change> changesTo(List<Field> stored, List<String> keys, boolean widens) {
    List<TableDefinition.Change> changes = new ArrayList<>();
    for (Column column : columns) {
      int index = ColumnNames.indexOf(Field.names(stored), column.name());
      if (index >= 0) {
        compare(stored.get(index), fieldOf(column), List.of(), widens, changes);
      } else if (ColumnNames.indexOf(keys, column.name()) < 0) {
        changes.add(new TableDefinition.Change(List.of(), of(column)));
      }
    }
    return changes;
  }

  private static void compare(
      Field own,
      Field given,
      List<String> parent,
      boolean widens,
      List<TableDefinition.Change> changes) {
    if (widens && isWider(given.type(), own.type())) {
      changes.add(new TableDefinition.Change(parent, TableField.of(own.name(), given.type())));
    } else if (!own.isLeaf()
        && own.type().getClass() == given.type().getClass()
        && !own.isConvertedGroup()) {
      List<String> path = Stream.concat(parent.stream(), Stream.of(own.name())).toList();
      for (Field member : given.children()) {
        int index = ColumnNames.indexOf(Field.names(own.children()), member.name());
        if (index >= 0) {
          compare(own.children().get(index), member, path, widens, changes);
        } else {
          changes.add(
              new TableDefinition.Change(
                  path, of(member, String.join(".", path) + "." + member.name())));
        }
      }
    }
  }

  private static boolean isWider(Type given, Type own) {
    return (given == Type.LONG && own == Type.INT)
        || (given == Type.DOUBLE && own == Type.FLOAT)
        || (given instanceof Type.Decimal wide
            && own instanceof Type.Decimal narrow
            && wide.scale() == narrow.scale()
            && wide.precision() > narrow.precision()
            && wide.precision() <= Misfits.MAX_PRECISION);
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
