package dev.divvy.table.internal.scan;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Delete;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Takes the deleted rows out of a scan's files. It reads each delete file once, and keeps what that
 * says.
 */
final class DeletedRows implements Serializable {
  private static final TableSchema POSITIONS =
      new TableSchema(
          List.of(TableField.of("file_path", Type.STRING), TableField.of("pos", Type.LONG)),
          false,
          false);

  private final List<List<Delete>> ofFiles;
  private final FileFormat format;
  private final FormatReader reader;
  private transient @Nullable Map<InputFile, Map<Object, Roaring64NavigableMap>> positions;
  private transient @Nullable Map<List<List<String>>, EqualityDeletes> equalities;

  DeletedRows(TableSource source, FormatReader reader) {
    this.ofFiles = source.files().stream().map(DataFile::deletes).toList();
    this.format = source.suffix().format();
    this.reader = reader;
  }

  /** Takes all blocks of one of the files, in their order. */
  Cursor<Block<RowRef>> apply(int index, InputFile file, Cursor<Block<RowRef>> blocks) {
    if (ofFiles.get(index).isEmpty()) {
      return blocks;
    }
    Roaring64NavigableMap deleted = new Roaring64NavigableMap();
    Map<List<List<String>>, List<InputFile>> byFields = new HashMap<>();
    for (Delete delete : ofFiles.get(index)) {
      if (delete instanceof Delete.StoredVector vector) {
        deleted.or(DeletionVectors.read(vector, file));
      } else if (delete instanceof Delete.InlineVector vector) {
        deleted.or(DeletionVectors.read(vector, file));
      } else if (delete instanceof Delete.Positions listed) {
        addPositions(listed, deleted);
      } else if (delete instanceof Delete.Equality equality) {
        byFields.computeIfAbsent(equality.paths(), first -> new ArrayList<>()).add(equality.file());
      }
    }
    LongIterator ascending = deleted.getLongIterator();
    long[] start = {0};
    long[] next = {nextOf(ascending)};
    return blocks.flatMap(
        block -> {
          RoaringBitmap live = RoaringBitmap.bitmapOfRange(0, block.rows());
          for (; next[0] < start[0] + block.rows(); next[0] = nextOf(ascending)) {
            live.remove((int) (next[0] - start[0]));
          }
          start[0] += block.rows();
          byFields.forEach((paths, files) -> equalitiesOn(paths).apply(files, block, live));
          return LiveRows.of(block, live, 0);
        });
  }

  private static long nextOf(LongIterator positions) {
    return positions.hasNext() ? positions.next() : Long.MAX_VALUE;
  }

  private synchronized void addPositions(Delete.Positions listed, Roaring64NavigableMap deleted) {
    positions = positions == null ? new HashMap<>() : positions;
    Roaring64NavigableMap own =
        positions.computeIfAbsent(listed.file(), this::readPositions).get(listed.dataFile());
    if (own != null) {
      deleted.or(own);
    }
  }

  private Map<Object, Roaring64NavigableMap> readPositions(InputFile file) {
    Map<Object, Roaring64NavigableMap> byDataFile = new HashMap<>();
    ((FileFormat.ForTables) format)
        .readAlone(file, POSITIONS)
        .flatMap(
            Projection.all(POSITIONS.fields().stream().map(TableField::column).toList())::decode)
        .drain(
            batch -> {
              for (int row = 0; row < batch.rows(); row++) {
                if (!(batch.value(row, 0) instanceof String path
                    && batch.value(row, 1) instanceof Long position)) {
                  throw new BadFileException(
                      BadFileException.Kind.CORRUPT_FILE,
                      file.name(),
                      file.name()
                          + " does not say which row it deletes; restore it, or an earlier snapshot of the table");
                }
                byDataFile
                    .computeIfAbsent(path, first -> new Roaring64NavigableMap())
                    .addLong(position);
              }
            });
    return byDataFile;
  }

  private synchronized EqualityDeletes equalitiesOn(List<List<String>> paths) {
    equalities = equalities == null ? new HashMap<>() : equalities;
    return equalities.computeIfAbsent(
        paths,
        first ->
            new EqualityDeletes(
                paths,
                ofFiles.stream()
                    .flatMap(List::stream)
                    .flatMap(
                        delete ->
                            delete instanceof Delete.Equality equality
                                    && equality.paths().equals(paths)
                                ? Stream.of(equality.file())
                                : Stream.empty())
                    .collect(Collectors.toSet()),
                format,
                reader.knownColumns()));
  }
}
