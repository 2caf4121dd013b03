package dev.divvy.table.internal.write;

import dev.divvy.table.internal.compute.DistinctKeys;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.ValuesFit;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** What a write needs of each row, so that one which would fail it can be found beforehand. */
final class RowChecks {
  private RowChecks() {}

  /**
   * The scan whose records can be set aside, if there is one. After a function, a column may no
   * longer be the one that was read.
   */
  static Optional<TableScan> screened(Relation rows) {
    return Optional.ofNullable(rows.properties().keepsRows() ? rows.onlyScan() : null)
        .filter(scan -> scan.rejects().isPresent() && !scan.format().traits().storesTypes());
  }

  /** For the records of the {@link #screened} scan, as they are in their files. */
  static List<RowCheck> ofRecords(WritePlan.Group group, WriteSpec spec) {
    TableScan scan = screened(group.rows()).orElseThrow();
    List<RowCheck> checks = new ArrayList<>();
    FileFormat.Traits input = scan.format().traits();
    FileFormat.Traits output = group.destination().suffix().format().traits();
    if (input.isDelimited() && !output.isDelimited()) {
      checks.add(new ValuesFit(written(group, scan)));
    } else if (input.namesColumnsInRows() && !output.namesColumnsInRows()) {
      checks.add(new WholePairs(written(group, scan), output.isDelimited()));
    }
    checks.addAll(of(group, spec, scan.ownColumns()));
    return checks;
  }

  private static Projection written(WritePlan.Group group, TableScan scan) {
    List<Column> own = scan.ownColumns().all();
    Set<Column> written = Set.copyOf(group.rows().columns().all());
    return Projection.keeping(
        own, IntStream.range(0, own.size()).filter(i -> written.contains(own.get(i))).toArray());
  }

  /** For rows that have these columns. It passes over any others that the write has. */
  static List<RowCheck> of(WritePlan.Group group, WriteSpec spec, Columns given) {
    List<RowCheck> checks = new ArrayList<>();
    if (spec.precedent() != null
        && !group.destination().suffix().format().traits().namesColumnsInRows()) {
      List<Projection.Pick> picks = picksOf(group.rows().columns().all(), given.all());
      NumbersKept.of(picks, group.rows()).ifPresent(checks::add);
      if (!spec.precedent().fields().isEmpty()) {
        checks.add(fitting(spec.precedent().fields(), new Projection(picks)));
      }
    }
    boolean emptyAsNull = spec.emptyAsNull() || spec.takesEmptyKeys();
    for (KeyExpression key : group.partitioning().key().keys()) {
      KeyFits.of(key, given, true, emptyAsNull).ifPresent(checks::add);
    }
    for (Term term : group.order() == null ? List.<Term>of() : group.order().terms()) {
      KeyFits.of(term.key(), given, false, emptyAsNull).ifPresent(checks::add);
    }
    return checks;
  }

  private static List<Projection.Pick> picksOf(List<Column> written, List<Column> given) {
    int[] sources = ColumnNames.align(ColumnNames.of(written), ColumnNames.of(given));
    List<Projection.Pick> picks = new ArrayList<>();
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] >= 0) {
        picks.add(
            new Projection.Pick(written.get(i), sources[i], given.get(sources[i]).name(), null));
      }
    }
    return picks;
  }

  private static FieldsFit fitting(List<Field> fields, Projection columns) {
    List<String> names = ColumnNames.of(columns.columns());
    return new FieldsFit(
        fields.stream().filter(field -> names.contains(field.name())).toList(), columns);
  }

  /** Checks that a key can be computed and, if it names a folder, that its values can do that. */
  private record KeyFits(KeyProjection key, boolean namesFolder, boolean emptyAsNull)
      implements RowCheck, Serializable {
    static Optional<KeyFits> of(
        KeyExpression key, Columns given, boolean namesFolder, boolean emptyAsNull) {
      return key.among(given.among(List.of(key.source().sourceName())))
          .map(own -> new KeyFits(new KeyProjection(List.of(own)), namesFolder, emptyAsNull));
    }

    @Override
    public void check(RowBatch rows) {
      ColumnBatch values = key.decode(rows);
      if (namesFolder) {
        new DistinctKeys(values)
            .forEach(
                value -> {
                  PartitionValues folder = PartitionValues.of(ColumnNames.of(key.columns()), value);
                  (emptyAsNull ? folder.withEmptyAsNull() : folder).path();
                });
      }
    }

    @Override
    public String reasonOf(RowBatch row) {
      return "with a bad key '" + key.columns().get(0).name() + "'";
    }
  }
}
