package dev.divvy.table.internal.format.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.SplitFinder;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.NotReplaceable;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads JSON Lines. Its columns are the keys of all records, so finding them takes a pass. */
final class JsonlReader implements FormatReader, FormatReader.Splits, FormatReader.NamedRows {
  private final TextFiles files;
  private final Compression compression;
  private final LineEnd lineEnd;
  private final List<Column> firstKeys;

  /** Reads the first line. */
  JsonlReader(TextFiles files) {
    this.files = files;
    int first =
        IntStream.range(0, files.files().size())
            .filter(i -> files.files().get(i).size() != 0)
            .findFirst()
            .orElse(0);
    try (TextFile text = files.open(first)) {
      putOnLines(text);
      this.compression = text.compression();
      this.lineEnd = lineEndOf(text);
      byte[] head = text.head(0);
      this.firstKeys =
          JsonValues.parse(new String(head, 0, LineEnd.next(head, 0, head.length), UTF_8))
                  instanceof Map<?, ?> members
              ? members.keySet().stream()
                  .map(name -> new Column(name.toString(), Type.JSON))
                  .toList()
              : List.of();
    }
  }

  private static LineEnd lineEndOf(TextFile text) {
    for (int size = 1 << 10; ; size *= 16) {
      byte[] head = text.head(size);
      int end = LineEnd.next(head, 0, head.length);
      if (end < head.length - 1 || text.headIsAll() || size >= 1 << 20) {
        return LineEnd.between(head, end, LineEnd.nextLine(head, end, head.length));
      }
    }
  }

  LineEnd lineEnd() {
    return lineEnd;
  }

  @Override
  public List<Column> knownColumns() {
    return firstKeys;
  }

  @Override
  public Compression compression() {
    return compression;
  }

  @Override
  public Map<Integer, List<Split>> split(List<Integer> large, long bytes, Runner runner) {
    return SplitFinder.splitAll(large, this::splitFinderOf, bytes, runner);
  }

  private Optional<SplitFinder> splitFinderOf(int index) {
    try (TextFile text = files.open(index)) {
      putOnLines(text);
      return SplitFinder.of(files, index, text, 0, new JsonlSyntax(lineEndOf(text)));
    }
  }

  @Override
  public Cursor<Block<RowRef>> read(Split split, Task task) {
    int index = split.file();
    TextFile text = files.open(index);
    try {
      OneValuePerLine.Shape shape = putOnLines(text);
      if (shape == OneValuePerLine.Shape.ARRAY || shape == OneValuePerLine.Shape.INDENTED) {
        task.note(
            index,
            new NotReplaceable(
                text.file().name(), "is a JSON document, and not one record a line"));
      }
      if (text.isRewritten()) {
        task.note(
            index,
            new Finding(
                Finding.Kind.RE_ENCODED,
                text.file().name()
                    + ": each record was put on a line of its own, and messages count those lines"));
      }
      return files.records(split, text, 0, 1, new JsonlSyntax(lineEndOf(text)), task);
    } catch (RuntimeException e) {
      text.close();
      throw e;
    }
  }

  /** A pipe stays open, and so may come here twice. */
  private static OneValuePerLine.Shape putOnLines(TextFile text) {
    OneValuePerLine.Shape shape =
        text.isRewritten() ? OneValuePerLine.Shape.LINES : OneValuePerLine.shapeOf(text);
    if (shape != OneValuePerLine.Shape.LINES) {
      text.rewrite(source -> new OneValuePerLine(source, text.file(), shape));
    }
    return shape;
  }

  @Override
  public RowBatch withDefaults(
      RowBatch rows,
      List<Projection.Pick> constants,
      Map<String, Consumer<@Nullable Object>> checks) {
    return JsonColumns.withDefaults((TextBatch) rows, constants, checks);
  }
}
