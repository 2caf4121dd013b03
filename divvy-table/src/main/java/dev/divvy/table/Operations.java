package dev.divvy.table;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operations of a {@link Table} that call a user's function, or join two tables. */
final class Operations {
  private Operations() {}

  /** Rows that are no longer those of any scan. */
  static Relation derive(Relation from, Plan<RowRef> rows, List<Column> columns) {
    return of(from.divvy(), rows, columns, from.scans());
  }

  static Relation of(Divvy divvy, Plan<RowRef> rows, List<Column> columns, List<TableScan> scans) {
    return Relation.of(divvy, rows, Columns.of(columns), scans, Relation.Properties.UNKNOWN);
  }

  static Plan<RowRef> packed(Plan<Row> rows, Schema schema) {
    return rows.then(Step.unseen((partition, blocks, task) -> RowBatches.pack(blocks, schema)));
  }

  static Schema schemaOf(Relation rows) {
    rows.scans().forEach(TableScan::requireTextNames);
    return unformatted(rows.columns().all());
  }

  static Schema unformatted(List<Column> columns) {
    return Schema.of(columns.stream().map(Column::unformatted).toList());
  }

  static Relation withColumn(
      Relation rows, Origin origin, String name, Type type, Fn<Row, ?> function) {
    Schema old = schemaOf(rows);
    List<Column> all = new ArrayList<>(old.columns());
    int known = ColumnNames.indexOf(old.names(), name);
    int index = known < 0 ? all.size() : known;
    Column column = new Column(known < 0 ? name : all.remove(known).name(), type);
    all.add(index, column);
    return eachBatch(
        rows.unformatted(),
        origin,
        batch -> RowBatches.withColumn(batch, old, index, column, function),
        all);
  }

  static Relation filter(Relation rows, Origin origin, Fn<Row, Boolean> predicate) {
    Schema schema = Schema.of(rows.columns().all());
    return eachBatch(
        rows, origin, batch -> RowBatches.filter(batch, schema, predicate), schema.columns());
  }

  private static Relation eachBatch(
      Relation rows, Origin origin, Fn<RowBatch, RowBatch> function, List<Column> result) {
    Action<RowRef, Cursor<Block<RowRef>>> calling =
        (partition, blocks, task) ->
            blocks
                .<RowBatch>flatMap(RowBatch::load)
                .<Block<RowRef>>map(
                    batch -> {
                      task.checkCancelled();
                      try {
                        return function.call(batch);
                      } catch (Throwable e) {
                        throw origin.failure(partition, e);
                      }
                    })
                .filter(block -> block.rows() > 0);
    return derive(rows, rows.plan().then(Step.of(origin, calling)), result);
  }

  /** Takes the columns of the result, or null for those of the rows. */
  static Relation eachPartition(
      Relation from,
      Origin origin,
      @Nullable Schema wanted,
      PartitionStep.Body<Row, Iterator<Row>> body) {
    Schema schema = schemaOf(from);
    Schema result = wanted == null ? schema : unformatted(wanted.columns());
    Step<Row, Row> step =
        PartitionStep.of(
            origin, (rows, scope) -> Iterators.map(body.run(rows, scope), row -> row.as(result)));
    return derive(
        from,
        packed(
            from.unformatted().plan().then(Step.unseen(RowBatches.unpacking(schema))).then(step),
            result),
        result.columns());
  }

  static Relation union(Relation first, Relation other) {
    return first.columns().all().equals(other.columns().all())
        ? followedBy(first, other)
        : followedBy(first.unformatted(), other.unformatted());
  }

  private static Relation followedBy(Relation first, Relation other) {
    List<Column> mine = first.columns().all();
    List<Column> theirs = other.columns().all();
    int[] sources = ColumnNames.align(ColumnNames.of(mine), ColumnNames.of(theirs));
    if (mine.size() != theirs.size() || Arrays.stream(sources).anyMatch(source -> source < 0)) {
      throw new BadInputException(
          "the other table has other columns: "
              + ColumnNames.difference(ColumnNames.of(theirs), ColumnNames.of(mine))
              + "; select or add columns to match");
    }
    for (int i = 0; i < sources.length; i++) {
      if (!mine.get(i).type().equals(theirs.get(sources[i]).type())) {
        throw new BadInputException(
            "one table has '"
                + mine.get(i)
                + "' and the other '"
                + theirs.get(sources[i])
                + "'; give both one type");
      }
    }
    Plan<RowRef> aligned =
        mine.equals(theirs)
            ? other.plan()
            : Relation.projected(
                other.plan(),
                Internals.declare(first.divvy(), "union", Role.OTHER),
                Projection.keeping(theirs, sources).as(mine));
    List<TableScan> both =
        Stream.concat(first.scans().stream(), other.scans().stream()).distinct().toList();
    return of(
        first.divvy(),
        Internals.plan(first.partitioned().union(Internals.from(other.divvy(), aligned))),
        mine,
        both);
  }
}
