package dev.divvy.table.internal.sort;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Typical values of one term. Beside the statistics of some files, they tell what share of those a
 * look-up has to read.
 */
public final class LookupEstimator implements Serializable {
  private static final int MAX_COUNT = 2048;
  private static final int SPOTS = 16;
  private static final int MAX_TASKS = 8;

  /** What look-ups read of one file. */
  private record Reads(Lookup.Range range, int rowGroups, double rowGroupsRead, boolean hasBounds)
      implements Serializable {}

  private final Term term;

  /** Their keys in ascending order, without nulls. */
  private final ValueList keys;

  LookupEstimator(Term term, ValueList sample) {
    int[] order =
        Arrays.stream(RadixSort.order(sample))
            .filter(row -> !SortKey.isNull(sample, row))
            .toArray();
    int[] kept = new int[Math.min(MAX_COUNT, order.length)];
    Arrays.setAll(kept, i -> order[(int) ((i + 0.5) * order.length / kept.length)]);
    this.term = term;
    this.keys = SortBatch.selectKeys(sample, kept, 0, kept.length);
  }

  /** Draws values of some keys from rows that still lie in their files. */
  public static List<LookupEstimator> draw(
      Plan<RowRef> rows, List<KeyExpression> keys, Origin origin, Job job) {
    Sizes<RowRef> sizes = new Sizes<>(job.measure("measure", rows, BlockSizes.gauge()), job);
    List<Term> terms = keys.stream().map(key -> new Term(key, SortKey.ASCENDING)).toList();
    if (sizes.totalRows() == 0) {
      return List.of();
    }
    List<ValueList> sample =
        Sampler.draw(
            new KeyParts(Ordering.NONE.with(terms), null),
            SortInput.of(sizes, origin),
            SPOTS,
            MAX_COUNT,
            job);
    return IntStream.range(0, terms.size())
        .mapToObj(i -> new LookupEstimator(terms.get(i), sample.get(i)))
        .toList();
  }

  /** Whether a file's statistics could say anything of these values. */
  public boolean areStored() {
    TextType text = term.encoding().textType();
    return keys.count > 0
        && !term.key().storedPath().isEmpty()
        && (text instanceof TextType.Plain || text instanceof TextType.Times);
  }

  /** The name that its look-up has. */
  public String column() {
    return String.join(".", term.key().storedPath());
  }

  /** The share of the rows that a look-up finds, and so has to read in any order. */
  public double shareFound() {
    long found = 0;
    for (int row = 0; row < keys.count; row++) {
      found += countBefore(keys, row, true) - countBefore(keys, row, false);
    }
    return found / Math.max(1.0, (double) keys.count * keys.count);
  }

  /** Reads only the files' statistics. One that has none is read by every look-up. */
  public static List<Lookup> lookUp(
      List<LookupEstimator> all, FileFormat format, List<InputFile> files, Job job) {
    List<LookupEstimator> columns = all.stream().filter(LookupEstimator::areStored).toList();
    if (columns.isEmpty() || files.isEmpty()) {
      return List.of();
    }
    int tasks = Math.min(files.size(), MAX_TASKS);
    List<InputFile> shipped = List.copyOf(files);
    Plan<RowRef> nothing = Plan.empty("statistics", tasks);
    List<List<Reads>> ofFiles =
        job
            .probe(
                nothing,
                (index, none, task) ->
                    readsOf(
                        columns,
                        format,
                        shipped.subList(
                            index * shipped.size() / tasks, (index + 1) * shipped.size() / tasks)))
            .stream()
            .flatMap(List::stream)
            .toList();
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i).summarize(ofFiles.stream().map(file -> file.get(i)).toList()))
        .toList();
  }

  /** For each file, those of each column. */
  private static List<List<Reads>> readsOf(
      List<LookupEstimator> columns, FileFormat format, List<InputFile> files) {
    Function<InputFile, List<Optional<ColumnBatch>>> reader =
        format instanceof FileFormat.Statistics statistics
            ? statistics.boundsReader(
                columns.stream().map(probes -> probes.term.key().storedPath()).toList())
            : file -> Collections.nCopies(columns.size(), Optional.empty());
    List<List<Reads>> all = new ArrayList<>();
    for (InputFile file : files) {
      List<Reads> ofFile = new ArrayList<>();
      for (Optional<ColumnBatch> bounds : reader.apply(file)) {
        ofFile.add(columns.get(ofFile.size()).readsOf(file, bounds));
      }
      all.add(ofFile);
    }
    return all;
  }

  private Reads readsOf(InputFile file, Optional<ColumnBatch> stated) {
    ColumnBatch bounds =
        stated
            .filter(some -> some.fields().get(0).type().equals(term.key().column().type()))
            .orElse(null);
    if (bounds == null) {
      return new Reads(new Lookup.Range(file.name(), 0, 1), 1, 1, false);
    }
    ValueList ends = term.encoding().of(bounds);
    int turn = term.encoding().isDescending() ? 1 : 0;
    int first = keys.count;
    int last = 0;
    long read = 0;
    boolean hasBounds = false;
    for (int row = 0; row < ends.count; row += 2) {
      boolean isKnown = !SortKey.isNull(ends, row);
      int from = isKnown ? countBefore(ends, row + turn, false) : 0;
      int to = isKnown ? countBefore(ends, row + 1 - turn, true) : keys.count;
      first = Math.min(first, from);
      last = Math.max(last, to);
      read += Math.abs(to - from); // The least text may not be the earliest time.
      hasBounds |= isKnown;
    }
    return new Reads(
        new Lookup.Range(
            file.name(), (double) Math.min(first, last) / keys.count, (double) last / keys.count),
        ends.count / 2,
        (double) read / keys.count,
        hasBounds);
  }

  private int countBefore(ValueList ends, int row, boolean withEqual) {
    int low = 0;
    for (int high = keys.count; low < high; ) {
      int middle = (low + high) >>> 1;
      int order =
          Arrays.compareUnsigned(
              keys.data,
              keys.start(middle),
              keys.end(middle),
              ends.data,
              ends.start(row),
              ends.end(row));
      if (order < 0 || (order == 0 && withEqual)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private Lookup summarize(List<Reads> files) {
    return new Lookup(
        column(),
        files.stream().map(Reads::range).toList(),
        files.stream().mapToLong(Reads::rowGroups).sum(),
        files.stream().mapToDouble(Reads::rowGroupsRead).sum(),
        files.stream().anyMatch(Reads::hasBounds));
  }
}
