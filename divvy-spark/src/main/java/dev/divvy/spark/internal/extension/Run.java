package dev.divvy.spark.internal.extension;

import java.io.Serializable;
import java.util.List;

/** Neighbouring files of one folder, which one task turns into so many. */
record Run(List<WorkFile> inputs, int outputs) implements Serializable {
  Run {
    inputs = List.copyOf(inputs);
  }

  /** Whether it is a file that stays as it is. */
  boolean isKept() {
    return inputs.size() == 1 && outputs == 1;
  }
}
