package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The other types that a compaction gives to the columns of a table with a log. The old files are
 * read as the table declares them and then cast, and the new ones follow the new definition.
 */
final class NewTypes {
  private final String name;
  private final TableDefinition.Retypable table;
  private final List<TableDefinition.Change> changes = new ArrayList<>();

  /** Those of the user's columns that differ from the table's. */
  private final List<Column> casts = new ArrayList<>();

  /** Refuses a column that the table lacks, or that has to keep its type. */
  NewTypes(String name, TableDefinition.Retypable table, ReadSpec asked, List<Column> declared) {
    this.name = name;
    this.table = table;
    List<List<Column>> columns = List.of(table.columns().stream().map(TableField::column).toList());
    for (Column column : declared) {
      TargetSchema.Entry entry =
          TargetSchema.of(asked.withSchema(List.of(column)), List.of(), columns, true)
              .entries()
              .get(0);
      int before = changes.size();
      follow(List.of(), table.columns(), entry.path(), Field.of(entry.column().unformatted()));
      if (changes.size() > before) {
        requireFree(entry.path().get(0));
        casts.add(column);
      }
    }
    if (!casts.isEmpty() && asked.where() != null) {
      throw new BadInputException(
          Message.of(
              "a type changes in all of " + name + " at once; leave ", Option.WHERE, " out"));
    }
  }

  private void requireFree(String column) {
    Optional<String> obstacle = table.obstacleToRetyping(column);
    if (obstacle.isPresent()) {
      throw new BadInputException(
          Message.of(
              "Divvy cannot change the type of '"
                  + column
                  + "' in "
                  + name
                  + ", since "
                  + obstacle.get(),
              "; change it with another engine, or write a copy with ",
              Option.OUTPUT));
    }
  }

  /** Goes down a declared path, which does not name the parts of lists and maps. */
  private void follow(
      List<String> parent, List<TableField> fields, List<String> rest, Field wanted) {
    int index = ColumnNames.indexOf(fields.stream().map(TableField::name).toList(), rest.get(0));
    if (index < 0) {
      throw new BadInputException(
          Message.of(
              name + " has no column '" + String.join(".", below(parent, rest.get(0))) + "', and ",
              Option.IN_PLACE,
              " adds none to a table; load rows that have it with ",
              Option.APPEND,
              " and ",
              Option.UNION_BY_NAME));
    }
    TableField own = fields.get(index);
    if (rest.size() == 1) {
      compare(parent, own, wanted);
      return;
    }
    List<String> path = below(parent, own.name());
    while (own.repeats()) {
      own = own.children().get(own.children().size() - 1);
      path = below(path, own.name());
    }
    follow(path, own.children(), rest.subList(1, rest.size()), wanted);
  }

  /** Only the innermost fields change, so that all others keep their ids and their notes. */
  private void compare(List<String> parent, TableField own, Field wanted) {
    List<String> path = below(parent, own.name());
    if (own.type() instanceof Type.Struct && wanted.type() instanceof Type.Struct) {
      wanted
          .children()
          .forEach(member -> follow(path, own.children(), List.of(member.name()), member));
    } else if (own.repeats() && own.type().getClass() == wanted.type().getClass()) {
      for (int i = 0; i < own.children().size(); i++) {
        compare(path, own.children().get(i), wanted.children().get(i));
      }
    } else if (own.storage() != null || !own.type().equals(wanted.type())) {
      changes.add(
          new TableDefinition.Change(
              parent, TableColumns.of(wanted.named(own.name()), String.join(".", path))));
    }
  }

  private static List<String> below(List<String> parent, String field) {
    return Stream.concat(parent.stream(), Stream.of(field)).toList();
  }

  /** What is still to be declared when the old files are read. */
  List<Column> casts() {
    return casts;
  }

  /** What the new files have to be like. It is empty if the table has all the types already. */
  Optional<Target> target(Runner runner) {
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    TableDefinition next = table.retyped(changes);
    DatasetLayout layout = DatasetLayout.of(next, Conventions.NONE, List.of());
    return Optional.of(
        new Target(
            name, next, layout, SampleReader.open(layout.samples(), FormatOptions.NONE, runner)));
  }

  /**
   * The table as it will be.
   *
   * @param files knows the fields of its files
   */
  record Target(String name, TableDefinition table, DatasetLayout layout, FormatReader files) {
    private List<Field> fields() {
      return ((FormatReader.Model) files).fields();
    }

    /** Puts the columns and the members of rows that have been cast in the table's order. */
    Relation conform(Relation rows) {
      return new Conforming(name, layout, files, rows, List.of(), false)
          .byName(Field.names(fields()), fields(), false);
    }

    /** The suffix of the old files, with the format that reads the new ones. */
    Suffix suffixFor(Suffix old) {
      return new Suffix(layout.samples().suffix().format(), old.data(), old.compression());
    }

    /** It has no keys, since rows stay in their partitions. */
    Precedent precedent() {
      return new Precedent(PartitionValues.NONE, PartitionSpec.NONE, false, files, fields(), table);
    }
  }
}
