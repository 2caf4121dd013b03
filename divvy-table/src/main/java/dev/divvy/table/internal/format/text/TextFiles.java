package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The text files of one input, and the way from each to its blocks. */
public final class TextFiles implements Serializable {
  private final List<InputFile> files;
  private final Charset declared;
  private final boolean asUtf8;
  private final @Nullable Rejects rejects;

  /** The ranges that were scanned since one was last read. */
  private final AtomicInteger unread = new AtomicInteger(ScanCollector.MAX_UNREAD);

  /** What {@link TextFile#charsetOf} has found, since a file is opened several times. */
  private final Map<Integer, Charset> charsets = new ConcurrentHashMap<>();

  private final Map<Integer, TextFile> openPipes = new ConcurrentHashMap<>();
  private final Set<Integer> drainedPipes = ConcurrentHashMap.newKeySet();

  /**
   * Opens nothing yet.
   *
   * @param asUtf8 whether to transcode even an encoding that could be scanned as it is
   * @param rejects where bad records go, or null to refuse them
   */
  public TextFiles(
      List<InputFile> files, Charset declared, boolean asUtf8, @Nullable Rejects rejects) {
    this.asUtf8 = asUtf8;
    this.files = files;
    this.declared = declared;
    this.rejects = rejects;
  }

  public List<InputFile> files() {
    return files;
  }

  /** Opens a file. The caller closes it, or hands it to {@link #records}. */
  public TextFile open(int index) {
    InputFile file = files.get(index);
    if (drainedPipes.contains(index)) {
      throw new BadInputException(file.name() + " can be read only once; save it to a file first");
    }
    return file.isStream()
        ? openPipes.computeIfAbsent(index, unopened -> TextFile.open(file, declared, asUtf8))
        : TextFile.open(file, charsetOf(index), asUtf8);
  }

  private Charset charsetOf(int index) {
    if (!Utf8Evidence.isNeededFor(declared)) {
      return declared;
    }
    Charset known = charsets.get(index);
    if (known == null) {
      known = TextFile.charsetOf(files.get(index), declared);
      charsets.put(index, known);
    }
    return known;
  }

  /**
   * The records of an open file, which is closed with the cursor.
   *
   * @param start where in the head the first record starts
   * @param line the number of that line
   */
  public Cursor<Block<RowRef>> records(
      Split asked, TextFile text, int start, long line, Syntax syntax, Task task) {
    Split split =
        asked.loadedBytes() == 0 ? asked : Resumption.of(asked, text, start, syntax, task);
    int index = split.file();
    if (text.file().isStream()) {
      drainedPipes.add(index);
    }
    ScanCollector collector =
        new ScanCollector(index, text.file(), syntax, line + split.lines(), rejects, unread, task);
    if (declared.equals(UTF_8)) {
      collector.watchEncoding(text.encoding());
    }
    Function<TextSource, Cursor<Block<RowRef>>> scan =
        source ->
            new RangeReader(source, start, syntax, collector, RangeReader.RANGE_BYTES)
                .blocks(split, task);
    Cursor<Block<RowRef>> blocks;
    if (text.isPlain()) {
      blocks = scan.apply(text.byPosition());
    } else {
      StreamWindow window = new StreamWindow(text, task.idleThreads());
      blocks = scan.apply(window).onClose(window::close);
    }
    return blocks.onClose(collector::close).onClose(text::release);
  }

  /** Counts records, and closes their file. */
  public static long count(Cursor<Block<RowRef>> records) {
    long[] rows = {0};
    records.drain(block -> rows[0] += block.rows());
    return rows[0];
  }
}
