package dev.divvy.spark.internal.extension;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import java.util.ArrayList;
import java.util.List;

/**
 * Divides a folder's files into {@link Run}s by their sizes alone. Only neighbours are joined, so
 * the rows keep their order.
 */
record RunPlanner(Goal goal, boolean mayCut) {
  /** Below this, bytes say too little about whether there is a row for each file. */
  private static final long MIN_COUNTED_RUN = 4 << 20;

  List<Run> plan(List<WorkFile> files) {
    if (goal.unit() == Goal.Unit.BYTES) {
      return mayCut ? bySize(files) : bySizeWhole(files);
    }
    int count = (int) goal.amount();
    return mayCut ? inEvenRuns(files, count, MIN_COUNTED_RUN) : coalesced(files, count);
  }

  private static List<Run> coalesced(List<WorkFile> files, int count) {
    return Layout.coalesce(files.size(), count).outputs().stream()
        .map(slices -> slices.stream().map(slice -> files.get(slice.partition())).toList())
        .map(inputs -> new Run(inputs, 1))
        .toList();
  }

  private boolean isSmall(long bytes) {
    return bytes < goal.amount() / 2;
  }

  private boolean isLarge(long bytes) {
    return bytes > goal.amount() * (1 + goal.tolerance());
  }

  private boolean isRight(WorkFile file) {
    return !isSmall(file.bytes()) && !isLarge(file.bytes());
  }

  /** A file of the right size stays, unless a small neighbour has nothing else to join. */
  private List<Run> bySize(List<WorkFile> files) {
    List<List<WorkFile>> stretches = new ArrayList<>();
    long bytes = 0;
    boolean isKept = false;
    for (WorkFile file : files) {
      if (stretches.isEmpty() || isKept || (isRight(file) && !isSmall(bytes))) {
        stretches.add(new ArrayList<>());
        bytes = 0;
      }
      isKept = stretches.get(stretches.size() - 1).isEmpty() && isRight(file);
      stretches.get(stretches.size() - 1).add(file);
      bytes += file.bytes();
    }
    if (stretches.size() > 1 && isSmall(bytes)) {
      List<WorkFile> rest = stretches.remove(stretches.size() - 1);
      stretches.get(stretches.size() - 1).addAll(rest);
    }
    return stretches.stream()
        .flatMap(stretch -> inEvenRuns(stretch, countFor(WorkFile.bytesOf(stretch)), 0).stream())
        .toList();
  }

  private int countFor(long bytes) {
    return isLarge(bytes) ? Layout.checkCount((bytes - 1) / goal.amount() + 1) : 1;
  }

  private List<Run> bySizeWhole(List<WorkFile> files) {
    List<Run> runs = new ArrayList<>();
    int first = 0;
    long bytes = files.get(0).bytes();
    for (int next = 1; next < files.size(); next++) {
      long more = files.get(next).bytes();
      if (bytes + more > goal.amount() || !(isSmall(bytes) || isSmall(more))) {
        runs.add(new Run(files.subList(first, next), 1));
        first = next;
        bytes = 0;
      }
      bytes += more;
    }
    runs.add(new Run(files.subList(first, files.size()), 1));
    return runs;
  }

  /**
   * Makes as many runs as it can, so that many tasks share the work. One ends with a file wherever
   * both its own outputs and those that are left come out near the mean.
   */
  private List<Run> inEvenRuns(List<WorkFile> files, int count, long leastBytes) {
    long bytesLeft = WorkFile.bytesOf(files);
    double mean = (double) bytesLeft / count;
    List<Run> runs = new ArrayList<>();
    int outputsLeft = count;
    int first = 0;
    long bytes = 0;
    for (int end = 1; end < files.size(); end++) {
      bytes += files.get(end - 1).bytes();
      double share = (double) bytesLeft / outputsLeft;
      int outputs = (int) Math.round(bytes / share);
      boolean isNearest = bytes + files.get(end).bytes() / 2.0 >= outputs * share;
      if (isNearest
          && Math.min(bytes, bytesLeft - bytes) >= leastBytes
          && isNear(bytes, outputs, mean)
          && isNear(bytesLeft - bytes, outputsLeft - outputs, mean)) {
        runs.add(new Run(files.subList(first, end), outputs));
        outputsLeft -= outputs;
        bytesLeft -= bytes;
        first = end;
        bytes = 0;
      }
    }
    runs.add(new Run(files.subList(first, files.size()), outputsLeft));
    return runs;
  }

  private boolean isNear(long bytes, int outputs, double mean) {
    return outputs > 0 && Math.abs((double) bytes / outputs - mean) <= mean * goal.tolerance();
  }
}
