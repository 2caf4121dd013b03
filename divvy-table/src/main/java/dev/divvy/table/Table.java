package dev.divvy.table;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.layout.Layout;
import dev.divvy.plan.Action;
import dev.divvy.plan.Job;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Plan;
import dev.divvy.storage.InputFile;
import dev.divvy.table.format.Suffix;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Format;
import dev.divvy.table.type.Column;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows with named columns, in partitions. Rows are decoded only when a function asks for a value.
 */
public final class Table {
  final Divvy divvy;

  /** The rows before the last verb. */
  final Plan<Tuple> base;

  final @Nullable Verb verb;
  final Supplier<List<Column>> columns;

  /** Every dataset that the rows come from. */
  final List<Dataset> datasets;

  private Table(
      Divvy divvy,
      Plan<Tuple> base,
      @Nullable Verb verb,
      Supplier<List<Column>> columns,
      List<Dataset> datasets) {
    this.divvy = divvy;
    this.base = base;
    this.verb = verb;
    this.columns = columns;
    this.datasets = datasets;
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
    Dataset dataset = new Dataset(divvy, inputs, options);
    return new Table(
        divvy, dataset.plan(Origin.of("read")), null, dataset.decoder()::columns, List.of(dataset));
  }

  /** As {@link Partitioned#coalesce(int)}. */
  public Table coalesce(int count) {
    return then(new Verb.Coalesce(Origin.of("coalesce"), Layout.checkCount(count)));
  }

  /** As {@link Partitioned#repartition(int)}. */
  public Table repartition(int count) {
    return then(
        new Verb.Repartition(Origin.of("repartition"), OptionalInt.of(Layout.checkCount(count))));
  }

  /** As {@link Partitioned#repartition(int)}, with one partition for each 128 MB. */
  public Table repartition() {
    return then(new Verb.Repartition(Origin.of("repartition"), OptionalInt.empty()));
  }

  /** As {@link Partitioned#rebalance(int)}. */
  public Table rebalance(int count) {
    return rebalance(Target.partitions(count));
  }

  /** As {@link Partitioned#rebalance(Target)}. Just before a write, bytes are those on disk. */
  public Table rebalance(Target target) {
    return then(new Verb.Rebalance(Origin.of("rebalance"), target.goal()));
  }

  private Table then(Verb next) {
    return new Table(divvy, plan(), next, columns, datasets);
  }

  private Plan<Tuple> plan() {
    return verb == null ? base : verb.apply(base);
  }

  public long count() {
    return divvy.from(plan()).count();
  }

  /** The rows of each partition. */
  public List<Long> partitionSizes() {
    return divvy.from(plan()).partitionSizes();
  }

  /**
   * Reads the files that this table comes from, and says what their sizes are and what is amiss.
   */
  public Inspection inspect() {
    try (Job job = divvy.runner().startJob("inspect")) {
      job.run("inspect", base, Action.count());
      return Inspection.of(datasets, job, Format.CSV);
    }
  }

  /**
   * The size of the files that this table comes from, where that is also the size of their rows.
   */
  public OptionalLong estimatedBytes() {
    List<InputFile> files = datasets.stream().flatMap(dataset -> dataset.files().stream()).toList();
    return files.stream()
            .anyMatch(
                file -> file.isStream() || Suffix.compressionOf(file.name()) != Compression.NONE)
        ? OptionalLong.empty()
        : OptionalLong.of(files.stream().mapToLong(InputFile::size).sum());
  }

  public TableWriter write() {
    return new TableWriter(this);
  }
}
