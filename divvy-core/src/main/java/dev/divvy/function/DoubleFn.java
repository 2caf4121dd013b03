package dev.divvy.function;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function from a double to a double. */
@FunctionalInterface
public interface DoubleFn extends Serializable {
  double call(double value) throws Exception;

  /** A test of a double. */
  @FunctionalInterface
  interface Test extends Serializable {
    boolean call(double value) throws Exception;
  }

  /**
   * A function from a row to a double.
   *
   * @param <T> the rows
   */
  @FunctionalInterface
  interface From<T extends @Nullable Object> extends Serializable {
    double call(T row) throws Exception;
  }
}
