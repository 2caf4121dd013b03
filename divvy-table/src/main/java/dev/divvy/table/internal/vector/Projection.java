package dev.divvy.table.internal.vector;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** New columns, each a column of the old ones or a constant. */
public record Projection(List<Pick> picks) implements Serializable {
  /**
   * One new column.
   *
   * @param source its position among the old columns, or -1 for the constant
   * @param sourceName its name there, for a format that finds values by name
   */
  public record Pick(Column column, int source, String sourceName, @Nullable Object constant)
      implements Serializable {}

  /** A block that can change its columns without being loaded. */
  public interface Projectable {
    Block<RowRef> project(Projection projection);

    /** Whether its rows still lie in a file that keeps each column apart. */
    default boolean isStoredByColumn() {
      return false;
    }
  }

  /** Takes each of {@code columns} from its source, or makes it null where that is -1. */
  public static Projection of(List<Column> columns, int... sources) {
    return new Projection(
        IntStream.range(0, sources.length)
            .mapToObj(i -> new Pick(columns.get(i), sources[i], columns.get(i).name(), null))
            .toList());
  }

  public static Projection all(List<Column> columns) {
    int[] positions = new int[columns.size()];
    Arrays.setAll(positions, i -> i);
    return keeping(columns, positions);
  }

  /** Keeps the columns at these positions, in this order. */
  public static Projection keeping(List<Column> old, int... positions) {
    List<Pick> picks = new ArrayList<>(positions.length);
    for (int position : positions) {
      picks.add(new Pick(old.get(position), position, old.get(position).name(), null));
    }
    return new Projection(picks);
  }

  /** Keeps the columns that are not at these positions. */
  public static Projection dropping(List<Column> old, int... positions) {
    return keeping(
        old,
        IntStream.range(0, old.size())
            .filter(i -> Arrays.stream(positions).noneMatch(p -> p == i))
            .toArray());
  }

  /** The same values under the names of other columns. */
  public Projection as(List<Column> renamed) {
    List<Pick> named = new ArrayList<>();
    for (Pick pick : picks) {
      named.add(
          new Pick(renamed.get(named.size()), pick.source(), pick.sourceName(), pick.constant()));
    }
    return new Projection(named);
  }

  /** As one step with an earlier projection, if there is one. */
  public Projection after(@Nullable Projection earlier) {
    if (earlier == null) {
      return this;
    }
    List<Pick> joined = new ArrayList<>();
    for (Pick pick : picks) {
      Pick from = pick.source() < 0 ? pick : earlier.picks.get(pick.source());
      joined.add(new Pick(pick.column(), from.source(), from.sourceName(), from.constant()));
    }
    return new Projection(joined);
  }

  public int[] sources() {
    int[] sources = new int[picks.size()];
    Arrays.setAll(sources, i -> picks.get(i).source());
    return sources;
  }

  public List<Column> columns() {
    return picks.stream().map(Pick::column).toList();
  }

  /** Whether it leaves rows of {@code width} columns as they are. */
  public boolean keepsAll(int width) {
    return picks.size() == width
        && IntStream.range(0, width).allMatch(i -> picks.get(i).source() == i);
  }

  /** The same rows with these columns, in whatever form their format gives them. */
  public Cursor<Block<RowRef>> apply(Cursor<Block<RowRef>> blocks, Task task) {
    Cursor<Block<RowRef>> small =
        blocks.flatMap(block -> block instanceof Projectable ? Cursor.of(block) : block.inPieces());
    return task.<Block<RowRef>, List<? extends Block<RowRef>>>mapAhead(
            small,
            block ->
                block instanceof Projectable projectable
                    ? List.of(projectable.project(this))
                    : RowBatch.load(block).map(batch -> batch.project(this)).toList())
        .flatMap(Cursor::over);
  }

  /**
   * Decodes these columns and hands each batch to a function, on any idle thread. A block that
   * still lies in a columnar file reads no other column.
   */
  public <R> Cursor<R> map(Cursor<Block<RowRef>> blocks, Task task, Function<ColumnBatch, R> work) {
    Projection all = all(columns());
    Cursor<Wanted> pieces =
        blocks.flatMap(
            block ->
                isColumnar(block)
                    ? ((Projectable) block)
                        .project(this)
                        .inPieces()
                        .map(piece -> new Wanted(piece, all))
                    : block.inPieces().map(piece -> new Wanted(piece, this)));
    return task.mapAhead(
            pieces,
            piece ->
                RowBatch.load(piece.block())
                    .map(batch -> work.apply(batch.decode(piece.columns())))
                    .toList())
        .flatMap(Cursor::over);
  }

  private record Wanted(Block<RowRef> block, Projection columns) implements Sized {
    @Override
    public long bytes() {
      return block.bytes();
    }
  }

  /** Decodes these columns of one block, on the calling thread. */
  public Cursor<ColumnBatch> decode(Block<RowRef> block) {
    Projection left = isColumnar(block) ? all(columns()) : this;
    return RowBatch.load(isColumnar(block) ? ((Projectable) block).project(this) : block)
        .map(batch -> batch.decode(left));
  }

  /** Whether a block is not loaded yet, and can be loaded column by column. */
  private static boolean isColumnar(Block<RowRef> block) {
    return block instanceof Projectable && !(block instanceof RowBatch);
  }
}
