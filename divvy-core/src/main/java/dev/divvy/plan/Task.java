package dev.divvy.plan;

import dev.divvy.block.Cursor;
import dev.divvy.store.Shelf;
import java.io.Serializable;
import java.util.function.Function;

/** What an engine offers to the code that works on one partition. */
public interface Task {
  /** The bytes that one step may fill with a table or a sort buffer before it must spill. */
  long workingMemory();

  /** Room to spill into, which the caller closes. */
  Shelf openShelf();

  /**
   * Maps elements in order, and lets threads that have no task of their own work ahead. This is how
   * one large file keeps every core busy. A result that is a cursor, and is never pulled, is
   * closed.
   */
  <E, R> Cursor<R> mapAhead(Cursor<E> elements, Function<? super E, ? extends R> work);

  /** Sends a small value to the job. Notes arrive in the order of their {@code rank}. */
  void note(int rank, Serializable note);

  /** Throws if the job has been cancelled. Engines ask between blocks; so should a long loop. */
  void checkCancelled();
}
