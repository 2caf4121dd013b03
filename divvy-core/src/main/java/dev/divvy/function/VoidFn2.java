package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A function of two arguments that is called for its effect.
 *
 * @param <A> the first argument
 * @param <B> the second argument
 */
@FunctionalInterface
public interface VoidFn2<A extends @Nullable Object, B extends @Nullable Object>
    extends Serializable {
  void call(A a, B b) throws Exception;
}
