package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Draws about so many rows, each as likely as any other and always the same ones. Only the blocks
 * that hold one of some evenly spaced rows are read, and of those only the keys.
 *
 * @param spots how many such rows there are
 */
record Sampler(KeyParts parts, List<Long> rowsBefore, long spots, long wanted)
    implements Action<RowRef, List<List<ValueList>>> {
  private static final int MAX_KEY = 256;

  /** Returns the parts of the keys, in the order of the input. */
  static List<ValueList> draw(KeyParts parts, SortInput input, long spots, long wanted, Job job) {
    List<List<ValueList>> drawn =
        job.probe(input.plan(), new Sampler(parts, input.rowsBefore(), spots, wanted)).stream()
            .flatMap(List::stream)
            .toList();
    return IntStream.range(0, drawn.get(0).size())
        .mapToObj(part -> SortBatch.concatKeys(drawn.stream().map(some -> some.get(part)).toList()))
        .toList();
  }

  private record Chosen(Block<RowRef> block, long firstRow, double share) implements Sized {
    @Override
    public long bytes() {
      return block.bytes();
    }
  }

  @Override
  public List<List<ValueList>> run(int partition, Cursor<Block<RowRef>> blocks, Task task) {
    long[] next = {rowsBefore.get(partition)};
    Cursor<Chosen> chosen =
        blocks
            .map(
                block -> {
                  long first = next[0];
                  next[0] += block.rows();
                  return new Chosen(block, first, shareOf(first, next[0]));
                })
            .filter(block -> block.share() > 0);
    return task.mapAhead(chosen, this::draw).<List<ValueList>>flatMap(Cursor::over).toList();
  }

  private double shareOf(long from, long to) {
    double total = (double) rowsBefore.get(rowsBefore.size() - 1);
    double hits = Math.rint(to / total * spots) - Math.rint(from / total * spots);
    return total <= wanted ? 1 : hits * wanted / spots / (to - from);
  }

  private List<List<ValueList>> draw(Chosen chosen) {
    SplittableRandom dice = new SplittableRandom(chosen.firstRow());
    long[] next = {chosen.firstRow()};
    return parts
        .projection
        .decode(chosen.block())
        .map(
            keys -> {
              int count = (int) (keys.rows() * chosen.share() + dice.nextDouble());
              ColumnBatch some =
                  chosen.share() >= 1
                      ? keys
                      : keys.select(dice.ints(count, 0, keys.rows()).sorted().toArray(), 0, count);
              next[0] += keys.rows();
              List<ValueList> drawn = parts.of(some, next[0] - keys.rows());
              drawn
                  .subList(parts.grouping == null ? 0 : 1, drawn.size())
                  .replaceAll(Sampler::shortened);
              return drawn;
            })
        .toList();
  }

  /** The start of a key serves as a bound too, and no such start is the start of another. */
  private static ValueList shortened(ValueList keys) {
    if (keys.bytes() <= MAX_KEY || keys.width >= 0) {
      return keys;
    }
    ValueList starts = new ValueList(-1, keys.count, 0);
    for (int row = 0; row < keys.count; row++) {
      starts.add(keys.data, keys.start(row), Math.min(keys.end(row), keys.start(row) + MAX_KEY));
    }
    return starts;
  }
}
