package dev.divvy;

import dev.divvy.function.Fn;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.step.Checked;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The partitioners that come with Divvy. */
final class Partitioners {
  private Partitioners() {}

  @SuppressWarnings("unchecked") // As in Spark, a key that is not comparable fails when compared.
  static <K extends @Nullable Object> Comparator<K> naturalOrder(boolean ascending) {
    Comparator<?> order = ascending ? Natural.ORDER : Natural.ORDER.reversed();
    return (Comparator<K>) order;
  }

  private enum Natural implements Comparator<@Nullable Comparable<Object>> {
    ORDER;

    @Override
    public int compare(@Nullable Comparable<Object> a, @Nullable Comparable<Object> b) {
      return a == null || b == null ? Boolean.compare(a != null, b != null) : a.compareTo(b);
    }
  }

  record Hash<K extends @Nullable Object>(int numPartitions) implements Partitioner<K> {
    @Override
    public int getPartition(K key) {
      return Math.floorMod(Keys.placement(key), numPartitions);
    }

    /** The same for keys that have no boxes. */
    void placeAll(long[] keys, int[] places) {
      for (int row = 0; row < places.length; row++) {
        places[row] = Math.floorMod(Long.hashCode(keys[row]), numPartitions);
      }
    }
  }

  record Range<K extends @Nullable Object>(List<K> upperBounds, Comparator<? super K> order)
      implements Partitioner<K> {
    @Override
    public int numPartitions() {
      return upperBounds.size() + 1;
    }

    @Override
    public int getPartition(K key) {
      int low = 0;
      int high = upperBounds.size();
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (order.compare(upperBounds.get(middle), key) < 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  }

  record Custom<K extends @Nullable Object>(int numPartitions, Fn<? super K, Integer> place)
      implements Partitioner<K> {
    @Override
    public int getPartition(K key) {
      return Checked.call(() -> place.call(key));
    }
  }
}
