package dev.divvy.table.internal.format.text;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Split;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/**
 * Finds where the sections of a plain file start, with one task for each. They guess and prove as
 * the ranges of a {@link RangeReader} do, and count their lines for later messages.
 *
 * @param first where the file's first record starts
 */
public record SplitFinder(TextFiles files, int index, long first, long size, Syntax syntax)
    implements Serializable {
  /** A section to scan, which ends with the record that runs over {@code stop}. */
  private record Section(SplitFinder file, long from, boolean isProven, long stop)
      implements Serializable {}

  /** What its scan has found. If that met a bad record, it has no end. */
  private record Scanned(long from, long to, long lines) implements Serializable {
    static final long NO_END = Long.MAX_VALUE;
  }

  /** Takes an open file. Only a plain one can be divided. */
  public static Optional<SplitFinder> of(
      TextFiles files, int index, TextFile text, long first, Syntax syntax) {
    return text.isPlain()
        ? Optional.of(new SplitFinder(files, index, first, text.size(), syntax))
        : Optional.empty();
  }

  /** Scans all files in one job. Only a wrong guess takes another. */
  public static Map<Integer, List<Split>> splitAll(
      List<Integer> files, IntFunction<Optional<SplitFinder>> open, long bytes, Runner runner) {
    List<SplitFinder> all = files.stream().flatMap(index -> open.apply(index).stream()).toList();
    Map<Integer, List<Split>> splits = new HashMap<>();
    try (Job job = runner.startJob("split files").withoutAdvice()) {
      Iterator<Scanned> guesses =
          scan(all.stream().flatMap(file -> file.sections(bytes).stream()).toList(), job)
              .iterator();
      all.forEach(file -> splits.put(file.index, file.prove(file.sections(bytes), guesses, job)));
    }
    splits.values().removeIf(List::isEmpty);
    return splits;
  }

  private List<Section> sections(long bytes) {
    long step = Math.max(1, bytes / RangeReader.RANGE_BYTES) * RangeReader.RANGE_BYTES;
    return LongStream.iterate(first, from -> from < size, from -> from + step)
        .mapToObj(from -> new Section(this, from, from == first, from + step))
        .toList();
  }

  private List<Split> prove(List<Section> sections, Iterator<Scanned> guesses, Job job) {
    List<Split> splits = new ArrayList<>();
    long proven = first;
    long lines = 0;
    for (Section section : sections) {
      Scanned guessed = guesses.next();
      if (proven < Math.min(size, section.stop())) {
        Scanned found =
            guessed.from() == proven
                ? guessed
                : scan(List.of(new Section(this, proven, true, section.stop())), job).get(0);
        splits.add(new Split(index, proven, found.to(), lines));
        proven = found.to();
        lines += found.lines();
      }
    }
    return splits;
  }

  private static List<Scanned> scan(List<Section> sections, Job job) {
    return job.probe(
        Plan.empty("sections", sections.size()),
        (number, none, task) -> sections.get(number).file().scan(sections.get(number), task));
  }

  private Scanned scan(Section section, Task task) {
    try (TextFile text = files.open(index);
        ScanCollector collector =
            new ScanCollector(
                index,
                text.file(),
                syntax,
                0,
                null,
                new AtomicInteger(ScanCollector.MAX_UNREAD),
                task)) {
      RangeReader reader =
          new RangeReader(text.byPosition(), first, syntax, collector, RangeReader.RANGE_BYTES);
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
