package dev.divvy.table.text;

import static java.util.Objects.requireNonNull;

import dev.divvy.block.Block;
import dev.divvy.block.Chunk;
import dev.divvy.block.Cursor;
import dev.divvy.plan.Action;
import dev.divvy.plan.Job;
import dev.divvy.plan.Plan;
import dev.divvy.storage.LateWriter;
import dev.divvy.storage.StagingArea;
import dev.divvy.table.format.Gap;
import dev.divvy.table.format.Tuple;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Fills the gaps of many output files in the order of the input. Each range is read once, and each
 * {@link Excerpt} of it goes to its place.
 */
public final class GapFiller {
  /** Neighbouring ranges are filled together, since their gaps in one file then make one write. */
  private static final int ENOUGH_BYTES = 2 << 20;

  private static final ThreadLocal<byte[]> READ =
      ThreadLocal.withInitial(() -> new byte[ENOUGH_BYTES + Excerpt.MOST_BYTES]);
  private static final ThreadLocal<byte[]> GATHERED =
      ThreadLocal.withInitial(() -> new byte[ENOUGH_BYTES + Excerpt.MOST_BYTES]);

  private record Place(String file, Gap gap, FileRange range) {}

  private final Map<Block<Tuple>, List<Place>> places = new LinkedHashMap<>();

  /** Takes on a gap of the staged file that has this id. */
  public void add(String file, Gap gap) {
    FileRange range = ((Excerpt.Of) requireNonNull(gap.rows().kind())).range();
    places.computeIfAbsent(range, first -> new ArrayList<>()).add(new Place(file, gap, range));
  }

  /** Fills every gap, as a stage of the job. Without gaps it does nothing. */
  public void fill(Job job, StagingArea area) {
    if (places.isEmpty()) {
      return;
    }
    List<Block<Tuple>> ranges =
        places.values().stream()
            .map(same -> same.get(0).range())
            .sorted(FileRange.AS_STORED)
            .<Block<Tuple>>map(range -> range)
            .toList();
    try (LateWriter out = new LateWriter(area)) {
      Plan<Tuple> filled =
          new Plan.Source<>(
              "input ranges",
              1,
              (partition, task) ->
                  task.mapAhead(
                          Chunk.gather(Cursor.over(ranges), Long.MAX_VALUE, ENOUGH_BYTES),
                          chunk -> fill(chunk.blocks(), out))
                      .flatMap(Cursor::over));
      job.run("fill key folders", filled, Action.count());
    }
  }

  private List<Block<Tuple>> fill(List<Block<Tuple>> ranges, LateWriter out) {
    ByteBuffer read = ByteBuffer.wrap(READ.get());
    Map<Block<Tuple>, Integer> starts = new HashMap<>();
    Map<String, List<Place>> byFile = new LinkedHashMap<>();
    for (Block<Tuple> range : ranges) {
      starts.put(range, read.position());
      ((FileRange) range).copyTo(read);
      requireNonNull(places.get(range))
          .forEach(
              place -> byFile.computeIfAbsent(place.file(), first -> new ArrayList<>()).add(place));
    }
    byFile.forEach(
        (file, gaps) -> {
          ByteBuffer gathered = ByteBuffer.wrap(GATHERED.get());
          long position = gaps.get(0).gap().position();
          for (Place place : gaps) {
            if (place.gap().position() != position + gathered.position()) {
              out.write(file, position, gathered.flip());
              gathered.clear();
              position = place.gap().position();
            }
            place
                .gap()
                .rows()
                .load()
                .drain(
                    rows ->
                        ((Excerpt) rows)
                            .gather(
                                read.array(), requireNonNull(starts.get(place.range())), gathered));
          }
          out.write(file, position, gathered.flip());
        });
    return ranges;
  }
}
