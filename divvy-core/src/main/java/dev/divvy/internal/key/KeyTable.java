package dev.divvy.internal.key;

import static java.util.Objects.requireNonNull;

import dev.divvy.function.Fn2;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from keys to values, in flat arrays so that an entry costs no object. Entries are
 * numbered in the order of their arrival.
 *
 * <p>A hash has two halves. The upper one chooses the first slot. For a whole number it is a
 * multiple of the golden ratio, which spreads keys at even distances, as most ids are, with hardly
 * a collision. The lower half is well mixed and chooses the further slots, so that keys which do
 * collide there lose only one try.
 *
 * @param <K> the keys, compared as {@link Keys} does
 * @param <V> the values
 */
public final class KeyTable<K extends @Nullable Object, V extends @Nullable Object>
    implements Serializable {
  /** The arrays' share of an entry, when they are about half full. */
  static final int ENTRY_BYTES = 40;

  /** The most keys that are looked up together. */
  static final int GROUP = 256;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** Ids tend to come in runs, so this many neighbours share a cache line. */
  private static final int RUN = 16;

  private static final int RUN_BITS = Integer.numberOfTrailingZeros(RUN);

  /** So many keys stay in the processor's cache by themselves. */
  private static final int CACHED_KEYS = 8192;

  /** A slot holds its entry plus one, and in the bits above that some of the hash. Zero is free. */
  private int[] slots = new int[RUN];

  private long[] hashes = new long[RUN / 2];
  private final Cells<K> keys = new Cells<>(RUN / 2);
  private final Cells<V> values = new Cells<>(RUN / 2);

  private int size;

  /** Scratch for {@link #enterAll}. */
  private final long[] hashesOfGroup = new long[GROUP];

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
  private int prefetched;

  public int size() {
    return size;
  }

  /** The entry of a key, or -1. */
  public int find(K key) {
    return entryAt(slotOf(key, hashOf(key)));
  }

  /** The value of a key. A new key gets the one that {@code create} makes. */
  public V valueOf(K key, Supplier<V> create) {
    int entry = enter(key, hashOf(key));
    if (entry < 0) {
      setValue(~entry, create.get());
    }
    return value(entry < 0 ? ~entry : entry);
  }

  /** The entry of a key. For a new key it is the complement, and the caller must set its value. */
  int enter(K key, long hash) {
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return entryAt(slot);
    }
    keys.set(size, key, size);
    return take(slot, hash);
  }

  /** Enters a group of keys in order, and gives the entry of each as {@link #enter} does. */
  void enterAll(Batch<K> some, int from, int count, int[] entries) {
    long[] longs = NumberBatch.longsOf(some);
    if (longs != null && hasLongKeys()) {
      enterLongs(longs, from, count, entries);
      return;
    }
    for (int i = 0; i < count; i++) {
      hashesOfGroup[i] = hashOf(some.get(from + i));
    }
    // The slots are first only read, so that their cache misses overlap.
    int sum = 0;
    for (int i = size > CACHED_KEYS ? 0 : count; i < count; i++) {
      sum += slots[home(hashesOfGroup[i], slots)];
    }
    prefetched = sum;
    for (int i = 0; i < count; i++) {
      entries[i] = enter(some.get(from + i), hashesOfGroup[i]);
    }
  }

  /** Reads all first slots before it looks at any, so that their cache misses overlap. */
  private void enterLongs(long[] longs, int from, int count, int[] entries) {
    int[] all = slots;
    for (int i = 0; i < count; i++) {
      entries[i] = (all[home(upperHalfOf(longs[from + i]), all)] & (all.length - 1)) - 1;
    }
    long[] known = requireNonNull(keys.longs());
    for (int i = 0; i < count; i++) {
      if (entries[i] < 0 || known[entries[i]] != longs[from + i]) {
        entries[i] = enterLong(longs[from + i]);
      }
    }
  }

  private int enterLong(long key) {
    long[] known = requireNonNull(keys.longs());
    long hash = hashOfLong(key);
    int slot = home(hash, slots);
    for (; slots[slot] != 0; slot = after(slot, hash)) {
      if (mayHold(slot, hash) && known[entryAt(slot)] == key) {
        return entryAt(slot);
      }
    }
    known[size] = key;
    return take(slot, hash);
  }

  private int take(int slot, long hash) {
    hashes[size] = hash;
    fill(slot, size++);
    if (size == hashes.length) {
      reserve(2 * size);
    }
    return ~(size - 1);
  }

  /** Mixed again, since the keys of one partition agree in the bits that sent them there. */
  static long hashOf(@Nullable Object key) {
    return key instanceof Long || key instanceof Integer
        ? hashOfLong(((Number) key).longValue())
        : Keys.mix(Keys.hash(key));
  }

  private static long hashOfLong(long id) {
    return upperHalfOf(id) | (Keys.mix(id) >>> 32);
  }

  private static long upperHalfOf(long id) {
    long inRun = id & (RUN - 1);
    return (((id >>> RUN_BITS) * GOLDEN_RATIO) & (-(long) RUN << 32)) | (inRun << 32);
  }

  private static int home(long hash, int[] slots) {
    int upper = (int) (hash >>> 32);
    return (upper >>> (Integer.numberOfLeadingZeros(slots.length) + 1)) ^ (upper & (RUN - 1));
  }

  /** The step is odd, so that it reaches every slot. */
  private int after(int slot, long hash) {
    return (slot + ((int) hash | 1)) & (slots.length - 1);
  }

  private int entryAt(int slot) {
    return (slots[slot] & (slots.length - 1)) - 1;
  }

  private boolean mayHold(int slot, long hash) {
    return ((slots[slot] ^ (int) hash) & -slots.length) == 0;
  }

  private void fill(int slot, int entry) {
    slots[slot] = ((int) hashes[entry] & -slots.length) | (entry + 1);
  }

  private int slotOf(K key, long hash) {
    int slot = home(hash, slots);
    while (slots[slot] != 0 && !(mayHold(slot, hash) && keys.matches(entryAt(slot), key))) {
      slot = after(slot, hash);
    }
    return slot;
  }

  /** Makes room for so many keys in all. */
  void reserve(int count) {
    if (count <= hashes.length) {
      return;
    }
    int capacity = Integer.highestOneBit(count - 1) << 1;
    slots = new int[2 * capacity];
    hashes = Arrays.copyOf(hashes, capacity);
    keys.grow(capacity);
    values.grow(capacity);
    for (int entry = 0; entry < size; entry++) {
      int slot = home(hashes[entry], slots);
      while (slots[slot] != 0) {
        slot = after(slot, hashes[entry]);
      }
      fill(slot, entry);
    }
  }

  boolean hasLongKeys() {
    return keys.longs() != null;
  }

  public K key(int entry) {
    return keys.get(entry);
  }

  public V value(int entry) {
    return values.get(entry);
  }

  void addKeyTo(int entry, ObjectBatch.Builder<K> someKeys) {
    keys.addTo(entry, someKeys);
  }

  void addTo(int entry, ObjectBatch.Builder<K> someKeys, ObjectBatch.Builder<V> someValues) {
    addKeyTo(entry, someKeys);
    values.addTo(entry, someValues);
  }

  void setValue(int entry, V value) {
    values.set(entry, value, size);
  }

  <A extends @Nullable Object> void updateValue(int entry, Fn2<V, A, V> function, A argument)
      throws Exception {
    values.update(entry, function, argument, size);
  }

  void updateValues(int[] entries, Fn2<V, Long, V> function, long[] arguments, int from, int count)
      throws Exception {
    values.update(entries, function, arguments, from, count, size);
  }

  /** The lower half of an entry's hash. */
  int mixedHash(int entry) {
    return (int) hashes[entry];
  }

  /** The entries by their {@link #mixedHash}, and by arrival where that is equal. */
  int[] inHashOrder() {
    long[] sorted = new long[size];
    Arrays.setAll(sorted, entry -> (long) mixedHash(entry) << 32 | entry);
    Arrays.sort(sorted);
    int[] order = new int[size];
    Arrays.setAll(order, i -> (int) sorted[i]);
    return order;
  }
}
