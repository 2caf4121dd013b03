package dev.divvy.arrow.internal;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.format.parquet.ArrowTypedFormat;
import dev.divvy.table.internal.format.parquet.ParquetMapping;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.option.Compression;
import java.util.List;
import java.util.Map;

/**
 * A file or a stream whose metadata has been read.
 *
 * @param versions of each dictionary, by its id
 */
record ArrowFile(
    Source source,
    FileSchema own,
    List<Run> runs,
    Map<Long, List<Dictionaries.Version>> versions,
    long rows)
    implements ArrowTypedFormat.IndexedFile {

  /** A larger batch is cut into blocks, so that several tasks can share it. */
  private static final long MAX_BLOCK = 64 << 20;

  @Override
  public ArrowField schema() {
    return own.declared();
  }

  @Override
  public Compression compression() {
    return runs.isEmpty() ? Compression.NONE : runs.get(0).codec();
  }

  @Override
  public Cursor<ValueList> dictionaries(int leaf) {
    FieldLayout field = FieldLayout.leavesOf(own.columns()).get(leaf);
    if (field.index() == null) {
      return Cursor.empty();
    }
    Source.Opened file = source.open();
    return Cursor.<Dictionaries.Version>over(versions.getOrDefault(field.dictionaryId(), List.of()))
        .map(version -> source.blamed(() -> version.read(file, field).values()))
        .onClose(file::close);
  }

  @Override
  public Cursor<Block<RowRef>> blocks(ParquetMapping view) {
    return Cursor.over(runs)
        .flatMap(run -> blocksOf(new RunRef(source, own, run, 0, run.rows(), run.bytes(), view)));
  }

  /**
   * A slice of a compressed batch has to decompress all that lies before it. So a large one is read
   * once and in order, and the engine holds its rows if it needs them again.
   */
  private static Cursor<? extends Block<RowRef>> blocksOf(RunRef ref) {
    if (ref.bytes() <= MAX_BLOCK) {
      return Cursor.of(ref);
    } else if (ref.run().codec() != Compression.NONE) {
      return ref.inPieces();
    }
    long count = Math.min(ref.rows(), ref.bytes() / MAX_BLOCK + 1);
    return Cursor.range((int) count)
        .map(
            i ->
                ref.slice(
                    (int) (i * (long) ref.rows() / count), (int) ((i + 1L) * ref.rows() / count)));
  }
}
