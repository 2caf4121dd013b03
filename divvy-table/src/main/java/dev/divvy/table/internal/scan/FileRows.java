package dev.divvy.table.internal.scan;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of an input's files, each by itself and with only the columns that it holds. */
public final class FileRows implements Serializable {
  /**
   * The note that a task leaves when it has read a file, or the split that starts at {@code from},
   * to its end.
   */
  record FileRead(String name, long from, long rows) implements Serializable {}

  private static final int SURVEY_TASKS = 64;
  private static final int MAX_EXPLAINED = 5;
  private static final long SAMPLE_BYTES = 256 << 10;

  /** On a cluster, no task scans much more of one file. Here, idle threads join in on their own. */
  private static final long LARGEST_SPLIT = 32 << 20;

  private static final int MAX_SPLITS = 1024;

  private final transient Runner runner;
  private final List<InputFile> files;
  private final FormatReader reader;
  private final DeletedRows deleted;

  /**
   * The rows of each pipe and compressed file that a survey has read, so that none is read twice.
   */
  private final Map<Integer, List<Block<RowRef>>> spooled = new ConcurrentHashMap<>();

  private final transient Map<Integer, List<Split>> splits = new ConcurrentHashMap<>();
  private final List<Finding> surveyFindings = new CopyOnWriteArrayList<>();

  FileRows(Runner runner, List<InputFile> files, FormatReader reader, DeletedRows deleted) {
    this.deleted = deleted;
    this.runner = runner;
    this.files = files;
    this.reader = reader;
  }

  /** What surveys found in files that later jobs do not read again. */
  List<Finding> surveyFindings() {
    return surveyFindings;
  }

  /** Whether it pays to have several tasks read a file. */
  boolean isWorthSplitting(int index) {
    return !runner.runsHere()
        && files.get(index).size() > LARGEST_SPLIT
        && Suffix.compressionOf(files.get(index).name()) == Compression.NONE;
  }

  /** The splits of some files, in order. */
  List<Split> splitsOf(int from, int to) {
    return IntStream.range(from, to)
        .boxed()
        .flatMap(
            index ->
                !isWorthSplitting(index)
                    ? Stream.of(Split.whole(index))
                    : splits
                        .computeIfAbsent(
                            index,
                            first ->
                                reader.split(
                                    index,
                                    (int)
                                        Math.min(
                                            MAX_SPLITS,
                                            files.get(index).size() / LARGEST_SPLIT + 1),
                                    runner))
                        .stream())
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
            : deleted.apply(index, files.get(index), reader.read(split, task));
    long[] rows = {0};
    return screen
        .apply(blocks)
        .peek(block -> rows[0] += block.rows())
        .onEnd(
            () -> task.note(index, new FileRead(files.get(index).name(), split.from(), rows[0])));
  }

  /** Reads every row for its types. Takes the columns as {@link TypeInference#add} does. */
  TypeInference infer(List<Column> named) {
    return explained(
        named,
        survey(
            (partition, blocks, task) ->
                merged(
                    task.mapAhead(
                        Morsel.gather(blocks, 1, Morsel.MAX_BYTES),
                        chunk -> infer(chunk, named)))));
  }

  private TypeInference explained(List<Column> named, TypeInference types) {
    List<String> causes =
        types.keptAsText(named).entrySet().stream()
            .limit(MAX_EXPLAINED)
            .map(
                column ->
                    "'" + column.getKey() + "' stays text because of '" + column.getValue() + "'")
            .toList();
    surveyFindings.removeIf(found -> found.kind() == Finding.Kind.KEPT_AS_TEXT);
    if (!causes.isEmpty()) {
      surveyFindings.add(
          new Finding(
              Finding.Kind.KEPT_AS_TEXT,
              String.join(", ", causes)
                  + "; if that stands for null, give ReadOptions.nullText; or set a type with ReadOptions.schema"));
    }
    return types;
  }

  /** The same for only the first rows. */
  TypeInference sample(List<Column> named) {
    Plan<RowRef> all =
        new Plan.Source<>(
            "sample",
            1,
            (partition, task) ->
                Cursor.range(files.size()).flatMap(index -> read(Split.whole(index), task)));
    try (Job job = runner.startJob("guess the columns").withoutAdvice()) {
      return explained(
          named,
          job.run(
                  "guess the columns",
                  all,
                  (partition, blocks, task) -> {
                    Morsel<RowRef> first =
                        Morsel.gather(blocks, Long.MAX_VALUE, SAMPLE_BYTES).next();
                    return first == null ? new TypeInference() : infer(first, named);
                  })
              .get(0));
    }
  }

  private static TypeInference infer(Morsel<RowRef> rows, List<Column> named) {
    TypeInference types = new TypeInference();
    rows.blocks().forEach(block -> RowBatch.load(block).drain(batch -> types.add(batch, named)));
    return types;
  }

  private static TypeInference merged(Cursor<TypeInference> parts) {
    TypeInference all = new TypeInference();
    parts.drain(all::merge);
    return all;
  }

  private TypeInference survey(Action<RowRef, TypeInference> action) {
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
          merged(
              Cursor.over(
                  job.run(
                      "find the columns",
                      Verbs.coalesce(all, Origin.of("read"), SURVEY_TASKS),
                      action)));
      surveyFindings.addAll(job.report().findings());
      return types;
    }
  }

  private Cursor<Block<RowRef>> readAndSpool(int index, SpillableBuffer buffer, Task task) {
    InputFile file = files.get(index);
    if (spooled.containsKey(index)
        || !(file.isStream() || Suffix.compressionOf(file.name()) != Compression.NONE)) {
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
