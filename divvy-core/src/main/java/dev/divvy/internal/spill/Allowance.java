package dev.divvy.internal.spill;

import java.util.concurrent.CancellationException;

/** Some bytes of memory, of which threads take parts and give them back. */
public final class Allowance {
  private final long total;
  private long free;

  public Allowance(long total) {
    this.total = total;
    this.free = total;
  }

  public synchronized long free() {
    return free;
  }

  /** Takes the bytes if they are free, and otherwise nothing. */
  public synchronized boolean tryTake(long bytes) {
    boolean fits = bytes <= free;
    free -= fits ? bytes : 0;
    return fits;
  }

  /**
   * Waits until the bytes are free, and takes them. Whoever needs more than the total waits to be
   * alone. The caller must hold none already, or it could wait for ever.
   */
  public synchronized void take(long bytes) {
    try {
      while (free < Math.min(bytes, total)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the job was interrupted");
    }
    free -= bytes;
  }

  public synchronized void giveBack(long bytes) {
    free += bytes;
    notifyAll();
  }
}
