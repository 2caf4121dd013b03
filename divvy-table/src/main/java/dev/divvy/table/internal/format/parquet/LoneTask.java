package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.internal.spill.SpillableBuffer;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** Work on the calling thread, outside any job. No report takes its notes or counts its rows. */
final class LoneTask implements Task {
  @Override
  public long workingMemory() {
    return Runtime.getRuntime().maxMemory() / 10;
  }

  @Override
  public SpillableBuffer openBuffer() {
    return SpillableBuffer.onDisk(new SpillFile(Path.of(System.getProperty("java.io.tmpdir"))));
  }

  @Override
  public <E, R> Cursor<R> mapAhead(Cursor<E> elements, Function<? super E, ? extends R> work) {
    return elements.map(work);
  }

  @Override
  public void note(int rank, Serializable note) {}

  @Override
  public void checkCancelled() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the job was interrupted");
    }
  }

  @Override
  public void countLoad(int rows) {}
}
