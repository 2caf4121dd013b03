package dev.divvy.table;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn;
import dev.divvy.function.Fn0;
import dev.divvy.function.Fn2;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.RowStep;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.inspect.Inspector;
import dev.divvy.table.internal.inspect.Triage;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.verify.Comparer;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows with named columns, in partitions. It has the verbs of {@link Partitioned}, and is as lazy.
 *
 * <pre>{@code
 * Table.read(divvy, "orders/")
 *     .filter(row -> "DE".equals(row.getString("country")))
 *     .coalesce(1)
 *     .write().csv("germany.csv");
 * }</pre>
 *
 * <p>Rows stay in their files' own form until a function asks for a value, and a row that was only
 * looked at is written byte for byte as it was read. This is no query engine: for joins and
 * aggregates, go through {@link #rows} or {@link #as}.
 *
 * <p>JSON Lines state no columns, so the first operation that needs them reads every record.
 */
public final class Table {
  private static final int SHOWN_ROWS = 20;

  private final Relation relation;
  private final Divvy divvy;
  private final Columns columns;

  private Table(Relation relation) {
    this.relation = relation;
    this.divvy = relation.divvy();
    this.columns = relation.columns();
  }

  /**
   * Reads a file, a folder with its subfolders, or a glob. Only the first file's top is read now.
   */
  public static Table read(Divvy divvy, String input) {
    return read(divvy, input, ReadOptions.defaults());
  }

  public static Table read(Divvy divvy, String input, ReadOptions options) {
    return read(divvy, List.of(input), options);
  }

  /** Reads several inputs as one table, in the order given. */
  public static Table read(Divvy divvy, List<String> inputs, ReadOptions options) {
    return new Table(
        Relation.scan(
            divvy,
            open(inputs, options),
            options.toSpec(),
            options.splitSizeOr(Internals.splitSize(divvy))));
  }

  private static TableSource open(List<String> inputs, ReadOptions options) {
    ReadSpec spec = options.toSpec();
    return TableFormat.of(inputs.isEmpty() ? "" : inputs.get(0), spec).open(inputs, spec);
  }

  private static Table of(
      Divvy divvy, Plan<RowRef> rows, List<Column> columns, List<TableScan> scans) {
    return new Table(
        Relation.of(divvy, rows, Columns.of(columns), scans, Relation.Properties.UNKNOWN));
  }

  /** A table of rows in memory, whose values are taken by position. */
  public static Table of(Divvy divvy, Schema schema, List<Row> rows) {
    return of(divvy, schema, divvy.parallelize(rows));
  }

  /** A table of rows that a job makes, whose values are taken by position. */
  public static Table of(Divvy divvy, Schema schema, Partitioned<Row> rows) {
    Origin origin = Internals.declare(divvy, "Table.of", Role.OTHER);
    Schema plain = unformatted(schema.columns());
    Plan<RowRef> packed =
        packed(RowStep.map(Internals.plan(rows), origin, row -> row.as(plain)), plain);
    return of(divvy, packed, plain.columns(), List.of());
  }

  /**
   * A table with a column for each component of some records. A record inside one becomes a struct,
   * an empty {@link Optional} a null, and a {@code BigDecimal} a {@code decimal(38,18)}.
   */
  public static <R extends Record> Table of(Divvy divvy, Class<R> type, Partitioned<R> records) {
    return of(
        divvy,
        Schema.of(RecordTypes.columnsOf(type)),
        records.map(each -> Row.of(RecordTypes.valuesOf(each).values().toArray())));
  }

  /** As {@link #of(Divvy, Class, Partitioned)}, for records in memory. */
  public static <R extends Record> Table of(Divvy divvy, Class<R> type, List<R> records) {
    return of(divvy, type, divvy.parallelize(records));
  }

  private static Plan<RowRef> packed(Plan<Row> rows, Schema schema) {
    return rows.then(Step.unseen((partition, blocks, task) -> RowBatches.pack(blocks, schema)));
  }

  public Schema schema() {
    relation.scans().forEach(TableScan::requireTextNames);
    return unformatted(columns.all());
  }

  private static Schema unformatted(List<Column> columns) {
    return Schema.of(columns.stream().map(Column::unformatted).toList());
  }

  /** Keeps these columns, in this order. */
  public Table select(String... names) {
    return project("select", all -> Columns.of(all).pick(List.of(names)));
  }

  /** Keeps all other columns. */
  public Table drop(String... names) {
    return project(
        "drop", all -> Projection.dropping(all, Columns.of(all).pick(List.of(names)).sources()));
  }

  private Table project(String operation, Function<List<Column>, Projection> choice) {
    return new Table(
        relation.select(
            new Relation.Selection(
                Internals.declare(divvy, operation, Role.OTHER),
                all -> {
                  Projection chosen = choice.apply(all);
                  if (chosen.picks().isEmpty()) {
                    throw new BadInputException(
                        operation + " would leave no column; keep at least one");
                  }
                  return chosen;
                })));
  }

  /** As {@link #withColumn(String, Type, Fn)}, for a column of text. */
  public Table withColumn(String name, Fn<Row, ?> function) {
    return withColumn(name, Type.STRING, function);
  }

  /** Adds a column at the end, or replaces the one of that name. */
  public Table withColumn(String name, Type type, Fn<Row, ?> function) {
    Schema old = schema();
    List<Column> all = new ArrayList<>(old.columns());
    int known = ColumnNames.indexOf(old.names(), name);
    int index = known < 0 ? all.size() : known;
    Column column = new Column(known < 0 ? name : all.remove(known).name(), type);
    all.add(index, column);
    return new Table(relation.unformatted())
        .eachBatch(
            Internals.declare(divvy, "withColumn", Role.VISITS, function),
            batch -> RowBatches.withColumn(batch, old, index, column, function),
            all);
  }

  /** Keeps the rows that the predicate accepts, with their bytes. */
  public Table filter(Fn<Row, Boolean> predicate) {
    Schema schema = Schema.of(columns.all());
    return eachBatch(
        Internals.declare(divvy, "filter", Role.RESIZES, predicate),
        batch -> RowBatches.filter(batch, schema, predicate),
        schema.columns());
  }

  private Table eachBatch(Origin origin, Fn<RowBatch, RowBatch> function, List<Column> result) {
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
    return derive(plan().then(Step.of(origin, calling)), result);
  }

  /** Calls the function once a partition, for rows with the same columns. */
  public Table mapPartitions(Fn<Iterator<Row>, Iterator<Row>> function) {
    return mapPartitions(schema(), function);
  }

  /** Calls the function once a partition, for rows of the given columns. */
  public Table mapPartitions(Schema result, Fn<Iterator<Row>, Iterator<Row>> function) {
    return eachPartition(
        Internals.declare(divvy, "mapPartitions", Role.RESIZES, function),
        result,
        (rows, scope) -> function.call(rows));
  }

  /** As {@link Partitioned#mapPartitionsWith}, for rows with the same columns. */
  public <C extends @Nullable AutoCloseable> Table mapPartitionsWith(
      Fn0<C> open, Fn2<C, Iterator<Row>, Iterator<Row>> function) {
    return mapPartitionsWith(schema(), open, function);
  }

  /** As {@link Partitioned#mapPartitionsWith}, for rows of the given columns. */
  public <C extends @Nullable AutoCloseable> Table mapPartitionsWith(
      Schema result, Fn0<C> open, Fn2<C, Iterator<Row>, Iterator<Row>> function) {
    return eachPartition(
        Internals.declare(divvy, "mapPartitionsWith", Role.RESIZES, open, function),
        result,
        (rows, scope) -> function.call(scope.own(open.call()), rows));
  }

  private Table eachPartition(
      Origin origin, Schema wanted, PartitionStep.Body<Row, Iterator<Row>> body) {
    Schema schema = schema();
    Schema result = unformatted(wanted.columns());
    Step<Row, Row> step =
        PartitionStep.of(
            origin, (rows, scope) -> Iterators.map(body.run(rows, scope), row -> row.as(result)));
    return derive(
        packed(
            relation
                .unformatted()
                .plan()
                .then(Step.unseen(RowBatches.unpacking(schema)))
                .then(step),
            result),
        result.columns());
  }

  /** These partitions, and then those of a table with the same columns, in any order. */
  public Table union(Table other) {
    return columns.all().equals(other.columns.all())
        ? followedBy(other)
        : new Table(relation.unformatted()).followedBy(new Table(other.relation.unformatted()));
  }

  private Table followedBy(Table other) {
    List<Column> mine = columns.all();
    List<Column> theirs = other.columns.all();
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
                Internals.declare(divvy, "union", Role.OTHER),
                Projection.keeping(theirs, sources).as(mine));
    List<TableScan> both =
        Stream.concat(relation.scans().stream(), other.relation.scans().stream())
            .distinct()
            .toList();
    return of(
        divvy,
        Internals.plan(relation.partitioned().union(Internals.from(other.divvy, aligned))),
        mine,
        both);
  }

  private Table derive(Plan<RowRef> rows, List<Column> newColumns) {
    return of(divvy, rows, newColumns, relation.scans());
  }

  /** As {@link Partitioned#coalesce(int)}. */
  public Table coalesce(int count) {
    return then(new Verb.Coalesce(Origin.of("coalesce", Role.COALESCE), Layout.checkCount(count)));
  }

  /** With {@code shuffle}, the same as {@code repartition(count)}. */
  public Table coalesce(int count, boolean shuffle) {
    return shuffle ? repartition(count) : coalesce(count);
  }

  /**
   * Shuffles into {@code count} partitions. With columns, rows that are equal in them stay together
   * and whole keys are packed evenly. Without, row {@code i} goes to partition {@code i mod count}.
   */
  public Table repartition(int count, String... by) {
    return repartition(OptionalInt.of(Layout.checkCount(count)), by);
  }

  /** As {@link #repartition(int, String...)}, with one partition for each 128 MB of rows begun. */
  public Table repartition(String... by) {
    return repartition(OptionalInt.empty(), by);
  }

  private Table repartition(OptionalInt count, String[] by) {
    Projection key = columns.pick(List.of(by));
    return then(
        new Verb.Repartition(
            Origin.of("repartition", Role.REPARTITION),
            count,
            key,
            key.columns().stream()
                .filter(column -> relation.keyTypes().spellingOf(column) != null)
                .map(Column::name)
                .toList(),
            relation.keyTypes().untyped()));
  }

  /** As {@link Partitioned#rebalance(int)}. */
  public Table rebalance(int count) {
    return rebalance(Target.partitions(count));
  }

  /** As {@link Partitioned#rebalance(Target)}. Just before a write, bytes are those on disk. */
  public Table rebalance(Target target) {
    return then(new Verb.Rebalance(Origin.of("rebalance", Role.REBALANCE), Internals.goal(target)));
  }

  /**
   * Sorts all rows, however many there are. Rows that tie keep their order. A key is a column, a
   * field such as {@code device.os}, or a function as in {@link TableWriter#partitionBy}. It may
   * end in {@code desc}, and then in {@code nulls first}.
   *
   * <p>Nulls come last, NaN is the greatest number, and text goes by code point. Text that has no
   * type, and holds only numbers or only times in ISO 8601, goes by those. If it nearly does, the
   * sort is refused until the column has a type.
   *
   * <p>A verb just before or after it cuts the sorted rows into even partitions. A write sorts
   * inside each partition folder.
   */
  public Table sortBy(String... keys) {
    return new Table(relation.orderedBy(new OrderSpec.Sorted(List.of(keys))));
  }

  /**
   * As {@link #sortBy}, but so that each partition has a narrow range of every key, and a filter on
   * any one of them skips most files.
   */
  public Table clusterBy(String... keys) {
    return new Table(relation.orderedBy(new OrderSpec.Clustered(List.of(keys))));
  }

  /**
   * As {@link #sortBy}, into a uniformly random order. The same rows and seed give the same order.
   */
  public Table shuffle(long seed) {
    return new Table(relation.orderedBy(new OrderSpec.Shuffled(seed)));
  }

  /**
   * Shuffles the rows, and divides them by some weights. Unlike Spark's, each share is exact to the
   * row. Each table shuffles when it is used; {@link TableWriter#split} writes all in one go.
   */
  public List<Table> randomSplit(double[] weights, long seed) {
    SplitWeights shares = new SplitWeights(Arrays.stream(weights).boxed().toList());
    Origin origin = Origin.of("randomSplit");
    Plan<RowRef> shuffled = shuffle(seed).plan();
    return IntStream.range(0, weights.length)
        .mapToObj(
            share ->
                derive(
                    Verbs.measured(
                        shuffled,
                        origin,
                        OptionalInt.empty(),
                        false,
                        (sizes, job) -> shares.cut(sizes, share, 0, origin)),
                    columns.all()))
        .toList();
  }

  private Table then(Verb next) {
    return new Table(relation.then(next));
  }

  private Plan<RowRef> plan() {
    return relation.plan();
  }

  /** The number of partitions. It runs a job only if that depends on measuring. */
  public int getNumPartitions() {
    return relation.partitioned().getNumPartitions();
  }

  /** The rows of each partition. */
  public List<Long> partitionSizes() {
    return relation.partitioned().partitionSizes();
  }

  /** As {@link Partitioned#explain}. */
  public String explain() {
    return relation.partitioned().explain();
  }

  /** The rows, for the operations of {@link Partitioned} and {@link Keyed}. */
  public Partitioned<Row> rows() {
    Origin origin = Internals.declare(divvy, "rows", Role.OTHER);
    return Internals.from(
        divvy,
        relation
            .unformatted()
            .plan()
            .then(Step.of(origin, RowBatches.unpacking(unformatted(columns.all())))));
  }

  /**
   * The rows as records. Each component takes the column of its name, as {@link Row} converts it.
   * It may also be an {@link Optional}, a list, a map, or a record that takes a struct.
   */
  public <R extends Record> Partitioned<R> as(Class<R> type) {
    Origin origin = Internals.declare(divvy, "as", Role.OTHER);
    Schema schema = schema();
    RecordMapper<R> mapper = new RecordMapper<>(type, schema);
    Projection needed =
        Projection.keeping(
            schema.columns(),
            mapper.columns().stream().mapToInt(schema::indexOf).distinct().toArray());
    return Internals.from(
        divvy,
        RowStep.map(
            relation.unformatted().plan().then(Step.unseen(RowBatches.viewing(needed))),
            origin,
            mapper::map));
  }

  public long count() {
    return relation.partitioned().count();
  }

  /** Prints the first 20 rows. */
  public void show() {
    show(SHOWN_ROWS);
  }

  /** Prints the first rows. */
  public void show(int count) {
    List<Row> rows = rows().take(Math.min(count, Integer.MAX_VALUE - 1) + 1);
    System.out.print(
        Grid.of(schema(), rows.subList(0, Math.min(count, rows.size())), rows.size() > count));
  }

  /**
   * Reads the files that this table comes from, and says what their sizes are and what is wrong.
   *
   * @param by keys whose heaviest values are wanted among this table's rows, with what a look-up of
   *     each reads
   */
  public Inspection inspect(String... by) {
    return Inspection.of(Inspector.inspect(relation, List.of(by)));
  }

  /**
   * As {@link #inspect(String...)}, also for files that cannot all be read as one table. It lists
   * the damaged ones, and those of each schema.
   *
   * @param columns may select or drop some
   */
  public static Inspection inspect(
      Divvy divvy,
      List<String> inputs,
      ReadOptions options,
      UnaryOperator<Table> columns,
      String... by) {
    return Inspection.of(
        Triage.inspect(
            divvy,
            open(inputs, options),
            options.toSpec(),
            read -> columns.apply(new Table(read)).relation,
            List.of(by)));
  }

  /**
   * Says whether two tables hold the same rows, with duplicates counted and columns matched by
   * name. Neither has to fit in memory.
   *
   * @param ordered whether the rows must also come in the same order
   */
  public Comparison compare(Table other, boolean ordered) {
    Comparer.Result found = new Comparer(relation, other.relation, ordered).run();
    return new Comparison(
        found.rowsOfA(),
        found.rowsOfB(),
        found.onlyInA(),
        found.onlyInB(),
        found.difference(),
        found.columns(),
        found.findings());
  }

  /**
   * The size of the files that this table comes from, where that is also the size of their rows.
   */
  public OptionalLong estimatedBytes() {
    List<OptionalLong> sizes = relation.scans().stream().map(TableScan::plainBytes).toList();
    return sizes.contains(OptionalLong.empty())
        ? OptionalLong.empty()
        : OptionalLong.of(sizes.stream().mapToLong(OptionalLong::getAsLong).sum());
  }

  public TableWriter write() {
    return new TableWriter(relation);
  }
}
