package dev.divvy.table.internal.value;

import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Large arrays of one size, for any thread. One that is used again grows old, and the collector
 * then stops copying it. Those that wait here can still be collected.
 */
public final class ArrayPool {
  private final Deque<WeakReference<byte[]>> idle = new ConcurrentLinkedDeque<>();
  private final int size;

  public ArrayPool(int size) {
    this.size = size;
  }

  /** An array that may hold anything. */
  public byte[] take() {
    for (WeakReference<byte[]> next = idle.poll(); next != null; next = idle.poll()) {
      byte[] bytes = next.get();
      if (bytes != null) {
        return bytes;
      }
    }
    return new byte[size];
  }

  /** Takes back an array, once, which nobody may use any more. */
  public void give(byte[] bytes) {
    idle.push(new WeakReference<>(bytes));
  }
}
