package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.table.internal.format.text.Omission;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes some columns of CSV records to their text in UTF-8, with quotes and escapes undone. */
final class CsvColumns {
  private static final int RECENT_BITS = 8;

  private final CsvSyntax syntax;
  private final TextBatch batch;
  private final Fields fields;

  /** The records or, once a value has had escapes, a copy in which it takes its field's place. */
  private byte[] text;

  private CsvColumns(CsvSyntax syntax, TextBatch batch, int wanted) {
    this.syntax = syntax;
    this.batch = batch;
    this.text = batch.data();
    this.fields = new Fields(syntax, syntax.quotesAll() ? syntax.width() : wanted);
  }

  static ColumnBatch decode(CsvSyntax syntax, TextBatch batch, Projection projection) {
    int[] sources = projection.sources();
    CsvColumns reader = new CsvColumns(syntax, batch, Arrays.stream(sources).max().orElse(0) + 1);
    if (sources.length == 1
        && sources[0] >= 0
        && !syntax.quotesAll()
        && syntax.nullText().isEmpty()
        && batch.rows() > 1) {
      return ColumnBatch.ofText(
          projection, Storage.TEXT, pick -> reader.inUtf8(reader.readLone(sources[0])), batch);
    }
    IntFunction<int[]> edges = reader.findAll(sources);
    return ColumnBatch.ofText(
        projection,
        Storage.TEXT,
        pick -> {
          int[] found = edges.apply(pick);
          return reader.inUtf8(Vector.ofText(reader.text, found, batch.rows()));
        },
        batch);
  }

  /**
   * A lone column is mostly a key, so a field that fits in a word shares the id of a recent equal
   * one.
   */
  private Vector readLone(int source) {
    int[] edges = LoneColumn.edges(syntax, batch, source);
    byte[] data = batch.data();
    ValueList values = new ValueList(-1, 16, 256);
    long[] recentWords = new long[1 << RECENT_BITS];
    int[] recentIds = new int[1 << RECENT_BITS];
    int[] ids = new int[batch.rows()];
    byte[] defs = new byte[ids.length];
    int count = 0;
    for (int row = 0; row < ids.length; row++) {
      int from = edges[2 * row];
      int length = edges[2 * row + 1] - from;
      if (length > 0) {
        long word =
            length < 8 && from + 8 <= data.length
                ? (Swar.at(data, from) << (64 - 8 * length)) | length
                : 0;
        int place = (int) (((word ^ word >>> 32) * 0x9E3779B97F4A7C15L) >>> (64 - RECENT_BITS));
        if (word == 0 || recentWords[place] != word) {
          recentWords[place] = word;
          recentIds[place] = values.count;
          byte[] value =
              data[from] == CsvSyntax.QUOTE
                  ? fields.split(data, batch.start(row), batch.end(row)).value(source)
                  : data;
          values.add(value, value == data ? from : 0, value == data ? from + length : value.length);
        }
        defs[row] = 1;
        ids[count++] = recentIds[place];
      }
    }
    batch.leaveEdges(source, edges);
    return new Vector(
        new Leaf(1, 0, -1),
        ids.length,
        null,
        count == ids.length ? null : defs,
        values,
        count == ids.length ? ids : Arrays.copyOf(ids, count));
  }

  /** Gives the edges of each pick's values, one pick after another. */
  private IntFunction<int[]> findAll(int[] sources) {
    long[] separators = batch.separators();
    if (separators != null && syntax.nullText().isEmpty()) {
      int[] ends = endsOfFields(separators);
      int[] edges = new int[2 * batch.rows()];
      return pick -> findColumn(ends, sources[pick], edges);
    }
    int[][] edges = new int[sources.length][2 * batch.rows()];
    for (int row = 0; row < batch.rows(); row++) {
      fields.split(batch.data(), batch.start(row), batch.end(row));
      for (int i = 0; i < sources.length; i++) {
        find(sources[i], edges[i], 2 * row);
      }
    }
    return pick -> edges[pick];
  }

  /** The position of the last byte that follows each field of each record, after a -1. */
  private int[] endsOfFields(long[] separators) {
    long[] bits = Arrays.copyOf(separators, (int) (batch.bytes() + 63) / 64);
    bits[bits.length - 1] &= -1L >>> -batch.bytes();
    for (int row = 1; row <= batch.rows(); row++) {
      int last = batch.start(row) - 1;
      bits[last >>> 6] |= 1L << last;
    }
    int[] ends = new int[batch.rows() * syntax.width() + 9];
    ends[0] = -1;
    for (int word = 0, count = 1; word < bits.length; word++) {
      long rest = bits[word];
      int end = count + Long.bitCount(rest);
      // Some are written in vain, so that the loop ends at a point that can be predicted.
      for (int at = count; at < end; at += 8) {
        for (int i = 0; i < 8; i++, rest &= rest - 1) {
          ends[at + i] = 64 * word + Long.numberOfTrailingZeros(rest);
        }
      }
      count = end;
    }
    return ends;
  }

  private int[] findColumn(int[] ends, int field, int[] edges) {
    byte[] data = batch.data();
    int width = syntax.width();
    int quote = CsvSyntax.quoteFor(syntax.escape());
    int spare = field == width - 1 ? syntax.lineEnd().length() - 1 : 0;
    for (int row = 0, rows = batch.rows(), cell = field; row < rows; row++, cell += width) {
      int from = ends[cell] + 1;
      int to = ends[cell + 1] - spare;
      edges[2 * row] = from | (to - from - 1) >> 31;
      edges[2 * row + 1] = to;
      if (data[from] == quote) {
        findQuoted(row, field, edges);
      }
    }
    return edges;
  }

  private void findQuoted(int row, int field, int[] edges) {
    int from = ++edges[2 * row];
    int to = --edges[2 * row + 1];
    if (from == to && syntax.quotesAll()) {
      edges[2 * row] =
          fields.split(batch.data(), batch.start(row), batch.end(row)).isNull(field, true)
              ? -1
              : from;
    } else {
      unescape(edges, 2 * row);
    }
  }

  /** Takes the edges of what lies between a field's quotes. */
  private void unescape(int[] edges, int at) {
    byte[] data = batch.data();
    int to = edges[at + 1];
    int next = Swar.indexOf(data, edges[at], to, CsvSyntax.QUOTE, syntax.escape());
    if (next < to) {
      text = text == data ? text.clone() : text;
      int size = next;
      while (next < to) {
        int kept = next + (RecordWalker.isEscapePair(data, next, to, syntax.escape()) ? 1 : 0);
        next = Swar.indexOf(data, kept + 1, to, CsvSyntax.QUOTE, syntax.escape());
        System.arraycopy(data, kept, text, size, next - kept);
        size += next - kept;
      }
      edges[at + 1] = size;
    }
  }

  /** Notes where a field's value lies in {@link #text}. */
  private void find(int field, int[] edges, int at) {
    if (field < 0 || fields.isNull(field, syntax.quotesAll())) {
      edges[at] = -1;
      return;
    }
    int quote = fields.isQuoted(field) ? 1 : 0;
    edges[at] = fields.start(field) + quote;
    edges[at + 1] = fields.end(field) - quote;
    if (quote == 1) {
      unescape(edges, at);
    }
  }

  private Vector inUtf8(Vector read) {
    if (syntax.charset().equals(UTF_8)) {
      return read;
    }
    ValueList values = new ValueList(-1, read.values.count, read.values.bytes());
    for (int i = 0; i < read.values.count; i++) {
      byte[] value = transcoded(read.values.copyOf(i));
      values.add(value, 0, value.length);
    }
    return new Vector(read.leaf, read.entries, null, read.defs, values, read.ids);
  }

  /**
   * Bytes that are no text get one that UTF-8 never has. They can then be compared, but not read.
   */
  private byte[] transcoded(byte[] value) {
    String text = Transcoding.decode(value, 0, value.length, syntax.charset());
    return text != null
        ? text.getBytes(UTF_8)
        : ByteBuffer.allocate(value.length + 1).put(value).put((byte) 0xFF).array();
  }

  /**
   * For a projection that only drops one column: the stretch that each record loses, or else null.
   */
  static @Nullable Omission omission(CsvSyntax syntax, TextBatch batch, Projection rest) {
    int[] sources = rest.sources();
    int column =
        IntStream.range(0, sources.length)
            .filter(i -> sources[i] != i)
            .findFirst()
            .orElse(sources.length);
    // With one column left, its values may need quotes that they did not need before.
    if (syntax.quotesAll()
        || syntax.width() <= 2
        || sources.length != syntax.width() - 1
        || IntStream.range(column, sources.length).anyMatch(i -> sources[i] != i + 1)) {
      return null;
    }
    int[] edges = LoneColumn.edges(syntax, batch, column);
    int side = column == 0 ? 1 : 0;
    for (int row = 0, at = 0; row < batch.rows(); row++, at += 2) {
      if (edges[at] < 0) {
        Arrays.fill(edges, at, at + 2, batch.start(row)); // It is too short to have the column.
        continue;
      }
      edges[at + side] += 2 * side - 1; // One delimiter goes with the field.
      int first = column == 0 ? edges[at + 1] : batch.start(row);
      int end = column == 0 ? batch.end(row) : edges[at];
      if (column <= 1 && (first >= end || (batch.data()[first] & 0xFF) <= ' ')) {
        return null; // What is left could be a blank line.
      }
    }
    return new Omission(batch, edges, syntax.withWidth(sources.length));
  }
}
