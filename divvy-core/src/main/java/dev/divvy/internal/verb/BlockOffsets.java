package dev.divvy.internal.verb;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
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

  private final Plan<T> held;
  private final Job job;
  private final Set<Slice> expected = new LinkedHashSet<>();
  private final Map<Slice, Block.Offsets> recent = new LinkedHashMap<>();

  private boolean looksCloser;

  BlockOffsets(Plan<T> held, Job job) {
    this.held = held;
    this.job = job;
  }

  /** From now on it fetches {@link Block#closerOffsets}. */
  void lookCloser() {
    if (!looksCloser) {
      looksCloser = true;
      recent.clear();
    }
  }

  /** The offsets of a block if they are here, and else null. They then come with the next fetch. */
  Block.@Nullable Offsets expect(Slice block) {
    Block.Offsets offsets = recent.get(block);
    if (offsets == null) {
      expected.add(block);
    }
    return offsets;
  }

  Block.Offsets get(Slice block) {
    if (!recent.containsKey(block)) {
      int room = job.runsHere() ? KEPT_HERE : KEPT_FOR_A_CLUSTER;
      List<Slice> wanted =
          Stream.concat(Stream.of(block), expected.stream()).distinct().limit(room / 2).toList();
      wanted.forEach(expected::remove);
      Plan<T> blocks =
          new Plan.Regroup<>(
              held, Origin.of("rebalance", Role.REBALANCE), wanted.stream().map(List::of).toList());
      boolean isCloser = looksCloser;
      Iterator<Block.Offsets> found =
          job.<T, Block.Offsets>probe(
                  blocks,
                  (partition, one, task) -> {
                    Block<T> only = requireNonNull(one.next());
                    return isCloser ? only.closerOffsets() : only.offsets();
                  })
              .iterator();
      wanted.forEach(each -> recent.put(each, found.next()));
      while (recent.size() > room) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return requireNonNull(recent.get(block));
  }
}
