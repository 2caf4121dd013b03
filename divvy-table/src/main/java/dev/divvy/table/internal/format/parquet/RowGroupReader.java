package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.Leaf;
import java.util.List;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group some rows at a time. Threads may each take other leaves. It opens its file only
 * when a leaf is read.
 */
final class RowGroupReader implements AutoCloseable {
  final RowGroupRef ref;
  final RowGroupInput input;

  private final @Nullable ChunkReader[] readers;

  RowGroupReader(RowGroupRef ref) {
    this.ref = ref;
    this.readers = new ChunkReader[ref.view().sources().size()];
    this.input =
        new RowGroupInput(
            ref.file(), ref.group(), (double) readers.length / ref.file().schema.leaves.size());
  }

  /** Hands over one leaf's entries for the rows that follow those which are done. */
  void transfer(int leaf, int done, int rows, ChunkReader.Receiver receiver) {
    LeafSource source = ref.view().sources().get(leaf);
    if (source.leaf() < 0) {
      receiver.accept(ref.generate(leaf, done, rows), null);
      return;
    }
    ChunkReader reader = readers[leaf];
    if (reader == null) {
      reader = new ChunkReader(input.pages(source.leaf()));
      if (rows == ref.group().rows()
          && source instanceof LeafSource.Same
          && ref.file().orderOf(source.leaf()) == ColumnOrder._Fields.TYPE__ORDER
          && reader.transferUnopened(rows, receiver)) {
        return;
      }
      reader.skip(ref.from());
    }
    Leaf wanted = ref.view().schema().leaves.get(leaf).shape();
    reader.transfer(
        rows,
        source instanceof LeafSource.Same
            ? receiver
            : (entries, whole) -> receiver.accept(source.adapt(entries, wanted), null));
    if (ref.from() + done + rows == ref.group().rows()) {
      reader.requireEnd();
    }
    readers[leaf] = done + rows == ref.rows() ? null : reader;
  }

  /** What the footer says of a leaf's chunk beyond its values. */
  List<KeyValue> keyValues(int leaf) {
    return ref.view().sources().get(leaf) instanceof LeafSource.Same source
        ? input.meta.chunks.get(source.leaf()).keyValues
        : List.of();
  }

  @Override
  public void close() {
    input.close();
  }
}
