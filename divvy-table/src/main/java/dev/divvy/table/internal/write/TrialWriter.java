package dev.divvy.table.internal.write;

import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.RowRef;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes files to nowhere, to learn their sizes. All that have been requested are written in one
 * job.
 */
final class TrialWriter {
  private final FormatWriter writer;
  private final Job job;
  private final List<Plan<RowRef>> waiting = new ArrayList<>();
  private final List<Long> sizes = new ArrayList<>();
  private int requested;
  private long overhead = -1;

  TrialWriter(FormatWriter writer, Job job) {
    this.writer = writer;
    this.job = job;
  }

  /** Whether a file is just its rows as they are held, and its {@link #overhead}. */
  boolean isSizeExact() {
    return writer.exactOverhead().isPresent();
  }

  /** The size of a file with no rows. */
  long overhead() {
    if (overhead < 0) {
      overhead = writer.exactOverhead().orElseGet(() -> request(Plan.empty("no rows", 1)).get()[0]);
    }
    return overhead;
  }

  /** The result gives the size of each partition as a file. */
  Supplier<long[]> request(Plan<RowRef> files) {
    int from = requested;
    int to = from + job.partitions(files);
    requested = to;
    waiting.add(files);
    return () -> {
      if (sizes.size() < to) {
        writeWaiting();
      }
      return sizes.subList(from, to).stream().mapToLong(Long::longValue).toArray();
    };
  }

  private void writeWaiting() {
    FormatWriter writing = writer;
    Action<RowRef, Long> weighing =
        (partition, blocks, task) -> {
          Sink sink = Sink.to(OutputStream.nullOutputStream(), "a trial");
          writing.write(blocks, sink, task);
          return sink.size();
        };
    sizes.addAll(job.probe(Plan.concat(List.copyOf(waiting)), weighing));
    waiting.clear();
  }
}
