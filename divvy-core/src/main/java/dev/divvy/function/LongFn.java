package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function from a long to a long. */
@FunctionalInterface
public interface LongFn extends Serializable {
  long call(long value) throws Exception;

  /** A test of a long. */
  @FunctionalInterface
  interface Test extends Serializable {
    boolean call(long value) throws Exception;
  }

  /**
   * A function from a row to a long.
   *
   * @param <T> the rows
   */
  @FunctionalInterface
  interface From<T extends @Nullable Object> extends Serializable {
    long call(T row) throws Exception;
  }
}
