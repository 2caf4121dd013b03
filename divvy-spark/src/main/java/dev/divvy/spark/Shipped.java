package dev.divvy.spark;

import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A part of a plan on its way to the executors. It may list a great many files, so each executor
 * unpacks it once and not once a task.
 */
final class Shipped<V> implements Serializable {
  private static final Map<UUID, SoftReference<Object>> UNPACKED = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private final byte[] bytes;

  Shipped(V value) {
    this.bytes = Shipping.write(value);
  }

  @SuppressWarnings("unchecked") // An id belongs to one value.
  V get() {
    SoftReference<Object> known = UNPACKED.get(id);
    Object value = known == null ? null : known.get();
    if (value == null) {
      value = Shipping.read(bytes);
      UNPACKED.values().removeIf(other -> other.refersTo(null));
      UNPACKED.put(id, new SoftReference<>(value));
    }
    return (V) value;
  }
}
