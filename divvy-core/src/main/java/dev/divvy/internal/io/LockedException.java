package dev.divvy.internal.io;

import java.io.IOException;

/** Another run is writing the same dataset. */
public final class LockedException extends IOException {
  private static final long serialVersionUID = 1;

  LockedException() {
    super("another run holds its lock; try again when that has finished");
  }
}
