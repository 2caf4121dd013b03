package dev.divvy.table.internal.spi;

/**
 * What the user said about commits in an object store.
 *
 * @param areConditional whether no writer of a table there overwrites another's commit
 * @param mayBeNonAtomic whether readers may see old and new files of a folder together for a while
 */
public record CommitSpec(boolean areConditional, boolean mayBeNonAtomic) {
  public static final CommitSpec SAFE = new CommitSpec(false, false);
}
