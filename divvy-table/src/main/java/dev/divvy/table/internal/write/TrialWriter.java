package dev.divvy.table.internal.write;

import dev.divvy.internal.io.Sink;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.vector.RowRef;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Writes files to nowhere, to learn their sizes. All that have been requested are written in one
 * job.
 */
final class TrialWriter {
  private final Job job;
  private final List<Plan<RowRef>> waiting = new ArrayList<>();

  /** The writer of each waiting partition. */
  private final List<FormatWriter> writers = new ArrayList<>();

  private final List<Long> sizes = new ArrayList<>();
  private final IdentityHashMap<FormatWriter, Supplier<Long>> overheads = new IdentityHashMap<>();

  TrialWriter(Job job) {
    this.job = job;
  }

  /** Is empty unless a writer can tell the size of a file from its blocks. */
  static OptionalLong exactOverhead(FormatWriter writer) {
    return writer instanceof FormatWriter.Copying copying
        ? copying.exactOverhead()
        : OptionalLong.empty();
  }

  /** The result gives the size of a file with no rows. */
  Supplier<Long> requestOverhead(FormatWriter writer) {
    return overheads.computeIfAbsent(
        writer,
        first -> {
          OptionalLong exact = exactOverhead(writer);
          Supplier<long[]> tried =
              exact.isPresent()
                  ? () -> new long[] {exact.getAsLong()}
                  : request(Plan.empty("no rows", 1), writer);
          return () -> tried.get()[0];
        });
  }

  /** The result gives the size of each partition as a file. */
  Supplier<long[]> request(Plan<RowRef> files, FormatWriter writer) {
    int from = sizes.size() + writers.size();
    int to = from + job.partitions(files);
    waiting.add(files);
    writers.addAll(Collections.nCopies(to - from, writer));
    return () -> {
      if (sizes.size() < to) {
        writeWaiting();
      }
      return sizes.subList(from, to).stream().mapToLong(Long::longValue).toArray();
    };
  }

  private void writeWaiting() {
    List<FormatWriter> writing = List.copyOf(writers);
    Action<RowRef, Long> weighing =
        (partition, blocks, task) -> {
          Sink sink = Sink.to(OutputStream.nullOutputStream(), "a trial");
          writing.get(partition).write(blocks, sink, task);
          return sink.size();
        };
    sizes.addAll(job.probe(Plan.concat(List.copyOf(waiting)), weighing));
    waiting.clear();
    writers.clear();
  }
}
