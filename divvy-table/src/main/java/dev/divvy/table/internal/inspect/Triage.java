package dev.divvy.table.internal.inspect;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.SchemaFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Inspects files that cannot all be read as one table. It sets the damaged ones aside, and inspects
 * those of each schema together.
 */
public final class Triage {
  private static final int MAX_NAMED = 3;

  private final Divvy divvy;
  private final TableSource source;
  private final ReadSpec options;
  private final Map<String, Failure> damaged = new TreeMap<>(Names.NATURAL);

  private Triage(Divvy divvy, TableSource source, ReadSpec options) {
    this.divvy = divvy;
    this.source = source;
    this.options = options;
  }

  /** Takes the columns to look at in each set of files. Only a fault of some files is survived. */
  public static Inspector.Result inspect(
      Divvy divvy,
      TableSource source,
      ReadSpec options,
      UnaryOperator<Relation> columns,
      List<String> by) {
    Triage triage = new Triage(divvy, source, options);
    try {
      return Inspector.inspect(columns.apply(triage.scan(source)), by);
    } catch (BadFileException first) {
      if (source.files().size() == 1
          || source.files().stream().anyMatch(data -> data.file().isStream())) {
        throw first;
      }
      List<Relation> sets = triage.readableSets();
      if (sets.isEmpty() || (sets.size() == 1 && triage.damaged.isEmpty())) {
        throw first;
      }
      return triage.join(sets, Inspector.inspect(columns.apply(sets.get(0)), by));
    }
  }

  private Relation scan(TableSource files) {
    return Relation.scan(divvy, files, options, Long.MAX_VALUE);
  }

  /** The largest comes first. */
  private List<Relation> readableSets() {
    List<Relation> sets = new ArrayList<>();
    for (TableSource alike :
        source.bySchema(
            options,
            Internals.runner(divvy),
            (file, fault) -> damaged.put(file.name(), Failure.of(fault, file.name())))) {
      damagedIn(scan(alike)).forEach(failure -> damaged.put(failure.path(), failure));
      TableSource whole = alike.where(file -> !damaged.containsKey(file.name()));
      if (!whole.files().isEmpty()) {
        sets.add(scan(whole));
      }
    }
    sets.sort(Comparator.comparingInt(set -> -filesOf(set).size()));
    return sets;
  }

  private static List<InputFile> filesOf(Relation set) {
    return set.scans().get(0).files();
  }

  private static List<Failure> damagedIn(Relation set) {
    List<InputFile> files = filesOf(set);
    TableScan scan = set.scans().get(0);
    Action<RowRef, Optional<Failure>> reading =
        (file, none, task) -> {
          try (Cursor<Block<RowRef>> blocks = scan.readOwn(Split.whole(file), task)) {
            blocks.drain(block -> {});
            return Optional.empty();
          } catch (BadInputException e) {
            return Optional.of(Failure.of(e, files.get(file).name()));
          }
        };
    try (Job job = set.runner().startJob("look for damage").withoutAdvice()) {
      return job.run("look for damage", Plan.empty("files", files.size()), reading).stream()
          .flatMap(Optional::stream)
          .toList();
    }
  }

  private Inspector.Result join(List<Relation> sets, Inspector.Result largest) {
    List<InputReport> reports = new ArrayList<>(List.of(largest.input()));
    sets.stream().skip(1).forEach(set -> reports.add(Inspector.inspect(set, List.of()).input()));
    List<Finding> findings = new ArrayList<>(sets.size() > 1 ? List.of(drift(sets)) : List.of());
    // No command could rewrite these files together.
    reports.forEach(
        report ->
            report
                .findings()
                .forEach(found -> findings.add(new Finding(found.kind(), found.text()))));
    return new Inspector.Result(
        InputReport.join(largest.input().format(), reports, source.passedOver(), findings),
        largest.heaviestKeys(),
        largest.structure(),
        sets.size() == 1 ? List.of() : sets.stream().map(Triage::schemaOf).toList(),
        List.copyOf(damaged.values()));
  }

  private static SchemaFiles schemaOf(Relation set) {
    return new SchemaFiles(
        set.columns().all(), filesOf(set).stream().map(InputFile::name).toList());
  }

  private static Finding drift(List<Relation> sets) {
    List<Column> usual = sets.get(0).columns().all();
    StringJoiner others = new StringJoiner("; ");
    for (Relation set : sets.subList(1, Math.min(sets.size(), 1 + MAX_NAMED))) {
      List<Column> own = set.columns().all();
      List<String> added =
          own.stream().filter(column -> !usual.contains(column)).map(Column::toString).toList();
      List<String> lacking = ColumnNames.without(ColumnNames.of(usual), ColumnNames.of(own));
      others.add(
          some(set)
              + (added.isEmpty() ? "" : " with " + ColumnNames.list(added))
              + (lacking.isEmpty() ? "" : " without " + ColumnNames.list(lacking))
              + (added.isEmpty() && lacking.isEmpty()
                  ? " with the same columns stored in another way"
                  : ""));
    }
    return new Finding(
        Finding.Kind.SCHEMA_DRIFT,
        Message.of(
            "the files have ",
            Amounts.count(sets.size(), "schema"),
            ": ",
            some(sets.get(0)),
            "; ",
            others,
            ". ",
            Option.UNION_BY_NAME,
            " joins them where no value changes, and ",
            Option.IN_PLACE,
            " compacts each apart"));
  }

  private static String some(Relation set) {
    int more = filesOf(set).size() - 1;
    return filesOf(set).get(0).name() + (more == 0 ? "" : " and " + Amounts.number(more) + " more");
  }
}
