package dev.divvy.table.internal.format.text;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;

/**
 * Finds where the sections of a plain file start, with one task for each. They guess and prove as
 * the ranges of a {@link RangeReader} do, and count their lines for later messages.
 *
 * @param first where the file's first record starts
 */
record Splitter(TextFiles files, int index, long first, long size, Syntax syntax)
    implements Serializable {
  /** A section to scan, which ends with the record that runs over {@code stop}. */
  private record Section(long from, boolean isProven, long stop) implements Serializable {}

  /** What its scan has found. If that met a bad record, it has no end. */
  private record Scanned(long from, long to, long lines) implements Serializable {
    static final long NO_END = Long.MAX_VALUE;
  }

  List<Split> split(int wanted, Runner runner) {
    long step = ((size - first) / wanted / RangeReader.RANGE_BYTES + 1) * RangeReader.RANGE_BYTES;
    List<Section> sections =
        LongStream.iterate(first, from -> from < size, from -> from + step)
            .mapToObj(from -> new Section(from, from == first, from + step))
            .toList();
    List<Split> splits = new ArrayList<>();
    try (Job job = runner.startJob("split a file").withoutAdvice()) {
      List<Scanned> guessed = scan(sections, job);
      long proven = first;
      long lines = 0;
      for (int i = 0; i < sections.size() && proven < size; i++) {
        long stop = sections.get(i).stop();
        if (proven < stop) {
          Scanned found =
              guessed.get(i).from() == proven
                  ? guessed.get(i)
                  : scan(List.of(new Section(proven, true, stop)), job).get(0);
          splits.add(new Split(index, proven, found.to(), lines));
          proven = found.to();
          lines += found.lines();
        }
      }
    }
    return splits.size() < 2 ? List.of(Split.whole(index)) : splits;
  }

  private List<Scanned> scan(List<Section> sections, Job job) {
    return job.probe(
        new Plan.Source<RowRef>("sections", sections.size(), (section, task) -> Cursor.empty()),
        (section, none, task) -> scan(sections.get(section), task));
  }

  private Scanned scan(Section section, Task task) {
    try (TextFile text = files.open(index);
        ScanCollector collector =
            new ScanCollector(index, text.file(), syntax, 0, null, new AtomicBoolean(), task)) {
      RangeReader reader = new RangeReader(text, first, syntax, collector, RangeReader.RANGE_BYTES);
      long from = section.isProven() ? section.from() : reader.guessStart(section.from());
      try {
        reader.blocks(new Split(index, from, section.stop(), 0), task).drain(block -> {});
        return new Scanned(from, reader.position(), collector.line());
      } catch (BadInputException e) {
        // The guess was wrong, or else the task that reads the rest will name the record by its
        // line.
        return new Scanned(from, Scanned.NO_END, 0);
      }
    }
  }
}
