package dev.divvy.internal.key;

import dev.divvy.function.Fn2;
import dev.divvy.internal.block.ObjectBatch;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from keys to values, in flat arrays so that an entry costs no object. Entries are
 * numbered in the order of their arrival.
 *
 * @param <K> the keys, compared as {@link Keys} does
 * @param <V> the values
 */
public final class KeyTable<K extends @Nullable Object, V extends @Nullable Object>
    implements Serializable {
  /** The arrays' share of an entry, when they are about half full. */
  static final int ENTRY_BYTES = 40;

  /**
   * Past a whole run of neighbours, which would otherwise be probed one by one. Odd, so that it
   * reaches every slot.
   */
  private static final int STEP = 9;

  /** So many keys stay in the processor's cache by themselves. */
  private static final int CACHED_KEYS = 8192;

  /** A slot holds half of a key's hash, and then its entry plus one. Zero is free. */
  private long[] slots = new long[16];

  private final Cells<K> keys = new Cells<>(8);
  private final Cells<V> values = new Cells<>(8);

  private int size;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
  private long prefetched;

  public int size() {
    return size;
  }

  /** The entry of a key, or -1. */
  public int find(K key) {
    return (int) slots[slotOf(key, hashOf(key))] - 1;
  }

  /** The value of a key. A new key gets the one that {@code create} makes. */
  public V valueOf(K key, Supplier<V> create) {
    int entry = enter(key, hashOf(key));
    if (entry < 0) {
      setValue(~entry, create.get());
    }
    return value(entry < 0 ? ~entry : entry);
  }

  /** Reads the slots of several hashes at once, so that their cache misses overlap. */
  void prefetch(int[] hashes, int count) {
    long[] all = slots;
    long sum = 0;
    for (int i = size > CACHED_KEYS ? 0 : count; i < count; i++) {
      sum += all[home(hashes[i], all)];
    }
    prefetched = sum;
  }

  /** The entry of a key. For a new key it is the complement, and the caller must set its value. */
  int enter(K key, int hash) {
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return (int) slots[slot] - 1;
    }
    keys.set(size, key, size);
    return take(slot, hash);
  }

  /** As {@link #enter}, for a key that is a {@code Long}. */
  @SuppressWarnings("unchecked") // It is a key.
  int enterLong(long key, int hash) {
    long[] known = keys.longs();
    if (known == null) {
      return enter((K) Long.valueOf(key), hash);
    }
    int slot = home(hash, slots);
    for (long found; (found = slots[slot]) != 0; slot = (slot + STEP) & (slots.length - 1)) {
      if ((int) (found >>> 32) == hash && known[(int) found - 1] == key) {
        return (int) found - 1;
      }
    }
    known[size] = key;
    return take(slot, hash);
  }

  private int take(int slot, int hash) {
    slots[slot] = (long) hash << 32 | ++size;
    if (2 * size == slots.length) {
      grow();
    }
    return ~(size - 1);
  }

  /**
   * Mixed again, since the keys of one partition agree in the bits that sent them there. Ids tend
   * to come in runs, so eight that are neighbours differ only in their last bits, and share a cache
   * line.
   */
  static int hashOf(@Nullable Object key) {
    if (key instanceof Long || key instanceof Integer) {
      return hashOfLong(((Number) key).longValue());
    }
    return (int) (Keys.mix(Keys.hash(key)) >>> 33);
  }

  static int hashOfLong(long id) {
    return ((int) (Keys.mix(id >>> 3) >>> 33) & ~7) | ((int) id & 7);
  }

  private static int home(int hash, long[] slots) {
    return (hash >>> Integer.numberOfLeadingZeros(slots.length)) ^ (hash & 7);
  }

  private int slotOf(K key, int hash) {
    int slot = home(hash, slots);
    for (long found; (found = slots[slot]) != 0; slot = (slot + STEP) & (slots.length - 1)) {
      if ((int) (found >>> 32) == hash && keys.matches((int) found - 1, key)) {
        break;
      }
    }
    return slot;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    keys.grow(old.length);
    values.grow(old.length);
    for (long found : old) {
      if (found != 0) {
        int slot = home((int) (found >>> 32), slots);
        while (slots[slot] != 0) {
          slot = (slot + STEP) & (slots.length - 1);
        }
        slots[slot] = found;
      }
    }
  }

  public K key(int entry) {
    return keys.get(entry);
  }

  public V value(int entry) {
    return values.get(entry);
  }

  void addTo(int entry, ObjectBatch.Builder<K> someKeys, ObjectBatch.Builder<V> someValues) {
    keys.addTo(entry, someKeys);
    values.addTo(entry, someValues);
  }

  void setValue(int entry, V value) {
    values.set(entry, value, size);
  }

  <A extends @Nullable Object> void updateValue(int entry, Fn2<V, A, V> function, A argument)
      throws Exception {
    values.update(entry, function, argument, size);
  }

  void updateValues(int[] entries, Fn2<V, Long, V> function, long[] arguments, int count)
      throws Exception {
    values.update(entries, function, arguments, count, size);
  }

  /** The entries by their hash, and by arrival where that is equal. */
  int[] inHashOrder() {
    long[] sorted = Arrays.stream(slots).filter(slot -> slot != 0).toArray();
    Arrays.sort(sorted);
    int[] order = new int[size];
    Arrays.setAll(order, i -> (int) sorted[i] - 1);
    return order;
  }
}
