package dev.divvy;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code collect}. It reads from the batches that the tasks made, because filling one
 * huge array costs the garbage collector as much as a simple job does. Changing it makes that copy.
 */
final class Collected<T extends @Nullable Object> extends AbstractList<T>
    implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1;

  private final transient List<Batch<T>> batches;
  private final transient long[] rowsBefore;
  private transient @Nullable List<T> copy;

  /** Where the last read was. It is only a hint, so threads may race for it. */
  private transient int latest;

  Collected(List<Batch<T>> batches) {
    this.batches = batches;
    this.rowsBefore = Layout.runningTotals(batches.stream().mapToLong(Batch::rows).toArray());
    if (rowsBefore[batches.size()] > Integer.MAX_VALUE) {
      throw new BadInputException("there are more rows than a list can hold; use toLocalIterator");
    }
  }

  @Override
  public int size() {
    return copy != null ? copy.size() : (int) rowsBefore[batches.size()];
  }

  @Override
  public T get(int index) {
    if (copy != null) {
      return copy.get(index);
    }
    int batch = latest;
    if (Objects.checkIndex(index, size()) < rowsBefore[batch] || index >= rowsBefore[batch + 1]) {
      batch = PrefixWeights.lastAtMost(rowsBefore, index);
      latest = batch;
    }
    return batches.get(batch).get(index - (int) rowsBefore[batch]);
  }

  private List<T> changeable() {
    if (copy == null) {
      copy = new ArrayList<>(this);
    }
    return copy;
  }

  @Override
  public T set(int index, T row) {
    return changeable().set(index, row);
  }

  @Override
  public void add(int index, T row) {
    modCount++;
    changeable().add(index, row);
  }

  @Override
  public T remove(int index) {
    modCount++;
    return changeable().remove(index);
  }

  @Override
  public boolean removeIf(Predicate<? super T> unwanted) {
    modCount++;
    return changeable().removeIf(unwanted);
  }

  @Override
  protected void removeRange(int from, int to) {
    modCount++;
    changeable().subList(from, to).clear();
  }

  private Object writeReplace() {
    return new ArrayList<>(this);
  }
}
