package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A function of one argument that is called for its effect.
 *
 * @param <A> the argument
 */
@FunctionalInterface
public interface VoidFn<A extends @Nullable Object> extends Serializable {
  void call(A a) throws Exception;
}
