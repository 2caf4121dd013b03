package dev.divvy.internal.verb;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the offsets of measured blocks, and keeps the latest.
 *
 * <p>On a cluster each fetch is a job, so it also brings those that are expected to be needed.
 */
final class BlockOffsets<T extends @Nullable Object> {
  private static final int KEPT_HERE = 32;
  private static final int KEPT_FOR_A_CLUSTER = 2048;

  /** Closer offsets are slow to fetch, so all are kept. Each may take some hundred kilobytes. */
  private static final int MAX_CLOSER = 512;

  private final Plan<T> held;
  private final Job job;
  private final Set<Slice> expected = new LinkedHashSet<>();
  private final Map<Slice, Block.Offsets> recent = new LinkedHashMap<>();

  /**
   * The blocks whose closer offsets have been asked for, and those that are still to be fetched.
   */
  private final Set<Slice> doubted = new HashSet<>();

  private final List<Slice> unexamined = new ArrayList<>();
  private final Map<Slice, Block.Offsets> closer = new HashMap<>();

  BlockOffsets(Plan<T> held, Job job) {
    this.held = held;
    this.job = job;
  }

  /**
   * Has the next fetch bring the {@link Block#closerOffsets} of a block, if it has not had them.
   */
  void lookCloser(Slice block) {
    if (closer.size() + unexamined.size() < MAX_CLOSER && doubted.add(block)) {
      unexamined.add(block);
    }
  }

  /** The offsets of a block if they are here, and else null. They then come with the next fetch. */
  Block.@Nullable Offsets expect(Slice block) {
    Block.Offsets offsets = closer.getOrDefault(block, recent.get(block));
    if (offsets == null) {
      expected.add(block);
    }
    return offsets;
  }

  Block.Offsets get(Slice block) {
    fetchCloser();
    Block.Offsets better = closer.get(block);
    if (better != null) {
      return better;
    } else if (!recent.containsKey(block)) {
      int room = job.runsHere() ? KEPT_HERE : KEPT_FOR_A_CLUSTER;
      List<Slice> wanted =
          Stream.concat(Stream.of(block), expected.stream()).distinct().limit(room / 2).toList();
      wanted.forEach(expected::remove);
      Iterator<Block.Offsets> found =
          job.<T, Block.Offsets>probe(
                  planOf(wanted), (partition, one, task) -> requireNonNull(one.next()).offsets())
              .iterator();
      wanted.forEach(each -> recent.put(each, found.next()));
      while (recent.size() > room) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return requireNonNull(recent.get(block));
  }

  private void fetchCloser() {
    if (unexamined.isEmpty()) {
      return;
    }
    // A list stands in for the optional, which cannot be serialized.
    Iterator<List<Block.Offsets>> found =
        job.<T, List<Block.Offsets>>probe(
                planOf(unexamined),
                (partition, one, task) ->
                    requireNonNull(one.next()).closerOffsets().stream().toList())
            .iterator();
    unexamined.forEach(block -> found.next().forEach(offsets -> closer.put(block, offsets)));
    unexamined.clear();
  }

  /** A plan with a partition for each block. */
  private Plan<T> planOf(List<Slice> blocks) {
    return new Plan.Regroup<>(
        held, Origin.of("rebalance", Role.REBALANCE), blocks.stream().map(List::of).toList());
  }
}
