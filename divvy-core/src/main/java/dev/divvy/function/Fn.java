package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A function of one argument.
 *
 * @param <A> the argument
 * @param <R> the result
 */
@FunctionalInterface
public interface Fn<A extends @Nullable Object, R extends @Nullable Object> extends Serializable {
  R call(A a) throws Exception;
}
