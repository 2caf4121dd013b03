package dev.divvy.benchmarks;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The command line of {@code benchmarks/run planning}. The files are made up, so the figures leave
 * out what a file system takes to list them and what tasks take to measure them.
 */
@Command(
    name = "planning",
    description = "Simulates planning for a million files, and prints its time and memory.")
final class PlanningBenchmark implements Callable<Integer> {
  private static final int FILES = 1_000_000;
  private static final int FILES_PER_FOLDER = 1_000;
  private static final int OUTPUTS = 10_000;
  private static final int ROW_BYTES = 100;

  @Override
  public Integer call() throws IOException {
    System.out.printf(
        Locale.ROOT,
        """
        - %,d made-up files into %,d partitions by bytes; one cold run; memory is the heap that stays in use
        %s
        | Step | ms | Bytes a file |
        | --- | ---: | ---: |
        """,
        FILES,
        OUTPUTS,
        Machine.description());
    List<InputFile> files = step("A record of each file", PlanningBenchmark::files);
    Measured sizes = step("Their measured sizes", () -> new Measured(files));
    Goal goal = new Goal(Goal.Unit.PARTITIONS, OUTPUTS, 0.1);
    Layout layout =
        step("The layout and its slices", () -> Layout.rebalance(sizes.rows, sizes, goal));

    long[] outputRows = layout.outputRows(sizes.rows);
    if (outputRows.length != OUTPUTS
        || Arrays.stream(outputRows).sum() != Arrays.stream(sizes.rows).sum()) {
      throw new IllegalStateException("the layout does not hold every row in the wanted outputs");
    }
    System.out.printf(
        Locale.ROOT,
        "%n%s %,d files, in %,d slices: %s%n",
        layout.strategy(),
        files.size(), // Used last, so that they stay in the heap throughout.
        layout.outputs().stream().mapToLong(List::size).sum(),
        layout.reason());
    return CommandLine.ExitCode.OK;
  }

  /** Prints the time that something takes to make, and the memory that it keeps. */
  private static <T> T step(String title, Supplier<T> work) {
    long before = heapInUse();
    long start = System.nanoTime();
    T made = work.get();
    double millis = (System.nanoTime() - start) / 1e6;
    double bytes = (double) (heapInUse() - before) / FILES;
    System.out.printf(Locale.ROOT, "| %s | %,.0f | %,.0f |%n", title, millis, bytes);
    return made;
  }

  private static long heapInUse() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Named as Spark names them, in a folder a day, and from 10 kB to 10 MB in size. */
  private static List<InputFile> files() {
    SplittableRandom random = new SplittableRandom(1);
    List<InputFile> files = new ArrayList<>();
    for (int day = 0; day < FILES / FILES_PER_FOLDER; day++) {
      List<String> folders = List.of("day=" + LocalDate.of(2020, 1, 1).plusDays(day));
      String folder = "/warehouse/sales/events/" + folders.get(0);
      String suffix = new UUID(random.nextLong(), random.nextLong()) + "-c000.snappy.parquet";
      for (int part = 0; part < FILES_PER_FOLDER; part++) {
        String name = String.format(Locale.ROOT, "part-%05d-%s", part, suffix);
        long size = (long) Math.pow(10, random.nextDouble(4, 7));
        // Built apart, as in a listing: a path made from the whole name would share its bytes.
        files.add(
            new InputFile(
                Location.of(folder).resolve(name), folder + "/" + name, folders, size, 0));
      }
    }
    return files;
  }

  /** The arrays that {@code Sizes} keeps, for one block a file and rows of one size within it. */
  private static final class Measured implements PrefixWeights {
    final long[] rows;
    private final long[] rowsBefore;
    private final long[] bytesBefore;

    Measured(List<InputFile> files) {
      rows = files.stream().mapToLong(file -> file.size() / ROW_BYTES).toArray();
      rowsBefore = Layout.runningTotals(rows);
      bytesBefore = Layout.runningTotals(files.stream().mapToLong(InputFile::size).toArray());
    }

    @Override
    public long weightBefore(long row) {
      return convert(row, rowsBefore, bytesBefore);
    }

    @Override
    public long rowsWithin(long weight) {
      return convert(weight, bytesBefore, rowsBefore);
    }

    private static long convert(long amount, long[] from, long[] to) {
      int file = PrefixWeights.lastAtMost(from, amount);
      long inside = amount - from[file];
      return inside == 0
          ? to[file]
          : to[file] + inside * (to[file + 1] - to[file]) / (from[file + 1] - from[file]);
    }
  }
}
