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
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.RowStep;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.choose.Distinct;
import dev.divvy.table.internal.choose.RandomSample;
import dev.divvy.table.internal.inspect.Inspector;
import dev.divvy.table.internal.inspect.Triage;
import dev.divvy.table.internal.pipe.Pipe;
import dev.divvy.table.internal.pipe.PipeSpec;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.KeyTypes;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.vacuum.DeadFiles;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.verify.Comparer;
import dev.divvy.table.internal.verify.Diff;
import dev.divvy.table.option.Keep;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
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

  private final Lineage lineage;
  private final Divvy divvy;

  private Table(Lineage lineage) {
    this.lineage = lineage;
    this.divvy = lineage.divvy();
  }

  private Table(Relation relation) {
    this(Lineage.of(relation));
  }

  private Relation relation() {
    return lineage.relation();
  }

  private Table then(UnaryOperator<Relation> step) {
    return new Table(lineage.then(step));
  }

  private Table calling(UnaryOperator<Relation> step) {
    return new Table(lineage.thenCalling(step));
  }

  /**
   * Reads a file, a folder with its subfolders, or a glob. Only the first file's top is read now.
   * Files whose columns conflict are refused by the next operation, unless that leaves these
   * columns out.
   */
  public static Table read(Divvy divvy, String input) {
    return read(divvy, input, ReadOptions.defaults());
  }

  public static Table read(Divvy divvy, String input, ReadOptions options) {
    return read(divvy, List.of(input), options);
  }

  /** Reads several inputs as one table, in the order given. */
  public static Table read(Divvy divvy, List<String> inputs, ReadOptions options) {
    return new Table(lineageOf(divvy, inputs, options).openedOrInConflict());
  }

  /**
   * As {@link #read(Divvy, List, ReadOptions)}, but nothing is listed, opened or checked until an
   * action needs it. An {@linkplain TableWriter#append append} then opens only the files that are
   * new, and takes an empty folder too.
   */
  public static Table readLazily(Divvy divvy, List<String> inputs, ReadOptions options) {
    return new Table(lineageOf(divvy, inputs, options));
  }

  private static Lineage lineageOf(Divvy divvy, List<String> inputs, ReadOptions options) {
    return Lineage.read(divvy, inputOf(divvy, inputs, options));
  }

  private static Lineage.Input inputOf(Divvy divvy, List<String> inputs, ReadOptions options) {
    return new Lineage.Input(
        List.copyOf(inputs), options.toSpec(), options.splitSizeOr(Internals.splitSize(divvy)));
  }

  /** A table of rows in memory, whose values are taken by position. */
  public static Table of(Divvy divvy, Schema schema, List<Row> rows) {
    return of(divvy, schema, divvy.parallelize(rows));
  }

  /** A table of rows that a job makes, whose values are taken by position. */
  public static Table of(Divvy divvy, Schema schema, Partitioned<Row> rows) {
    Origin origin = Internals.declare(divvy, "Table.of", Role.OTHER);
    Schema plain = Operations.unformatted(schema.columns());
    Plan<RowRef> packed =
        Operations.packed(RowStep.map(Internals.plan(rows), origin, row -> row.as(plain)), plain);
    return new Table(Operations.of(divvy, packed, plain.columns(), List.of()));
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

  public Schema schema() {
    return Operations.schemaOf(relation());
  }

  /** Keeps these columns, in this order. */
  public Table select(String... names) {
    return project(
        "select",
        choice -> choice.selecting(List.of(names)),
        (rows, all) -> Columns.of(all).pick(List.of(names)));
  }

  /** Keeps all other columns. Right after the read, the files need not agree on these. */
  public Table drop(String... names) {
    return project(
        "drop",
        choice -> choice.dropping(List.of(names)),
        (rows, all) ->
            Projection.dropping(
                all, Columns.of(all).pick(rows.toDrop(List.of(names), all)).sources()));
  }

  private Table project(
      String operation,
      UnaryOperator<ColumnChoice> change,
      BiFunction<Relation, List<Column>, Projection> choice) {
    Origin origin = Internals.declare(divvy, operation, Role.OTHER);
    return new Table(
        lineage.choosing(
            change,
            rows ->
                rows.select(
                    new Relation.Selection(
                        origin, all -> requireAny(choice.apply(rows, all), operation)))));
  }

  private static Projection requireAny(Projection chosen, String operation) {
    if (chosen.picks().isEmpty()) {
      throw new BadInputException(operation + " would leave no column; keep at least one");
    }
    return chosen;
  }

  /** As {@link #withColumn(String, Type, Fn)}, for a column of text. */
  public Table withColumn(String name, Fn<Row, ?> function) {
    return withColumn(name, Type.STRING, function);
  }

  /** Adds a column at the end, or replaces the one of that name. */
  public Table withColumn(String name, Type type, Fn<Row, ?> function) {
    Origin origin = Internals.declare(divvy, "withColumn", Role.VISITS, function);
    return calling(rows -> Operations.withColumn(rows, origin, name, type, function));
  }

  /** Keeps the rows that the predicate accepts, with their bytes. */
  public Table filter(Fn<Row, Boolean> predicate) {
    Origin origin = Internals.declare(divvy, "filter", Role.RESIZES, predicate);
    return calling(rows -> Operations.filter(rows, origin, predicate));
  }

  /** As {@link #distinct(Keep, String...)}, keeping the first row of each key. */
  public Table distinct(String... keys) {
    return distinct(Keep.FIRST, keys);
  }

  /**
   * Keeps one row for each value of some keys, or with no key, of all columns. Nulls are equal, and
   * text that has no type is equal only if it is spelled alike. The rows that stay keep their order
   * and their bytes, and need not fit in memory.
   */
  public Table distinct(Keep keep, String... keys) {
    return then(new Distinct(List.of(keys), keep)::applyTo);
  }

  /**
   * Keeps a share of the rows at random, in their order. Unlike Spark's, it is exact to the row.
   *
   * @param by keys whose rows stay or go together. The share is then about that of the keys, and
   *     each key is decided by its value and the seed alone.
   */
  public Table sample(double fraction, long seed, String... by) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new BadInputException("the fraction of a sample must be from 0 to 1, not " + fraction);
    }
    List<String> keys = List.of(by);
    return then(
        rows ->
            keys.isEmpty()
                ? RandomSample.ofFraction(rows, fraction, seed)
                : RandomSample.ofKeys(rows, fraction, seed, keys));
  }

  /** Keeps so many rows at random, in their order; or all, if there are no more. */
  public Table sampleRows(long count, long seed) {
    if (count < 0) {
      throw new BadInputException("the rows of a sample must be 0 or more, not " + count);
    }
    return then(rows -> RandomSample.ofCount(rows, count, seed));
  }

  /** Calls the function once a partition, for rows with the same columns. */
  public Table mapPartitions(Fn<Iterator<Row>, Iterator<Row>> function) {
    return mapping(null, function);
  }

  /** Calls the function once a partition, for rows of the given columns. */
  public Table mapPartitions(Schema result, Fn<Iterator<Row>, Iterator<Row>> function) {
    return mapping(result, function);
  }

  private Table mapping(@Nullable Schema result, Fn<Iterator<Row>, Iterator<Row>> function) {
    return eachPartition(
        Internals.declare(divvy, "mapPartitions", Role.RESIZES, function),
        result,
        (rows, scope) -> function.call(rows));
  }

  /** As {@link Partitioned#mapPartitionsWith}, for rows with the same columns. */
  public <C extends @Nullable AutoCloseable> Table mapPartitionsWith(
      Fn0<C> open, Fn2<C, Iterator<Row>, Iterator<Row>> function) {
    return mappingWith(null, open, function);
  }

  /** As {@link Partitioned#mapPartitionsWith}, for rows of the given columns. */
  public <C extends @Nullable AutoCloseable> Table mapPartitionsWith(
      Schema result, Fn0<C> open, Fn2<C, Iterator<Row>, Iterator<Row>> function) {
    return mappingWith(result, open, function);
  }

  private <C extends @Nullable AutoCloseable> Table mappingWith(
      @Nullable Schema result, Fn0<C> open, Fn2<C, Iterator<Row>, Iterator<Row>> function) {
    return eachPartition(
        Internals.declare(divvy, "mapPartitionsWith", Role.RESIZES, open, function),
        result,
        (rows, scope) -> function.call(scope.own(open.call()), rows));
  }

  private Table eachPartition(
      Origin origin, @Nullable Schema result, PartitionStep.Body<Row, Iterator<Row>> body) {
    return calling(rows -> Operations.eachPartition(rows, origin, result, body));
  }

  /** As {@link #pipe(List, PipeOptions)}, with the default options. */
  public Table pipe(String... command) {
    return pipe(List.of(command), PipeOptions.defaults());
  }

  /**
   * Runs a program on each partition that has rows, with no shell, and gives the rows that it
   * prints. It gets whole records on standard input, with the header, and its partition's number in
   * {@code DIVVY_PARTITION}. A table without rows is given to one program.
   *
   * <p>The programs run when the rows or their columns are first needed. What they print is kept,
   * so no later action on this table runs them again. Only an {@linkplain TableWriter#append
   * append} does, on the files that are new. If one fails, the others are ended, and the action
   * throws a {@link dev.divvy.error.ProgramFailedException}.
   *
   * @param command the program and its arguments
   */
  public Table pipe(List<String> command, PipeOptions options) {
    PipeSpec spec = options.toSpec(command);
    return new Table(lineage.thenPiping(rows -> Pipe.run(rows, spec)));
  }

  /** These partitions, and then those of a table with the same columns, in any order. */
  public Table union(Table other) {
    return new Table(Operations.union(relation(), other.relation()));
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

  /**
   * As {@link #repartition(int, String...)}, into as many partitions as the rows need to meet a
   * target on average. Keys stay whole, so some may be larger.
   */
  public Table repartition(Target target, String... by) {
    Goal goal = Internals.goal(target);
    return goal.unit() == Goal.Unit.PARTITIONS
        ? repartition((int) goal.amount(), by)
        : repartition(by).then(rows -> rows.repartitionedTo(goal));
  }

  private Table repartition(OptionalInt count, String[] by) {
    Origin origin = Origin.of("repartition", Role.REPARTITION);
    return then(
        rows -> {
          Projection key = rows.columns().pick(List.of(by));
          KeyTypes types = rows.keyTypes();
          List<String> spelled =
              key.columns().stream()
                  .filter(column -> types.spellingOf(column) != null)
                  .map(Column::name)
                  .toList();
          return rows.then(new Verb.Repartition(origin, count, key, spelled, types.untyped()));
        });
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
    return orderedBy(new OrderSpec.Sorted(List.of(keys)));
  }

  /**
   * As {@link #sortBy}, but so that each partition has a narrow range of every key, and a filter on
   * any one of them skips most files.
   */
  public Table clusterBy(String... keys) {
    return orderedBy(new OrderSpec.Clustered(List.of(keys)));
  }

  /**
   * As {@link #sortBy}, into a uniformly random order. The same rows and seed give the same order.
   */
  public Table shuffle(long seed) {
    return orderedBy(new OrderSpec.Shuffled(seed));
  }

  /**
   * Shuffles the rows, and divides them by some weights. Unlike Spark's, each share is exact to the
   * row. Each table shuffles when it is used; {@link TableWriter#split} writes all in one go.
   */
  public List<Table> randomSplit(double[] weights, long seed) {
    SplitWeights shares = new SplitWeights(Arrays.stream(weights).boxed().toList());
    Origin origin = Origin.of("randomSplit");
    Plan<RowRef> shuffled = shuffle(seed).relation().plan();
    return IntStream.range(0, weights.length)
        .mapToObj(
            share ->
                Operations.derive(
                    relation(),
                    Verbs.measured(
                        shuffled,
                        origin,
                        OptionalInt.empty(),
                        false,
                        (sizes, job) -> shares.cut(sizes, share, 0, origin)),
                    relation().columns().all()))
        .map(Table::new)
        .toList();
  }

  private Table orderedBy(OrderSpec order) {
    return then(rows -> rows.orderedBy(order));
  }

  private Table then(Verb next) {
    return then(rows -> rows.then(next));
  }

  /** The number of partitions. It runs a job only if that depends on measuring. */
  public int getNumPartitions() {
    return relation().partitioned().getNumPartitions();
  }

  /** The rows of each partition. */
  public List<Long> partitionSizes() {
    return relation().partitioned().partitionSizes();
  }

  /** As {@link Partitioned#explain}. */
  public String explain() {
    return relation().partitioned().explain();
  }

  /** The rows, for the operations of {@link Partitioned} and {@link Keyed}. */
  public Partitioned<Row> rows() {
    Origin origin = Internals.declare(divvy, "rows", Role.OTHER);
    return Internals.from(
        divvy,
        relation()
            .unformatted()
            .plan()
            .then(
                Step.of(
                    origin,
                    RowBatches.unpacking(Operations.unformatted(relation().columns().all())))));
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
            relation().unformatted().plan().then(Step.unseen(RowBatches.viewing(needed))),
            origin,
            mapper::map));
  }

  public long count() {
    return relation().partitioned().count();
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
    return Inspection.of(Inspector.inspect(relation(), List.of(by)));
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
    TableSource source = inputOf(divvy, inputs, options).open();
    return Inspection.of(
        Triage.inspect(
            divvy,
            source,
            options.toSpec(),
            read -> columns.apply(new Table(read)).relation(),
            List.of(by)),
        DeadFiles.of(inputs, source, options.toSpec()));
  }

  /**
   * Says whether two tables hold the same rows, with duplicates counted and columns matched by
   * name. Neither has to fit in memory.
   *
   * @param ordered whether the rows must also come in the same order
   */
  public Comparison compare(Table other, boolean ordered) {
    return Comparison.of(comparerWith(other).byRows(ordered));
  }

  /**
   * As {@link #compare}, but rows are matched by a key, so that the result also says how many have
   * changed, and in which columns. A key that repeats is reported, and its equal rows match first.
   */
  public Comparison compareByKey(Table other, String... key) {
    return Comparison.of(comparerWith(other).byKey(List.of(key), null));
  }

  /**
   * As {@link #compareByKey(Table, String...)}, and hands a function the rows that differ, sorted
   * by the key, with a column {@code _side} of {@code A} or {@code B}. They are held until it
   * returns. It is not called if the two tables have other columns.
   *
   * <pre>{@code
   * old.compareByKey(migrated, List.of("id"), rows -> rows.write().parquet("diff.parquet"));
   * }</pre>
   */
  public Comparison compareByKey(Table other, List<String> key, Consumer<Table> diff) {
    Consumer<Diff> asTable =
        rows ->
            diff.accept(
                of(divvy, Schema.of(rows.columns()), rows.values().map(Row::of))
                    .sortBy(rows.order().toArray(String[]::new))
                    .coalesce(1));
    return Comparison.of(comparerWith(other).byKey(List.copyOf(key), asTable));
  }

  private Comparer comparerWith(Table other) {
    return new Comparer(lineage.inStoredUnits(), other.lineage.inStoredUnits());
  }

  /**
   * The size of the files that this table comes from, where that is also the size of their rows.
   */
  public OptionalLong estimatedBytes() {
    List<OptionalLong> sizes = relation().scans().stream().map(TableScan::plainBytes).toList();
    return sizes.contains(OptionalLong.empty())
        ? OptionalLong.empty()
        : OptionalLong.of(sizes.stream().mapToLong(OptionalLong::getAsLong).sum());
  }

  public TableWriter write() {
    return new TableWriter(lineage);
  }
}
