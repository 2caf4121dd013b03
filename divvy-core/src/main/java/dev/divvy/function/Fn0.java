package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A function of no arguments.
 *
 * @param <R> the result
 */
@FunctionalInterface
public interface Fn0<R extends @Nullable Object> extends Serializable {
  R call() throws Exception;
}
