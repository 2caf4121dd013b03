package dev.divvy.table.internal.format.text;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Undecoded records in memory, each with its line end, back to back. */
public final class TextBatch implements RowBatch {
  /** Where rows were read: row {@code i} starts on line {@code first + lines[i]}. */
  static final class Lines implements Places {
    final String file;
    final long first;
    final int[] lines;

    Lines(String file, long first, int[] lines) {
      this.file = file;
      this.first = first;
      this.lines = lines;
    }

    @Override
    public String of(int row) {
      return place(file, first + lines[row]);
    }
  }

  /** What the scan of a batch's bytes showed. */
  static final class AsRead {
    final long @Nullable [] separators;

    /** A key is looked for twice: to decode it, and to take it out. */
    final Map<Integer, int[]> edges = new ConcurrentHashMap<>();

    AsRead(long @Nullable [] separators) {
      this.separators = separators;
    }
  }

  private final Syntax syntax;
  private final byte[] data;
  private final int[] offsets;
  private final int rows;
  private final @Nullable Lines lines;

  private final @Nullable AsRead asRead;

  TextBatch(Syntax syntax, byte[] data, int[] offsets, int rows, @Nullable Lines lines) {
    this(syntax, data, offsets, rows, lines, null);
  }

  TextBatch(
      Syntax syntax,
      byte[] data,
      int[] offsets,
      int rows,
      @Nullable Lines lines,
      @Nullable AsRead asRead) {
    this.asRead = asRead;
    this.syntax = syntax;
    this.data = data;
    this.offsets = offsets;
    this.rows = rows;
    this.lines = lines;
  }

  /** Takes the bytes from the start of a scan on, whose records are right as they are. */
  static TextBatch asScanned(Syntax syntax, byte[] data, ScanState scan, Lines lines) {
    int[] offsets = new int[scan.rows + 1];
    for (int row = 0; row < scan.rows; row++) {
      offsets[row] = scan.starts[row] - scan.start();
    }
    offsets[scan.rows] = scan.position() - scan.start();
    return new TextBatch(syntax, data, offsets, scan.rows, lines, new AsRead(scan.separators));
  }

  /** Joins columns of text into records, each of which ends in a suffix and a line end. */
  public static TextBatch join(Syntax syntax, List<Concat.Part> parts, String suffix, int rows) {
    Concat records = new Concat(parts, suffix + syntax.lineEnd().text(), rows);
    return new TextBatch(syntax, records.data, records.offsets, rows, null);
  }

  public Syntax syntax() {
    return syntax;
  }

  /** The records, from index 0 on, which the caller must not change. */
  public byte[] data() {
    return data;
  }

  public int start(int row) {
    return offsets[row];
  }

  /** Where a record's line end begins. */
  public int end(int row) {
    return offsets[row + 1] - syntax.lineEnd().length();
  }

  /**
   * A bit for each byte of the data, which is set where it separates two fields. It is known only
   * after a scan in which every record had all of its fields, and is otherwise null.
   */
  public long @Nullable [] separators() {
    return asRead == null ? null : asRead.separators;
  }

  /** Leaves the edges of a column for the next who looks for them. */
  public void leaveEdges(int column, int[] edges) {
    if (asRead != null) {
      asRead.edges.clear();
      asRead.edges.put(column, edges);
    }
  }

  public int @Nullable [] takeEdges(int column) {
    return asRead == null ? null : asRead.edges.remove(column);
  }

  @Nullable Lines lines() {
    return lines;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    return offsets[rows];
  }

  @Override
  public long footprint() {
    return 96L
        + data.length
        + (separators() == null ? 0 : data.length / 8)
        + (asRead == null ? 4L : 12L) * offsets.length
        + (lines == null ? 0 : 4L * lines.lines.length);
  }

  @Override
  public Offsets offsets() {
    int[] before = offsets;
    return row -> before[row];
  }

  /** A copy of one record, without its line end. */
  public byte[] record(int row) {
    return Arrays.copyOfRange(data, start(row), end(row));
  }

  @Override
  public byte[] line(int row) {
    return Arrays.copyOfRange(data, offsets[row], offsets[row + 1]);
  }

  /** Such as {@code a.csv, line 7}. */
  public static String place(String file, long line) {
    return file + ", line " + line;
  }

  @Override
  public Places places() {
    return lines == null ? Places.UNKNOWN : lines;
  }

  @Override
  public Batch<RowRef> select(int[] wanted, int from, int to) {
    int[] selected = new int[to - from + 1];
    for (int i = from; i < to; i++) {
      selected[i - from + 1] = selected[i - from] + offsets[wanted[i] + 1] - offsets[wanted[i]];
    }
    byte[] copy = new byte[selected[to - from]];
    for (int i = 0; i < to - from; i++) {
      System.arraycopy(
          data, offsets[wanted[from + i]], copy, selected[i], selected[i + 1] - selected[i]);
    }
    return new TextBatch(syntax, copy, selected, to - from, selectLines(wanted, from, to));
  }

  @Override
  public List<@Nullable Batch<RowRef>> scatter(
      @Nullable Projection columns, int[] bucketOfRow, int buckets) {
    Omission omission = columns == null ? null : syntax.omission(this, columns);
    return omission == null
        ? RowBatch.super.scatter(columns, bucketOfRow, buckets)
        : omission.scatter(bucketOfRow, buckets);
  }

  private @Nullable Lines selectLines(int[] wanted, int from, int to) {
    if (lines == null) {
      return null;
    }
    int[] selected = new int[to - from];
    for (int i = from; i < to; i++) {
      selected[i - from] = lines.lines[wanted[i]];
    }
    return new Lines(lines.file, lines.first, selected);
  }

  @Override
  public long[] hashRecords() {
    long dialect = Keys.hash(syntax.toString());
    long[] hashes = new long[rows];
    for (int row = 0; row < rows; row++) {
      hashes[row] = Keys.mix(Keys.hash(data, start(row), end(row)) ^ dialect);
    }
    return hashes;
  }

  @Override
  public @Nullable JsonRecords asJson() {
    return syntax.isJson() ? new JsonRecords(data, offsets, rows, places()) : null;
  }

  @Override
  public TextBatch project(Projection projection) {
    return syntax.project(this, projection);
  }

  @Override
  public ColumnBatch decode(Projection projection) {
    return syntax.decode(this, projection);
  }

  @Override
  public Kind<RowRef> kind() {
    return new TextKind(syntax);
  }

  private record TextKind(Syntax syntax) implements Kind<RowRef> {
    @Override
    public Batch<RowRef> concat(List<Batch<RowRef>> batches) {
      byte[] data = new byte[Math.toIntExact(batches.stream().mapToLong(Batch::bytes).sum())];
      int[] offsets = new int[batches.stream().mapToInt(Batch::rows).sum() + 1];
      int rows = 0;
      for (Batch<RowRef> batch : batches) {
        TextBatch text = (TextBatch) batch;
        int base = offsets[rows];
        System.arraycopy(text.data, 0, data, base, text.offsets[text.rows]);
        for (int row = 1; row <= text.rows; row++) {
          offsets[++rows] = base + text.offsets[row];
        }
      }
      return new TextBatch(syntax, data, offsets, rows, concatLines(batches, rows));
    }

    /** Batches of one file keep their lines. */
    private static @Nullable Lines concatLines(List<Batch<RowRef>> batches, int rows) {
      Lines first = ((TextBatch) batches.get(0)).lines;
      int[] all = new int[first == null ? 0 : rows];
      int at = 0;
      for (Batch<RowRef> batch : batches) {
        Lines lines = ((TextBatch) batch).lines;
        if (first == null
            || lines == null
            || !lines.file.equals(first.file)
            || Math.abs(lines.first - first.first) > 1 << 30) {
          return null;
        }
        for (int row = 0; row < batch.rows(); row++) {
          all[at++] = lines.lines[row] + (int) (lines.first - first.first);
        }
      }
      return first == null ? null : new Lines(first.file, first.first, all);
    }

    @Override
    public byte[] serialize(Batch<RowRef> batch) {
      TextBatch text = (TextBatch) batch;
      int size = text.offsets[text.rows];
      ByteBuffer out =
          ByteBuffer.allocate(size + 4 * (text.rows + 2)).order(ByteOrder.LITTLE_ENDIAN);
      out.put(text.data, 0, size).asIntBuffer().put(text.offsets, 0, text.rows + 1).put(text.rows);
      return out.array();
    }

    /** The records come first, so the array serves as the batch's data without a copy. */
    @Override
    public Batch<RowRef> deserialize(byte[] bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      int rows = in.getInt(bytes.length - 4);
      int[] offsets = new int[rows + 1];
      in.position(bytes.length - 4 * (rows + 2)).asIntBuffer().get(offsets);
      return new TextBatch(syntax, bytes, offsets, rows, null);
    }
  }
}
