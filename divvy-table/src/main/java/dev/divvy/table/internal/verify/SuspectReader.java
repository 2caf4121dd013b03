package dev.divvy.table.internal.verify;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.verify.Unmatched.Counts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.StringJoiner;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads some rows of one side again, as {@link Suspect}s. A block that has none is not loaded.
 *
 * @param key the positions of its columns
 * @param read those of the columns that are compared. The others count as equal.
 * @param diff null unless the rows' values are wanted
 */
record SuspectReader(
    Fingerprints side,
    boolean isOfA,
    List<Integer> key,
    List<Integer> read,
    @Nullable DiffColumns diff)
    implements Serializable {
  /**
   * A block, and the positions in it of the rows that are wanted.
   *
   * @param first the position of the block's first row among all rows
   * @param columns decodes those that are read
   */
  @SuppressWarnings("ArrayRecordComponent") // Nobody compares them.
  private record Hit(Block<RowRef> block, long first, int[] rows, Projection columns)
      implements Sized {
    @Override
    public long bytes() {
      return block.bytes();
    }
  }

  /** Goes along a partition's blocks and the wanted rows together. */
  private static final class Walk {
    private final PrimitiveIterator.OfLong wanted;
    private final long first;
    private long next;
    private long passed;

    Walk(PrimitiveIterator.OfLong wanted, long first) {
      this.first = first;
      this.wanted = wanted;
      advance();
    }

    private void advance() {
      next = wanted.hasNext() ? wanted.nextLong() : Long.MAX_VALUE;
    }

    Cursor<Hit> hitsIn(Block<RowRef> block, Projection columns, Task task) {
      if (next >= passed + block.rows()) {
        passed += block.rows();
        return Cursor.empty();
      }
      return block
          .inPieces(task::admit)
          .map(piece -> hitOf(piece, columns))
          .filter(hit -> hit.rows().length > 0);
    }

    private Hit hitOf(Block<RowRef> piece, Projection columns) {
      IntStream.Builder rows = IntStream.builder();
      for (; next < passed + piece.rows(); advance()) {
        rows.add((int) (next - passed));
      }
      Hit hit = new Hit(piece, first + passed, rows.build().toArray(), columns);
      passed += piece.rows();
      return hit;
    }

    void requireEnd() {
      if (next != Long.MAX_VALUE) {
        throw new BadInputException(
            "a table had fewer rows when it was read again; compare tables that stay the same");
      }
    }
  }

  /**
   * Takes the position of the partition's first row, and the numbers of the wanted rows in
   * ascending order.
   */
  Cursor<Block<Suspect>> read(
      Cursor<Block<RowRef>> blocks, long first, PrimitiveIterator.OfLong wanted, Task task) {
    if (!wanted.hasNext()) {
      return Cursor.empty();
    }
    Walk walk = new Walk(wanted, first);
    Projection columns = new Projection(read.stream().map(side.columns().picks()::get).toList());
    Projection all = Projection.all(columns.columns());
    Cursor<Hit> hits =
        blocks
            .flatMap(
                block ->
                    diff == null
                            && block instanceof Projection.Projectable stored
                            && stored.isStoredByColumn()
                        ? walk.hitsIn(stored.project(columns), all, task)
                        : walk.hitsIn(block, columns, task))
            .onEnd(walk::requireEnd);
    return task.mapAhead(hits, this::suspectsOf)
        .flatMap(found -> ObjectBatch.pack(found.iterator()));
  }

  private List<Suspect> suspectsOf(Hit hit) {
    List<Suspect> selected = new ArrayList<>();
    int[] passed = {0};
    RowBatch.load(hit.block())
        .drain(
            batch -> {
              int first = passed[0];
              passed[0] += batch.rows();
              int[] rows =
                  IntStream.of(hit.rows())
                      .map(row -> row - first)
                      .filter(row -> 0 <= row && row < batch.rows())
                      .toArray();
              if (rows.length > 0) {
                selected.addAll(
                    suspectsOf(
                        (RowBatch) batch.select(rows, 0, rows.length),
                        hit.columns(),
                        row -> hit.first() + first + rows[row]));
              }
            });
    return selected;
  }

  private List<Suspect> suspectsOf(
      RowBatch rows, Projection columns, IntToLongFunction positionOf) {
    ColumnBatch batch = rows.decode(columns);
    List<CellText> texts = read.stream().map(side.matches()::get).map(CellText::new).toList();
    int[] keyColumns = key.stream().mapToInt(read::indexOf).toArray();
    long[][] hashes = new long[texts.size()][];
    Arrays.setAll(hashes, column -> texts.get(column).hashes(batch, column));
    List<@Nullable Object[]> values = diff == null ? null : diff.valuesOf(rows, isOfA);
    Counts once = new Counts(isOfA ? 1 : 0, isOfA ? 0 : 1);
    return IntStream.range(0, batch.rows())
        .mapToObj(
            row -> {
              StringJoiner text = new StringJoiner(",");
              for (int column : keyColumns) {
                text.add(texts.get(column).of(batch, row, column));
              }
              long[] cells = new long[side.matches().size()];
              for (int i = 0; i < hashes.length; i++) {
                cells[read.get(i)] = hashes[i][row];
              }
              @Nullable Object[] own = values == null ? null : values.get(row);
              return new Suspect(
                  text.toString(),
                  positionOf.applyAsLong(row),
                  cells,
                  once,
                  isOfA ? own : null,
                  isOfA ? null : own);
            })
        .toList();
  }
}
