package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a row group on their way into a new one. A leaf is read by the step that encodes it,
 * unless it has been decoded before.
 */
final class RowGroupRows implements RowGroupBuilder.Rows {
  /** A smaller chunk is decoded too quickly to hold up the writer of its leaf. */
  private static final long MIN_DECODED_AHEAD = 256 << 10;

  private record Part(Vector entries, @Nullable Page whole) {}

  final RowGroupReader reader;
  private final int done;
  private final int rows;
  private final Map<Integer, List<Part>> decoded = new ConcurrentHashMap<>();

  /** Takes the rows that follow those which are done. */
  RowGroupRows(RowGroupReader reader, int done, int rows) {
    this.reader = reader;
    this.done = done;
    this.rows = rows;
  }

  /** Decodes every leaf, so that the reader can go on to the next rows. Returns their bytes. */
  long decode() {
    long bytes = 0;
    for (int leaf = 0; leaf < reader.ref.view().sources().size(); leaf++) {
      bytes += decode(leaf, null).stream().mapToLong(part -> part.entries().bytes()).sum();
    }
    return bytes;
  }

  /**
   * Decodes the large chunks of rows that are all the reader's.
   *
   * @param kept the codec of the pages that a receiver may take unopened, and that are left to it
   */
  void decodeAhead(CompressionCodec kept) {
    try (reader) {
      for (int leaf = 0; leaf < reader.ref.view().sources().size(); leaf++) {
        if (reader.bytesOf(leaf) >= MIN_DECODED_AHEAD) {
          decode(leaf, kept);
        }
      }
    } catch (BadInputException e) {
      // The transfer will meet the same fault, unless the row group is copied after all.
    }
  }

  private List<Part> decode(int leaf, @Nullable CompressionCodec kept) {
    List<Part> parts = new ArrayList<>();
    reader.transfer(
        leaf,
        done,
        rows,
        new ChunkReader.Receiver() {
          @Override
          public void accept(Vector entries, @Nullable Page whole) {
            parts.add(new Part(entries, whole));
          }

          @Override
          public boolean takesUnopened(Page page, Pages chunk) {
            return page.codec == kept && !page.hasIds();
          }
        });
    if (!parts.isEmpty()) {
      decoded.put(leaf, parts);
    }
    return parts;
  }

  @Override
  public void transfer(int leaf, ChunkReader.Receiver receiver) {
    List<Part> parts = decoded.remove(leaf);
    if (parts == null) {
      reader.transfer(leaf, done, rows, receiver);
    } else {
      parts.forEach(part -> receiver.accept(part.entries(), part.whole()));
    }
  }

  @Override
  public List<KeyValue> keyValues(int leaf) {
    return reader.keyValues(leaf);
  }

  /** A reader that has more rows is left open. */
  @Override
  public void close() {
    if (done + rows == reader.ref.rows()) {
      reader.close();
    }
  }
}
