package dev.divvy.table.internal.write;

import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.vector.RowRef;
import java.util.List;

/** How one folder's rows are divided among files, and why. */
interface FilePlan {
  /** One partition a file. */
  Plan<RowRef> files();

  Choice choice();

  /** Whether measuring has found no rows. */
  boolean isEmpty();

  /** Whether writing the files can no longer change it. */
  default boolean isSettled() {
    return true;
  }

  /**
   * Looks at the written files. If {@link #files} has a better plan once the steps have been run,
   * they ask to write again.
   */
  default void reviseAfter(List<NewFile> written, StepQueue steps, Runnable writeAgain) {}

  record Fixed(Plan<RowRef> files, Choice choice, boolean isEmpty) implements FilePlan {}
}
