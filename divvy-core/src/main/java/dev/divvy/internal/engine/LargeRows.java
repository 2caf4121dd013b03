package dev.divvy.internal.engine;

import dev.divvy.internal.spill.Allowance;

/**
 * Runs fewer tasks at once where rows are too large for a thread's part of the heap. No step can
 * divide a row or spill it, so a task that meets such a row waits until there is room for it.
 */
final class LargeRows {
  /** A row is held as it was read, decoded and selected, and again as it is encoded or spilled. */
  private static final int COPIES = 6;

  /** The rest of the heap is for the block store and for finished pages. */
  private static final long ROOM = Runtime.getRuntime().maxMemory() / 5 * 3;

  private final Allowance room = new Allowance(ROOM);
  private final long roomOfThread;

  LargeRows(int threads) {
    this.roomOfThread = ROOM / threads;
  }

  /** The room of one task, which keeps it until it ends. */
  final class Claim implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private long held;

    /** Waits for room for some rows. Threads that work ahead leave that to the task's own. */
    void admit(long bytes) {
      long needed = Thread.currentThread() == owner ? COPIES * bytes : 0;
      if (needed > roomOfThread && needed > held) {
        close();
        room.take(needed);
        held = needed;
      }
    }

    /** Whether there is no room for another thread to work ahead on such rows. */
    boolean fillsHeap() {
      return Thread.currentThread() == owner && held > ROOM / 2;
    }

    @Override
    public void close() {
      room.giveBack(held);
      held = 0;
    }
  }
}
