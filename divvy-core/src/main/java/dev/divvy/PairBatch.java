package dev.divvy;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.key.KeyValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pairs as a batch of keys beside a batch of values, which is how {@code keyBy} makes them and how
 * they wait in a shuffle. That saves an object a row, and two more where both are numbers.
 */
record PairBatch<K extends @Nullable Object, V extends @Nullable Object>(
    Batch<K> keys, Batch<V> values) implements Batch<Pair<K, V>>, KeyValue.Columns<K, V> {

  static <K extends @Nullable Object, V extends @Nullable Object> PairBatch<K, V> of(
      Batch<Pair<K, V>> pairs) {
    if (pairs instanceof PairBatch<K, V> columns) {
      return columns.packed();
    }
    @Nullable Object[] keys = new Object[pairs.rows()];
    @Nullable Object[] values = new Object[keys.length];
    for (int row = 0; row < keys.length; row++) {
      Pair<K, V> pair = pairs.get(row);

      keys[row] = pair.key();
      values[row] = pair.value();
    }
    Batch<K> first = ObjectBatch.<K>of(keys, 0).packed();
    Batch<V> second = ObjectBatch.<V>of(values, 0).packed();
    // The pairs were weighed as they came, so their weight goes to whichever half is no number.
    long weight =
        pairs.bytes() / (first instanceof NumberBatch || second instanceof NumberBatch ? 1 : 2);
    return new PairBatch<>(
        first instanceof NumberBatch ? first : ObjectBatch.of(keys, weight),
        second instanceof NumberBatch ? second : ObjectBatch.of(values, weight));
  }

  @Override
  public int rows() {
    return keys.rows();
  }

  @Override
  public long bytes() {
    return keys.bytes() + values.bytes();
  }

  @Override
  public long footprint() {
    return keys.footprint() + values.footprint();
  }

  @Override
  public Pair<K, V> get(int row) {
    return Pair.of(keys.get(row), values.get(row));
  }

  @Override
  public Batch<Pair<K, V>> select(int[] rows, int from, int to) {
    return new PairBatch<>(keys.select(rows, from, to), values.select(rows, from, to));
  }

  @Override
  public PairBatch<K, V> packed() {
    return new PairBatch<>(keys.packed(), values.packed());
  }

  @Override
  public Kind<Pair<K, V>> kind() {
    return new PairKind<>(keys.kind(), values.kind());
  }

  private record PairKind<K extends @Nullable Object, V extends @Nullable Object>(
      Kind<K> ofKeys, Kind<V> ofValues) implements Kind<Pair<K, V>> {
    @Override
    public Batch<Pair<K, V>> concat(List<Batch<Pair<K, V>>> batches) {
      return new PairBatch<>(
          ofKeys.concat(batches.stream().map(batch -> ((PairBatch<K, V>) batch).keys).toList()),
          ofValues.concat(
              batches.stream().map(batch -> ((PairBatch<K, V>) batch).values).toList()));
    }

    @Override
    public byte[] serialize(Batch<Pair<K, V>> batch) {
      byte[] first = ofKeys.serialize(((PairBatch<K, V>) batch).keys);
      byte[] second = ofValues.serialize(((PairBatch<K, V>) batch).values);
      return ByteBuffer.allocate(4 + first.length + second.length)
          .putInt(first.length)
          .put(first)
          .put(second)
          .array();
    }

    @Override
    public Batch<Pair<K, V>> deserialize(byte[] bytes) {
      int between = 4 + ByteBuffer.wrap(bytes).getInt();
      return new PairBatch<>(
          ofKeys.deserialize(Arrays.copyOfRange(bytes, 4, between)),
          ofValues.deserialize(Arrays.copyOfRange(bytes, between, bytes.length)));
    }
  }
}
