package dev.divvy.internal.engine;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Engine;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.StageRecord;
import dev.divvy.internal.spill.BlockStore;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.report.Progress;
import dev.divvy.report.Stage;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plan into nested readers. A shuffle has to be whole before anyone reads it, so meeting
 * one runs a stage; everything between two shuffles is pulled by one task a partition.
 */
final class EmbeddedSession implements Engine.Session {
  /** How much of its next partition a task may have read while it is busy with the one before. */
  private static final long READ_AHEAD_BYTES = 2 << 20;

  private final Workers workers;
  private final BlockStore store;
  private final long workingMemory;
  private final Consumer<Progress> listener;
  private final LongAdder spilledRows = new LongAdder();
  private final SpillableBuffer buffer;
  private final IdentityHashMap<Plan<?>, PartitionReader<?>> readers = new IdentityHashMap<>();
  private final List<StageRecord> stages = new ArrayList<>();

  EmbeddedSession(
      Workers workers, BlockStore store, long workingMemory, Consumer<Progress> listener) {
    this.workers = workers;
    this.store = store;
    this.workingMemory = workingMemory;
    this.listener = listener;
    this.buffer = openBuffer();
  }

  private SpillableBuffer openBuffer() {
    return store.openBuffer(spilledRows::add);
  }

  @Override
  public <T extends @Nullable Object, R> List<R> run(
      String name, Plan<T> plan, int from, int to, Action<T, R> action) {
    return stage(name, null, plan, from, to, action);
  }

  @Override
  public <T extends @Nullable Object, R> List<R> probe(Plan<T> plan, Action<T, R> action) {
    return new StageRun("", workers, workingMemory, this::openBuffer, progress -> {})
        .run(reader(plan), 0, count(plan), action);
  }

  private <T extends @Nullable Object, R> List<R> stage(
      String name,
      Plan.@Nullable Shuffle<T> into,
      Plan<T> plan,
      int from,
      int to,
      Action<T, R> action) {
    PartitionReader<T> reader = reader(plan);
    StageRun run = new StageRun(name, workers, workingMemory, this::openBuffer, listener);
    List<R> results = run.run(reader, from, to, action);
    Stage stage =
        new Stage(name, run.work(), into == null ? 0 : run.rows(), spilledRows.sumThenReset());
    stages.add(new StageRecord(stage, plan, into, run.notes()));

    return results;
  }

  @Override
  public <T extends @Nullable Object, G> Measurement<T, G> measure(
      String name, Plan<T> plan, Action<T, G> gauge) {
    if (isHeld(plan)) {
      return new Measurement<>(plan, probe(plan, gauge));
    }
    HeldRows<T> held = new HeldRows<>(count(plan));
    List<G> readings =
        run(
            name,
            plan,
            0,
            count(plan),
            (partition, blocks, task) -> {
              Cursor<Block<T>> kept = blocks.peek(block -> held.add(partition, buffer.keep(block)));
              G reading = gauge.run(partition, kept, task);
              kept.drain(unseen -> {});
              return reading;
            });
    return new Measurement<>(new Plan.Source<>("held rows", count(plan), held), readings);
  }

  private static boolean isHeld(Plan<?> plan) {
    if (plan instanceof Plan.Source<?> source) {
      return source.reader() instanceof HeldRows;
    }
    return plan instanceof Plan.Shuffle
        || (plan instanceof Plan.Regroup<?> regroup && isHeld(regroup.parent()));
  }

  @Override
  public <T extends @Nullable Object> Engine.Persisted<T> persist(String name, Plan<T> plan) {
    SpillableBuffer lasting = openBuffer();
    HeldRows<T> held = new HeldRows<>(count(plan));
    try {
      run(
          name,
          plan,
          0,
          count(plan),
          (partition, blocks, task) -> {
            // A reference may point into this session's spill file, so everything is loaded.
            blocks.flatMap(Block::load).drain(batch -> held.add(partition, lasting.keep(batch)));
            return partition;
          });
    } catch (RuntimeException | Error e) {
      lasting.close();
      throw e;
    }
    return new Engine.Persisted<>(
        new Plan.Source<>("cached rows", count(plan), held), lasting::close);
  }

  private <T extends @Nullable Object> PartitionReader<T> reader(Plan<T> plan) {
    @SuppressWarnings("unchecked") // A reader is stored under the plan that it reads.
    PartitionReader<T> reader = (PartitionReader<T>) readers.get(plan);
    if (reader == null) {
      reader =
          plan.<PartitionReader<T>>match(
              Plan.Source::reader,
              this::narrow,
              this::regroup,
              this::shuffle,
              this::zip,
              this::union);
      readers.put(plan, reader);
    }
    return reader;
  }

  private <S extends @Nullable Object, T extends @Nullable Object> PartitionReader<T> narrow(
      Plan.Narrow<S, T> narrow) {
    PartitionReader<S> parent = input(narrow.parent());
    return (partition, task) -> narrow.step().apply(partition, parent.open(partition, task), task);
  }

  private <A extends @Nullable Object, B extends @Nullable Object, T extends @Nullable Object>
      PartitionReader<T> zip(Plan.Zip<A, B, T> zip) {
    PartitionReader<A> left = input(zip.left());
    PartitionReader<B> right = input(zip.right());
    return (partition, task) ->
        zip.zipper()
            .apply(partition, left.open(partition, task), right.open(partition, task), task);
  }

  private <T extends @Nullable Object> PartitionReader<T> input(Plan<T> plan) {
    PartitionReader<T> reader = reader(plan);
    boolean isBare = plan.isBare();
    return (partition, task) -> task.input(() -> reader.open(partition, task), isBare);
  }

  private <T extends @Nullable Object> PartitionReader<T> regroup(Plan.Regroup<T> regroup) {
    PartitionReader<T> parent = reader(regroup.parent());
    boolean readAhead = isPureInput(regroup.parent());
    return (partition, task) -> {
      Cursor<Slice> slices = Cursor.over(regroup.outputs().get(partition));
      return readAhead
          ? task.mapAhead(slices, slice -> started(parent.open(slice, task)))
              .flatMap(blocks -> blocks)
          : slices.flatMap(slice -> parent.open(slice, task));
    };
  }

  private static boolean isPureInput(Plan<?> plan) {
    return plan instanceof Plan.Narrow<?, ?> narrow
        ? narrow.step().isPure() && isPureInput(narrow.parent())
        : plan instanceof Plan.Source && !isHeld(plan);
  }

  /** Returns the same blocks, with the first of them already read. */
  private static <T extends @Nullable Object> Cursor<Block<T>> started(Cursor<Block<T>> blocks) {
    List<Block<T>> first = new ArrayList<>();
    try {
      for (long bytes = 0; bytes < READ_AHEAD_BYTES; ) {
        Block<T> block = blocks.next();
        if (block == null) {
          break;
        }
        first.add(block);
        bytes += block.bytes();
      }
    } catch (RuntimeException | Error e) {
      blocks.close();
      throw e;
    }
    return blocks.after(first);
  }

  private <T extends @Nullable Object> PartitionReader<T> shuffle(Plan.Shuffle<T> shuffle) {
    Plan<T> parent = shuffle.parent();
    String name = shuffle.origin().name() + ": shuffle";
    return new ShuffledRows<>(
        shuffle,
        stage(name, shuffle, parent, 0, count(parent), ShuffledRows.writer(shuffle, buffer)));
  }

  private <T extends @Nullable Object> PartitionReader<T> union(Plan.Union<T> union) {
    List<PartitionReader<T>> members = union.members().stream().map(this::reader).toList();
    long[] starts =
        Layout.runningTotals(union.members().stream().mapToLong(EmbeddedSession::count).toArray());
    return (partition, task) -> {
      int member = PrefixWeights.lastAtMost(starts, partition);
      return members.get(member).open(partition - (int) starts[member], task);
    };
  }

  private static int count(Plan<?> plan) {
    return plan.partitions().orElseThrow();
  }

  @Override
  public List<StageRecord> stages() {
    return List.copyOf(stages);
  }

  @Override
  public void close() {
    readers.clear();
    buffer.close();
  }
}
