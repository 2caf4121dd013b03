package dev.divvy.table.internal.write;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.TableRewrite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Files of one folder or partition that may be rewritten together.
 *
 * @param hasGoodOnes whether the folder also has files that are a good size already
 */
record FileGroup(List<DataFile> files, boolean hasGoodOnes) {
  private static final String GOOD_SIZE = "a good size already";
  private static final long MAX_EMPTY = 64 << 10;
  private static final double MIN_GOOD = 0.5;
  private static final double MAX_GOOD = 1.1;

  /**
   * Chooses the files to rewrite.
   *
   * @param untouched is told the name of each other file, and why it stays
   */
  static List<FileGroup> choose(
      List<DataFile> files,
      TableRewrite table,
      CompactionSpec spec,
      BiConsumer<String, String> untouched) {
    Goal goal = spec.goalFor(table.layout());
    Duration minAge = spec.minAge();
    // A table's engines split large files as they read, so only a size from the user cuts them.
    boolean keepsLarge = spec.goal() == null && table.layout().fileBytes() != null;
    long newest =
        minAge.isZero()
            ? Long.MAX_VALUE
            : TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - minAge.toMillis());
    Map<DataFile, String> pinned = table.pinned(files);
    Map<Object, List<DataFile>> byFolder = new LinkedHashMap<>();
    files.forEach(
        data ->
            byFolder.computeIfAbsent(table.groupOf(data), first -> new ArrayList<>()).add(data));
    List<FileGroup> groups = new ArrayList<>();
    for (List<DataFile> folder : byFolder.values()) {
      List<DataFile> due = new ArrayList<>();
      boolean hasGoodOnes = false;
      for (DataFile data : folder) {
        InputFile file = data.file();
        boolean isGood =
            data.deletes().isEmpty()
                && (keepsLarge ? !isSmall(file.size(), goal) : isGoodSize(file.size(), goal));
        String reason =
            pinned.containsKey(data)
                ? pinned.get(data)
                : file.modified() > newest
                    ? "younger than InPlace.minAge"
                    : !spec.looksInside() && isGood ? GOOD_SIZE : null;
        hasGoodOnes |= GOOD_SIZE.equals(reason);
        if (reason == null) {
          due.add(data);
        } else {
          untouched.accept(file.name(), reason);
        }
      }
      if (!due.isEmpty()) {
        groups.add(new FileGroup(due, hasGoodOnes));
      }
    }
    return groups;
  }

  private static boolean isGoodSize(long bytes, Goal goal) {
    return goal.unit() == Goal.Unit.BYTES
        && !isSmall(bytes, goal)
        && bytes <= goal.amount() * MAX_GOOD;
  }

  List<String> names() {
    return files.stream().map(data -> data.file().name()).toList();
  }

  boolean hasDeletes() {
    return files.stream().anyMatch(data -> !data.deletes().isEmpty());
  }

  /** Whether all are a good size, but for at most one that is small. */
  boolean hasGoodSizes(Goal goal) {
    long[] others =
        files.stream()
            .mapToLong(data -> data.file().size())
            .filter(bytes -> !isGoodSize(bytes, goal))
            .toArray();
    return others.length == 0 || (others.length == 1 && isSmall(others[0], goal));
  }

  static boolean isSmall(long bytes, Goal goal) {
    return goal.unit() == Goal.Unit.BYTES && bytes < goal.amount() * MIN_GOOD;
  }

  /**
   * Whether its one file would only be read to learn that it stays. Beside good ones it goes if it
   * has no rows.
   */
  boolean isAloneAndSmall(Goal goal) {
    long bytes = files.get(0).file().size();
    return files.size() == 1 && isSmall(bytes, goal) && (!hasGoodOnes || bytes > MAX_EMPTY);
  }

  /** The same files, where the good ones beside them may have another schema. */
  FileGroup apart() {
    return new FileGroup(files, false);
  }

  /** Those whose names pass a test. */
  FileGroup only(Predicate<String> wanted) {
    return new FileGroup(
        files.stream().filter(data -> wanted.test(data.file().name())).toList(), hasGoodOnes);
  }
}
