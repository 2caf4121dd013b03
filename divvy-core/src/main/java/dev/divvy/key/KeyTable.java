package dev.divvy.key;

import dev.divvy.function.Fn2;
import java.io.Serializable;
import java.util.Arrays;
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

  /**
   * The entry of a key. If the key is new, that is the old {@link #size}, and the caller must set
   * its value.
   */
  public int enter(K key) {
    return enter(key, hashOf(key));
  }

  /** Reads the slots of several hashes at once, so that their cache misses overlap. */
  void prefetch(int[] hashes, int count) {
    long[] all = slots;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += all[home(hashes[i], all)];
    }
    prefetched = sum;
  }

  int enter(K key, int hash) {
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return (int) slots[slot] - 1;
    }
    keys.set(size, key, size);
    slots[slot] = (long) hash << 32 | ++size;
    if (2 * size == slots.length) {
      grow();
    }
    return size - 1;
  }

  /**
   * Mixed again, since the keys of one partition agree in the bits that sent them there. Ids tend
   * to come in runs, so eight that are neighbours differ only in their last bits, and share a cache
   * line.
   */
  static int hashOf(@Nullable Object key) {
    if (key instanceof Long || key instanceof Integer) {
      long id = key instanceof Long wide ? wide : (Integer) key;
      return ((int) (Keys.mix(id >>> 3) >>> 33) & ~7) | ((int) id & 7);
    }
    return (int) (Keys.mix(Keys.hash(key)) >>> 33);
  }

  private static int home(int hash, long[] slots) {
    return (hash >>> Integer.numberOfLeadingZeros(slots.length)) ^ (hash & 7);
  }

  private int slotOf(K key, int hash) {
    int slot = home(hash, slots);
    for (long found; (found = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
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
          slot = (slot + 1) & (slots.length - 1);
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

  public void setValue(int entry, V value) {
    values.set(entry, value, size);
  }

  <A extends @Nullable Object> void updateValue(int entry, Fn2<V, A, V> function, A argument)
      throws Exception {
    values.update(entry, function, argument, size);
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
