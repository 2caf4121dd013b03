package dev.divvy;

import dev.divvy.block.Batch;
import dev.divvy.block.Cursor;
import dev.divvy.key.KeyTable;
import dev.divvy.key.Keys;
import dev.divvy.plan.KeySample;
import dev.divvy.plan.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Samples the keys on their way into a shuffle, so that a report can name a hot one. The gaps are
 * random, since keys often repeat in a round number, and double whenever the sample is full.
 */
final class KeySampler {
  private static final int MOST_SAMPLED = 2048;
  private static final int REPORTED = 3;
  private static final int LONGEST_TEXT = 60;

  private final List<@Nullable Object> sample = new ArrayList<>();
  private final SplittableRandom random;
  private long meanGap = 1;
  private long nextRow;
  private long rows;

  private KeySampler(int partition) {
    this.random = new SplittableRandom(partition);
  }

  /** The same batches. At their end, the sample goes to the job. */
  static <K extends @Nullable Object, V extends @Nullable Object> Cursor<Batch<Pair<K, V>>> watch(
      int partition, Cursor<Batch<Pair<K, V>>> batches, Task task) {
    KeySampler sampler = new KeySampler(partition);
    return batches.peek(sampler::add).onEnd(() -> task.note(partition, sampler.result()));
  }

  private void add(Batch<? extends Pair<?, ?>> batch) {
    for (; nextRow < rows + batch.rows(); nextRow += 1 + random.nextLong(2 * meanGap - 1)) {
      Pair<?, ?> pair = batch.get((int) (nextRow - rows));
      sample.add(pair == null ? null : pair.key()); // The shuffle will say whose fault a null is.
      if (sample.size() == MOST_SAMPLED) {
        sample.removeIf(key -> random.nextBoolean());
        meanGap *= 2;
      }
    }
    rows += batch.rows();
  }

  private KeySample result() {
    KeyTable<@Nullable Object, Integer> hits = new KeyTable<>();
    for (Object key : sample) {
      int known = hits.size();
      int entry = hits.enter(key);
      hits.setValue(entry, entry == known ? 1 : hits.value(entry) + 1);
    }
    double scale = (double) rows / Math.max(1, sample.size());
    List<KeySample.Share> heaviest =
        IntStream.range(0, hits.size())
            .boxed()
            .sorted(Comparator.comparingInt(entry -> -hits.value(entry)))
            .limit(REPORTED)
            .map(
                entry ->
                    new KeySample.Share(
                        Keys.hash(hits.key(entry)),
                        text(hits.key(entry)),
                        Math.round(hits.value(entry) * scale),
                        hits.value(entry) * scale * (scale - 1)))
            .toList();
    return new KeySample(rows, hits.size(), heaviest);
  }

  private static String text(@Nullable Object key) {
    String listed = Arrays.deepToString(new Object[] {key});
    return listed.length() > LONGEST_TEXT
        ? listed.substring(1, LONGEST_TEXT) + "..."
        : listed.substring(1, listed.length() - 1);
  }
}
