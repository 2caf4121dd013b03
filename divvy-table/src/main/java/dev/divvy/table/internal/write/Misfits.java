package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.plan.Job;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.TimeTooFineException;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the input file that does not fit a dataset, after a write has failed. Files are halved
 * until one fails by itself, so none is blamed for its neighbours.
 *
 * @param table null if the dataset is a plain folder
 * @param reading gives the rows of some files as they would be written
 * @param inferring gives them with the types that their values suggest
 */
record Misfits(
    String dataset,
    @Nullable TableDefinition table,
    Function<TableSource, Conformed> reading,
    Function<TableSource, Relation> inferring) {

  /**
   * Throws the fault of the first file that has one, and returns if none has.
   *
   * @param findsAll whether the faults of the other files are wanted too, as suppressed ones
   */
  void blame(TableSource source, boolean findsAll) {
    List<BadFileException> faults = new ArrayList<>();
    collect(source, findsAll, faults);
    if (!faults.isEmpty()) {
      faults.stream().skip(1).forEach(faults.get(0)::addSuppressed);
      throw faults.get(0);
    }
  }

  private void collect(TableSource source, boolean findsAll, List<BadFileException> faults) {
    List<DataFile> files = source.files();
    try {
      if (findsAll || faults.isEmpty()) {
        check(reading.apply(source));
      }
    } catch (BadInputException e) {
      if (files.size() == 1) {
        faults.add(faultOf(source, e));
      } else {
        collect(source.with(files.subList(0, files.size() / 2)), findsAll, faults);
        collect(source.with(files.subList(files.size() / 2, files.size())), findsAll, faults);
      }
    }
  }

  private void check(Conformed conformed) {
    Relation rows = conformed.rows();
    WritePlan.Group group;
    try {
      group = conformed.plan(dataset);
    } catch (BadFileException e) {
      throw e;
    } catch (BadInputException e) {
      return; // The options are at fault.
    }
    List<RowCheck> checks = RowChecks.of(group, conformed.spec(), rows.columns());
    Optional<Rejects> rejects = RowChecks.screened(rows).flatMap(TableScan::rejects);
    rejects.ifPresent(aside -> aside.setChecks(RowChecks.ofRecords(group, conformed.spec())));
    try (Job job = rows.runner().startJob("check the rows").withoutAdvice()) {
      job.run(
          "check the rows",
          rows.base(),
          (partition, blocks, task) -> {
            blocks
                .<RowBatch>flatMap(RowBatch::load)
                .drain(batch -> checks.forEach(check -> check.check(batch)));
            return true;
          });
    }
  }

  private BadFileException faultOf(TableSource one, BadInputException cause) {
    String file = one.files().get(0).file().name();
    if (cause instanceof BadFileException bad
        && bad.kind() != BadFileException.Kind.SCHEMA_MISMATCH
        && bad.kind() != BadFileException.Kind.BAD_RECORD) {
      return bad;
    }
    if (table != null && cause instanceof TimeTooFineException fine) {
      return new BadFileException(
          BadFileException.Kind.SCHEMA_MISMATCH,
          file,
          Message.of(file + ": ", TableColumns.tooFine(fine)),
          cause);
    }
    String text = cause.text().toString();
    return new BadFileException(
        cause instanceof BadFileException bad ? bad.kind() : BadFileException.Kind.SCHEMA_MISMATCH,
        file,
        Message.of(text.contains(file) ? "" : file + ": ", cause.text(), wayOut(one, text)),
        cause);
  }

  /** Names a wider type for the column that a fault speaks of, if the file's values suggest one. */
  private Message wayOut(TableSource one, String fault) {
    try {
      Precedent precedent = requireNonNull(reading.apply(one).spec().precedent());
      for (Field field : precedent.fields()) {
        if (Stream.of("column '%s'", "in '%s'", "in '%s.")
            .anyMatch(words -> fault.contains(words.replace("%s", field.name())))) {
          if (field.anyMatch(part -> !part.isNullable()) && fault.contains(" is required")) {
            return table != null
                ? Message.of()
                : Message.of(
                    "\nallow nulls with ",
                    Option.UNION_BY_NAME,
                    ", and then in the old files too with ",
                    Option.REBALANCE_IN_PLACE,
                    " " + dataset + " ",
                    Option.MIN_AGE.with(0),
                    " ",
                    Option.UNION_BY_NAME);
          }
          List<Column> own = inferring.apply(one).columns().all();
          int index = ColumnNames.indexOf(ColumnNames.of(own), field.name());
          List<String> wider = new ArrayList<>();
          if (index >= 0) {
            addWider(field, own.get(index).type(), field.name(), wider);
          }
          return wider.isEmpty()
              ? Message.of()
              : Message.of(
                  "\n",
                  table == null
                      ? widening(dataset, String.join(", ", wider))
                      : widening(table, one, field.name(), String.join(", ", wider)));
        }
      }
    } catch (BadInputException e) {
      // The fault is no single value's.
    }
    return Message.of();
  }

  private static void addWider(Field field, Type given, String path, List<String> wider) {
    if (given instanceof Type.Struct struct && !field.isLeaf() && !field.repeats()) {
      for (Column member : struct.fields()) {
        field.children().stream()
            .filter(child -> child.name().equals(member.name()))
            .forEach(child -> addWider(child, member.type(), path + "." + child.name(), wider));
      }
    } else {
      String type = widerType(field, given);
      if (type != null) {
        wider.add(path + " " + type);
      }
    }
  }

  private static @Nullable String widerType(Field field, Type given) {
    Type own = field.type();
    if (field.isVoid()) {
      return given.toString();
    } else if (given instanceof Type.ListOf list && own instanceof Type.ListOf) {
      String element = widerType(field.children().get(0), list.element());
      return element == null ? null : "list<" + element + ">";
    } else if (!field.isLeaf() || own == Type.STRING) {
      return null;
    }
    Storage storage = requireNonNull(field.storage());
    if (ValueText.isTime(own) && own.equals(given)) {
      return storage.unitNanos() > 1 ? own + (storage.unitNanos() > 1000 ? "" : "(9)") : null;
    } else if (own.equals(given) && storage.equals(Field.of("", own).storage())) {
      return null;
    } else if (!ValueText.isNumber(own) || !ValueText.isNumber(given)) {
      return own == Type.DATE && ValueText.isTime(given) ? given.toString() : "string";
    } else if (Stream.of(own, given).anyMatch(type -> type == Type.DOUBLE || type == Type.FLOAT)) {
      return own == Type.DOUBLE ? null : "double";
    }
    int scale = Math.max(scaleOf(own), scaleOf(given));
    return own instanceof Type.Decimal || given instanceof Type.Decimal
        ? new Type.Decimal(TableColumns.MAX_PRECISION, Math.min(scale, TableColumns.MAX_PRECISION))
            .toString()
        : "long";
  }

  private static int scaleOf(Type type) {
    return type instanceof Type.Decimal decimal ? decimal.scale() : 0;
  }

  /** Says how a table comes to take a file, whose values need some types in one column. */
  private Message widening(TableDefinition table, TableSource one, String column, String schema) {
    boolean needsText = schema.endsWith(" string");
    if (needsText && !one.suffix().format().traits().storesTypes()) {
      return Message.of("set such records aside with ", Option.REJECTS);
    }
    Message change;
    if (table instanceof TableDefinition.Retypable own
        && own.obstacleToRetyping(column).isEmpty()) {
      boolean isConditional = reading.apply(one).spec().commits().areConditional();
      change =
          Message.of(
              "first change the table with ",
              Option.REBALANCE_IN_PLACE,
              " " + dataset + " ",
              Option.SCHEMA.with("'" + schema + "'"),
              isConditional ? Message.of(" ", Option.CONDITIONAL_COMMITS) : Message.of());
    } else if (needsText) {
      return Message.of("mend '" + column + "' in that file, or take the file out of the input");
    } else {
      change = Message.of("change the table to '" + schema + "' with another engine");
    }
    if (needsText) {
      return Message.of("mend that file; or, to keep the old and the new values as text, ", change);
    }
    return table.widens()
        ? Message.of(
            Option.UNION_BY_NAME,
            " widens an int, a float or a decimal's digits; otherwise ",
            change)
        : change;
  }

  /** Says how the old files get the types of a schema. */
  static Message widening(String dataset, String schema) {
    return Message.of(
        Option.UNION_BY_NAME,
        " cannot change a type, since readers could not read the old and new files together; first change the old ones with ",
        Option.REBALANCE_IN_PLACE,
        " " + dataset + " ",
        Option.MIN_AGE.with(0),
        " ",
        Option.SCHEMA.with("'" + schema + "'"));
  }
}
