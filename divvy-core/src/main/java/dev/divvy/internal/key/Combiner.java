package dev.divvy.internal.key;

import static java.util.Objects.requireNonNull;

import dev.divvy.function.Fn2;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Boxes;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.block.SizeEstimator;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.Scope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Combines values by key within a task's working memory. Every by-key operation and every join that
 * shuffles is this one class with other functions.
 *
 * <p>A full table is either handed on as it is, to be finished after a shuffle, or spilled in hash
 * order, to be merged at the end. Either way the keys come out in the order of their first arrival,
 * so whether anything was spilled cannot be seen.
 *
 * @param <K> the keys
 * @param <C> the results
 */
public final class Combiner<K extends @Nullable Object, C extends @Nullable Object> {
  /** Results are weighed after 1, 2, 4 values and so on up to this gap; then after a tenth more. */
  private static final int SHORT_GAP = 16;

  private static final int MAX_GAP = 16_384;

  private static final int GROUP = KeyTable.GROUP;

  private record Entry<K extends @Nullable Object, C extends @Nullable Object>(
      int hash, long arrival, K key, C result) {}

  private final Fn2<C, C, C> merge;
  private final Scope scope;
  private final long memory;
  private final SortedRuns<Entry<K, C>> runs;
  private final SizeEstimator.Sampler keyWeights = new SizeEstimator.Sampler();
  private final SizeEstimator.Sampler valueWeights = new SizeEstimator.Sampler();

  // Scratch for one group of rows.
  private final int[] entries = new int[GROUP];

  private KeyTable<K, C> table = new KeyTable<>();

  /** The keys that have a result. The table is given those of a whole group first. */
  private int begun;

  private long spilledKeys;
  private long values;
  private long nextWeighing;
  private long keyBytes;
  private long resultBytes;

  public Combiner(Fn2<C, C, C> merge, Scope scope) {
    this.merge = merge;
    this.scope = scope;
    this.memory = scope.task().workingMemory();
    this.runs = new SortedRuns<>((a, b) -> Integer.compare(a.hash(), b.hash()), scope);
  }

  /** Adds rows until the table is full, and says whether it is. If not, the rows have run out. */
  public <V extends @Nullable Object> boolean fill(
      RowIterator<? extends KeyValue<K, V>> rows, Aggregator<V, C> aggregator) throws Exception {
    while (rows.hasNext()) {
      RowIterator.Span<? extends KeyValue<K, V>> group =
          rows.nextSpan(hasRoomForGroup() ? GROUP : 1);
      if (group.batch() instanceof KeyValue.Columns<?, ?> columns) {
        addColumns(columns, group.from(), group.count(), aggregator);
      } else {
        addRows(group, aggregator);
      }
      if (keyBytes + resultBytes > memory) {
        return true;
      }
    }
    return false;
  }

  /**
   * Rows go faster in groups, but where one result is large, each must be weighed before the next.
   */
  private boolean hasRoomForGroup() {
    long used = keyBytes + resultBytes;
    return table.size() > 0 && used / table.size() * GROUP < memory - used;
  }

  private <V extends @Nullable Object> void addRows(
      RowIterator.Span<? extends KeyValue<K, V>> rows, Aggregator<V, C> aggregator)
      throws Exception {
    Object[] group = new Object[rows.count()];
    rows.batch().copy(rows.from(), group.length, group);
    @Nullable Object[] keys = new Object[group.length];
    for (int i = 0; i < group.length; i++) {
      keys[i] = ((KeyValue<?, ?>) group[i]).key();
    }
    table.enterAll(ObjectBatch.of(keys, 0), 0, keys.length, entries);
    for (int i = 0; i < group.length; i++) {
      @SuppressWarnings("unchecked") // It came from the rows.
      KeyValue<K, V> row = (KeyValue<K, V>) group[i];
      add(entries[i], row.value(), aggregator);
    }
  }

  /** Takes the entry as {@link KeyTable#enter} gives it. */
  private <V extends @Nullable Object> void add(int entry, V value, Aggregator<V, C> aggregator)
      throws Exception {
    if (entry < 0) {
      begin(~entry, value, aggregator);
    } else {
      table.updateValue(entry, aggregator.add(), value);
    }
    if (aggregator.keepsValues()) {
      resultBytes += valueWeights.weigh(value);
    } else if (++values >= nextWeighing) {
      weighResults(entry < 0 ? ~entry : entry);
    }
  }

  /** Makes no pairs, and no boxes for longs, which would take most of the time. */
  @SuppressWarnings("unchecked") // The columns are those of the rows.
  private <V extends @Nullable Object> void addColumns(
      KeyValue.Columns<?, ?> columns, int from, int count, Aggregator<V, C> aggregator)
      throws Exception {
    Batch<K> keys = (Batch<K>) columns.keys();
    long[] longs = aggregator.keepsValues() ? null : NumberBatch.longsOf(columns.values());
    table.enterAll(keys, from, count, entries);
    int repeats = longs == null ? 0 : count - (table.size() - begun);
    for (int i = 0; i < count && repeats < count; i++) {
      if (entries[i] < 0 || longs == null) {
        add(entries[i], (V) columns.values().get(from + i), aggregator);
      }
    }
    if (longs != null && repeats > 0) {
      table.updateValues(entries, (Fn2<C, Long, C>) aggregator.add(), longs, from, count);
      if ((values += repeats) >= nextWeighing) {
        weighResults(Math.max(entries[count - 1], ~entries[count - 1]));
      }
    }
  }

  private <V extends @Nullable Object> void begin(int entry, V value, Aggregator<V, C> aggregator)
      throws Exception {
    table.setValue(entry, aggregator.create().call(value));
    begun++;
    keyBytes +=
        KeyTable.ENTRY_BYTES
            + (table.hasLongKeys() ? Boxes.LONG.bytes() : keyWeights.weigh(table.key(entry)))
            + (aggregator.keepsValues() ? 56 : 0);
  }

  /** A sample would miss one hot key among many, but the latest value probably belongs to it. */
  private void weighResults(int latest) {
    SizeEstimator footprint = new SizeEstimator();
    long others =
        begun == 1 ? 0 : footprint.mean(begun - 1, i -> table.value(i < latest ? i : i + 1));
    resultBytes = others * (begun - 1) + footprint.of(table.value(latest));
    nextWeighing = values + Math.max(Math.min(values, SHORT_GAP), Math.min(values / 10, MAX_GAP));
  }

  private KeyTable<K, C> takeTable() {
    KeyTable<K, C> full = table;
    table = new KeyTable<>();
    begun = 0;
    values = 0;
    nextWeighing = 0;
    keyBytes = 0;
    resultBytes = 0;
    return full;
  }

  /** Empties the table, and returns its keys beside their unfinished results. */
  public <R> Cursor<R> handOnColumns(BiFunction<Batch<K>, Batch<C>, R> pairs) {
    KeyTable<K, C> full = takeTable();
    ObjectBatch.Builder<K> keys = new ObjectBatch.Builder<>();
    ObjectBatch.Builder<C> results = new ObjectBatch.Builder<>();
    int[] next = {0};
    return () -> {
      while (next[0] < full.size() && !keys.isFull() && !results.isFull()) {
        full.addTo(next[0]++, keys, results);
      }
      Batch<K> some = keys.build();
      return some == null ? null : pairs.apply(some, requireNonNull(results.build()));
    };
  }

  private <R> Iterator<R> handOn(BiFunction<K, C, R> pair) {
    KeyTable<K, C> full = takeTable();
    return Iterators.indexed(full.size(), entry -> pair.apply(full.key(entry), full.value(entry)));
  }

  /** Empties the table to disk. One key's result cannot be made smaller, and stays. */
  public void spill() {
    if (table.size() > 1) {
      spillAll();
    }
  }

  private void spillAll() {
    KeyTable<K, C> full = takeTable();
    long before = spilledKeys;
    spilledKeys += full.size();
    int[] order = full.inHashOrder();
    runs.spill(
        Iterators.indexed(
            order.length,
            i ->
                new Entry<>(
                    full.mixedHash(order[i]),
                    before + order[i],
                    full.key(order[i]),
                    full.value(order[i]))));
  }

  /** One result for each key that was ever added. */
  public <R> Iterator<R> finish(BiFunction<K, C, R> pair) {
    if (runs.isEmpty()) {
      return handOn(pair);
    }
    spillAll();
    Iterator<Entry<K, C>> inOrder =
        SortedRuns.sort(mergeRuns(), Comparator.comparingLong(Entry::arrival), scope);
    return Iterators.map(inOrder, entry -> pair.apply(entry.key(), entry.result()));
  }

  private Iterator<Entry<K, C>> mergeRuns() {
    Cursor<Entry<K, C>> merged = Cursor.pulling(runs.merged());
    return Iterators.chain(
        new Callable<@Nullable Iterator<Entry<K, C>>>() {
          private @Nullable Entry<K, C> next = merged.next();

          /** Merges the entries of one hash, which may be those of several keys. */
          @Override
          public @Nullable Iterator<Entry<K, C>> call() throws Exception {
            List<Entry<K, C>> group = new ArrayList<>(1);
            for (;
                next != null && (group.isEmpty() || group.get(0).hash() == next.hash());
                next = merged.next()) {
              mergeInto(group, next);
            }
            return group.isEmpty() ? null : group.iterator();
          }
        });
  }

  private void mergeInto(List<Entry<K, C>> group, Entry<K, C> more) throws Exception {
    for (int i = 0; i < group.size(); i++) {
      Entry<K, C> entry = group.get(i);
      if (Keys.equal(entry.key(), more.key())) {
        group.set(
            i,
            new Entry<>(
                entry.hash(),
                entry.arrival(),
                entry.key(),
                merge.call(entry.result(), more.result())));
        return;
      }
    }
    group.add(more);
  }
}
