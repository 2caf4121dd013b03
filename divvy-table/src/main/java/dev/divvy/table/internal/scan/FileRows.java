package dev.divvy.table.internal.scan;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Decision;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of an input's files, each by itself and with only the columns that it holds. */
public final class FileRows implements Serializable {
  /**
   * The note that a task leaves when it has read a file, or the split that starts at {@code from},
   * to its end.
   */
  record FileRead(String name, long from, long rows) implements Serializable {}

  private static final int SURVEY_TASKS = 64;

  /** The least that is worth a task of its own. */
  private static final long MIN_SPLIT = 32 << 20;

  private final transient Runner runner;
  private final List<InputFile> files;

  /** Of each file, as {@link DataFile#loadedBytes}. */
  private final long[] loadedBytes;

  private final FormatReader reader;
  private final DeletedRows deleted;

  /**
   * The rows of each pipe and compressed file that a survey has read, so that none is read twice.
   */
  private final Map<Integer, List<Block<RowRef>>> spooled = new ConcurrentHashMap<>();

  private final transient List<Integer> large;
  private transient @Nullable Map<Integer, List<Split>> splits;
  private final List<Serializable> surveyNotes = new CopyOnWriteArrayList<>();

  FileRows(
      Runner runner,
      List<InputFile> files,
      long[] loadedBytes,
      FormatReader reader,
      DeletedRows deleted) {
    this.loadedBytes = loadedBytes;
    this.deleted = deleted;
    this.runner = runner;
    this.files = files;
    this.reader = reader;
    // Here, idle threads join in on a large file by themselves.
    long share =
        runner.runsHere() || !(reader instanceof FormatReader.Splits)
            ? Long.MAX_VALUE
            : shareOfOneCore();
    this.large =
        IntStream.range(0, files.size())
            .filter(
                index -> files.get(index).size() > share && !Suffix.isCompressed(files.get(index)))
            .filter(index -> loadedBytes[index] == 0)
            .boxed()
            .toList();
  }

  /** What surveys have noted of files that later jobs may not read again. */
  List<Serializable> surveyNotes() {
    return surveyNotes;
  }

  private long shareOfOneCore() {
    return Math.max(
        MIN_SPLIT, files.stream().mapToLong(InputFile::size).sum() / (2L * runner.parallelism()));
  }

  /** Whether one task for each of some files would keep a cluster waiting. */
  boolean hasLargeFile(int from, int to) {
    return large.stream().anyMatch(index -> from <= index && index < to);
  }

  /** The splits of some files, in order. */
  synchronized List<Split> splitsOf(int from, int to) {
    if (splits == null) {
      splits =
          large.isEmpty()
              ? Map.of()
              : ((FormatReader.Splits) reader).split(large, shareOfOneCore(), runner);
    }
    Map<Integer, List<Split>> found = splits;
    return IntStream.range(from, to)
        .boxed()
        .flatMap(index -> found.getOrDefault(index, List.of(Split.whole(index))).stream())
        .toList();
  }

  Cursor<Block<RowRef>> read(Split split, Task task) {
    return read(split, task, blocks -> blocks);
  }

  /** Counts only the rows that pass a screen. */
  Cursor<Block<RowRef>> read(Split split, Task task, UnaryOperator<Cursor<Block<RowRef>>> screen) {
    int index = split.file();
    List<Block<RowRef>> kept = spooled.get(index);
    InputFile.expect(files);
    Cursor<Block<RowRef>> blocks =
        kept != null
            ? Cursor.over(kept)
            : deleted.apply(
                index,
                files.get(index),
                reader.read(
                    loadedBytes[index] == 0 ? split : Split.after(index, loadedBytes[index]),
                    task));
    long[] rows = {0};
    return screen
        .apply(blocks)
        .peek(block -> rows[0] += block.rows())
        .onEnd(
            () -> task.note(index, new FileRead(files.get(index).name(), split.from(), rows[0])));
  }

  public Runner runner() {
    return runner;
  }

  /** Reads every row. It keeps those of pipes and compressed files, so that none is read twice. */
  TypeInference survey(Action<RowRef, TypeInference> action) {
    SpillableBuffer buffer =
        runner.runsHere() ? SpillableBuffer.onDisk(runner.openScratchFile()) : null;
    List<Split> parts = splitsOf(0, files.size());
    Plan<RowRef> all =
        new Plan.Source<>(
            "survey",
            parts.size(),
            (index, task) ->
                buffer == null ? read(parts.get(index), task) : readAndSpool(index, buffer, task));
    try (Job job = runner.startJob("find the columns").withoutAdvice()) {
      TypeInference types =
          TypeInference.merged(
              Cursor.over(
                  job.run(
                      "find the columns",
                      Verbs.coalesce(all, Origin.of("read"), SURVEY_TASKS),
                      action)));
      surveyNotes.addAll(
          job.notes(Serializable.class).stream()
              .filter(note -> !(note instanceof FileRead || note instanceof Decision))
              .toList());
      return types;
    }
  }

  private Cursor<Block<RowRef>> readAndSpool(int index, SpillableBuffer buffer, Task task) {
    InputFile file = files.get(index);
    if (spooled.containsKey(index) || !(file.isStream() || Suffix.isCompressed(file))) {
      return read(Split.whole(index), task);
    }
    List<Block<RowRef>> kept = new ArrayList<>();
    return read(Split.whole(index), task)
        .peek(block -> kept.add(buffer.keep(block)))
        .onEnd(() -> spooled.put(index, kept));
  }

  /** Makes sure that the rows can be read by more than one job. */
  public void allowRereading() {
    if (spooled.isEmpty() && files.stream().anyMatch(InputFile::isStream)) {
      survey(
          (partition, blocks, task) -> {
            blocks.drain(block -> {});
            return new TypeInference();
          });
    }
  }
}
