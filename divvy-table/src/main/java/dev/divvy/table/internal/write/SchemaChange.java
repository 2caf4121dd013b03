package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files that a compaction has to rewrite for their schema, whatever their size. They lack a
 * column or a type that the user has declared or, in a union by name, that the dataset has. In a
 * table with a log, one new type reaches all files.
 */
final class SchemaChange {
  private final TableSource source;
  private final ReadSpec asked;
  private final Function<List<DataFile>, Runner> opener;
  private final List<Finding> findings;
  private final Set<String> unlike = new HashSet<>();
  private ReadSpec reading;

  /** Null unless a table's types change. */
  private NewTypes.@Nullable Target target;

  /** Takes what chooses the engine that reads the tops or footers of some files. */
  SchemaChange(
      TableSource source,
      ReadSpec asked,
      Function<List<DataFile>, Runner> opener,
      List<Finding> findings) {
    this.source = source;
    this.asked = asked;
    this.reading = asked;
    this.opener = opener;
    this.findings = findings;
  }

  /** How any of the files are read, so that they get the new schema. */
  ReadSpec reading() {
    return reading;
  }

  boolean reaches(DataFile data) {
    return target != null || unlike.contains(data.file().name());
  }

  Optional<NewTypes.Target> target() {
    return Optional.ofNullable(target);
  }

  /** Holds the user's schema against a table's own, which needs no look at a file. */
  void retype(String name, TableDefinition.Retypable table, List<Column> declared) {
    NewTypes types = new NewTypes(name, table, asked, declared);
    target = types.target(opener.apply(List.of())).orElse(null);
    reading = asked.withSchema(target == null ? null : types.casts());
  }

  /**
   * Reads the top or the footer of every file, if the user has asked for a schema.
   *
   * @param stays whether a file may still be written to
   */
  void survey(Predicate<DataFile> stays) {
    FileFormat.Traits traits = source.suffix().format().traits();
    if (source.hasLog()) {
      requireSameColumns();
      return;
    } else if (traits.namesColumnsInRows() || (asked.schema() == null && !asked.unionByName())) {
      return;
    }
    // A footer proves that its file is whole, while a header may have been cut short.
    List<DataFile> files =
        source.files().stream().filter(data -> traits.storesTypes() || !stays.test(data)).toList();
    if (files.isEmpty()) {
      return;
    }
    try {
      compare(files, true);
    } catch (BadInputException e) {
      compareApart(files);
    }
    long left = source.files().stream().filter(stays.and(this::reaches)).count();
    if (left > 0) {
      findings.add(
          new Finding(
              Finding.Kind.SCHEMA_DRIFT,
              "the old schema stays in "
                  + Amounts.count(left, "file")
                  + " too young or still open; run again later"));
    }
  }

  private void requireSameColumns() {
    if (target != null || reading.schema() == null) {
      return;
    }
    List<DataFile> one = source.files().subList(0, 1);
    Runner runner = opener.apply(one);
    if (TableScan.open(runner, runner, source.only(one), asked).types().changesStoredTypes()) {
      throw new BadInputException(
          Message.of(
              Option.IN_PLACE,
              " changes no column's type in this kind of table, and adds none; ",
              Option.APPEND,
              " with ",
              Option.UNION_BY_NAME,
              " adds columns, and widens an int, a float or a decimal's digits once a value needs it; for any other type, write a copy with ",
              Option.OUTPUT));
    }
  }

  /** Passes over the files that are damaged. The compaction of their folders reports them. */
  private void compareApart(List<DataFile> files) {
    List<TableSource> sets =
        source.only(files).bySchema(asked, opener.apply(files), (file, fault) -> {});
    if (asked.unionByName() && sets.size() > 1) {
      try {
        readerOf(sets.stream().flatMap(set -> set.files().stream()).toList(), asked);
      } catch (BadInputException e) {
        String cause = String.valueOf(e.getMessage()).split("[;\n]", 2)[0];
        noteNoUnion(Message.of(cause, "; choose one type with ", Option.SCHEMA));
      }
    }
    for (TableSource set : sets) {
      try {
        compare(set.files(), sets.size() == 1);
      } catch (BadInputException e) {
        if (asked.schema() != null) {
          // Each is then refused with its folder, and so does not keep its types in silence.
          set.files().forEach(data -> unlike.add(data.file().name()));
        } else {
          noteNoUnion(e.text());
        }
      }
    }
  }

  private void compare(List<DataFile> files, boolean areAll) {
    FormatReader reader = readerOf(files, asked);
    if (!(reader instanceof FormatReader.Joined joined)) {
      return;
    }
    Message obstacle = asked.unionByName() && areAll ? obstacleToUnion(reader, files) : null;
    if (obstacle != null && !joined.filesUnlikeTable().isEmpty()) {
      noteNoUnion(obstacle);
    }
    boolean unites = asked.unionByName() && areAll && obstacle == null;
    List<InputFile> found = unites ? joined.filesUnlikeTable() : joined.filesUnlikeDeclared();
    reading = unites ? asked.withCommonSchema(joined.commonSchema()) : asked;
    found.forEach(file -> unlike.add(file.name()));
  }

  /** Nulls cannot stand for a column whose values lie outside the rows. */
  private @Nullable Message obstacleToUnion(FormatReader reader, List<DataFile> files) {
    if (reader instanceof FormatReader.Metadata metadata
        && !metadata.filesThatGainAColumn().isEmpty()) {
      return Message.of("a pandas index needs a column, which only ", Option.OUTPUT, " can add");
    }
    List<String> keys = requestOf(files, asked).addedByScan();
    List<Column> repeated =
        reader.knownColumns().stream()
            .filter(column -> ColumnNames.indexOf(keys, column.name()) >= 0)
            .toList();
    return !repeated.isEmpty()
            && readerOf(files, asked.withSchema(repeated)) instanceof FormatReader.Joined some
            && !some.filesUnlikeDeclared().isEmpty()
        ? Message.of(
            "only some files repeat their folder's key in the same way; write a copy with ",
            Option.OUTPUT)
        : null;
  }

  private FormatReader readerOf(List<DataFile> files, ReadSpec options) {
    return source.suffix().format().reader(requestOf(files, options));
  }

  private FileFormat.ReadRequest requestOf(List<DataFile> files, ReadSpec options) {
    return new FileFormat.ReadRequest(files, options, null, List.of(), opener.apply(files));
  }

  private void noteNoUnion(Message cause) {
    findings.add(
        new Finding(
            Finding.Kind.SCHEMA_DRIFT,
            Message.of("the folders were not given one schema: ", cause)));
  }
}
