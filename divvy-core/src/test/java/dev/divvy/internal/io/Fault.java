package dev.divvy.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Fails one operation. A crash is a fault after which nothing more reaches the disk. */
final class Fault implements WatchedDisk.Watcher {
  private final WatchedDisk.Kind kind;
  private final int failsAt;
  private final int crashesAt;
  final List<String> operations = new ArrayList<>();
  String message = "";

  Fault(WatchedDisk.Kind kind, int failsAt, int crashesAt) {
    this.kind = kind;
    this.failsAt = failsAt;
    this.crashesAt = crashesAt;
  }

  @Override
  public void before(String operation, Path path) throws IOException {
    int index = operations.size();
    operations.add(operation + " " + path.getFileName());
    if (index == failsAt || index >= crashesAt) {
      throw new IOException("injected");
    }
  }

  /** Returns false if the work ended before the fault was due. */
  boolean strikes(Consumer<Disk> work) {
    try {
      work.accept(new WatchedDisk(kind, this));
    } catch (UncheckedIOException e) {
      assertThat(e).hasRootCauseMessage("injected");
      message = e.getMessage();
      return true;
    }
    assertThat(operations).as("no fault is swallowed").hasSizeLessThanOrEqualTo(failsAt);
    return false;
  }

  @Override
  public String toString() {
    return "operation " + failsAt + " and from " + crashesAt + " of " + operations;
  }
}
