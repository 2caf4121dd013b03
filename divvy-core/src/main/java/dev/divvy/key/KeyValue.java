package dev.divvy.key;

import org.jspecify.annotations.Nullable;

/**
 * What a {@link Combiner} reads of a row.
 *
 * @param <K> the key
 * @param <V> the value
 */
public interface KeyValue<K extends @Nullable Object, V extends @Nullable Object> {
  K key();

  V value();
}
