package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The keys of all delete files that name the same fields, so that a row takes one look-up for all.
 */
final class EqualityDeletes {
  private final List<List<String>> paths;
  private final Projection keyColumns;
  private final Map<InputFile, Integer> numbers = new HashMap<>();

  /** The number of a file that holds a key, and those before it that do. */
  private record Holders(int file, @Nullable Holders earlier) {}

  private final Map<List<@Nullable Object>, Holders> filesByKey = new HashMap<>();

  /** Reads the files, which have the table's format. */
  EqualityDeletes(
      List<List<String>> paths,
      Collection<InputFile> files,
      FileFormat format,
      List<Column> columns) {
    this.paths = paths;
    List<String> names = ColumnNames.of(columns);
    this.keyColumns =
        Projection.keeping(
            columns, paths.stream().mapToInt(path -> names.indexOf(path.get(0))).toArray());
    for (InputFile file : files) {
      int number = numbers.size();
      numbers.put(file, number);
      ((FileFormat.ForTables) format)
          .readAlone(file, null)
          .flatMap(keyColumns::decode)
          .drain(
              batch -> {
                for (int row = 0; row < batch.rows(); row++) {
                  filesByKey.compute(
                      keyOf(batch, row),
                      (key, known) ->
                          known != null && known.file() == number
                              ? known
                              : new Holders(number, known));
                }
              });
    }
  }

  private List<@Nullable Object> keyOf(ColumnBatch batch, int row) {
    @Nullable Object[] key = new Object[paths.size()];
    for (int i = 0; i < key.length; i++) {
      Object value = batch.value(row, i);
      for (String member : paths.get(i).subList(1, paths.get(i).size())) {
        value = value instanceof Map<?, ?> members ? members.get(member) : null;
      }
      key[i] = value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }
    return Arrays.asList(key);
  }

  /** Takes the rows that some of the files delete out of a block's live positions. */
  void apply(List<InputFile> files, Block<RowRef> block, RoaringBitmap live) {
    BitSet applies = new BitSet();
    files.forEach(file -> applies.set(requireNonNull(numbers.get(file))));
    int[] position = {0};
    keyColumns
        .decode(block)
        .drain(
            batch -> {
              for (int row = 0; row < batch.rows(); row++, position[0]++) {
                Holders holders = filesByKey.get(keyOf(batch, row));
                while (holders != null && !applies.get(holders.file())) {
                  holders = holders.earlier();
                }
                if (holders != null) {
                  live.remove(position[0]);
                }
              }
            });
  }
}
