package dev.divvy;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Random samples of a partition. The same seed and partition give the same rows. */
final class Sampling {
  /** The Poisson draw below underflows for a large mean, so a larger one is drawn in parts. */
  private static final double MAX_MEAN = 500;

  private Sampling() {}

  static <T extends @Nullable Object> Step<T, T> step(
      Origin origin, boolean withReplacement, double fraction, long seed) {
    if (!(fraction >= 0 && fraction <= (withReplacement ? 1e6 : 1))) {
      throw new BadInputException(
          "a sample's fraction must be from 0 to "
              + (withReplacement ? "1,000,000" : "1")
              + ", not "
              + fraction);
    }
    return PartitionStep.of(
        origin,
        (rows, scope) -> {
          SplittableRandom random =
              new SplittableRandom(Keys.hash(List.of(seed, scope.partition())));
          return Iterators.flatMap(
              rows,
              row ->
                  Collections.nCopies(
                          withReplacement
                              ? poisson(fraction, random)
                              : random.nextDouble() < fraction ? 1 : 0,
                          row)
                      .iterator());
        });
  }

  private static int poisson(double mean, SplittableRandom random) {
    int events = 0;
    for (double left = mean; left > 0; left -= MAX_MEAN) {
      double threshold = Math.exp(-Math.min(left, MAX_MEAN));
      for (double product = random.nextDouble();
          product > threshold;
          product *= random.nextDouble()) {
        events++;
      }
    }
    return events;
  }
}
