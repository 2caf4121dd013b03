package dev.divvy;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.plan.KeySample;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Samples the keys on their way into a shuffle, so that a report can name a hot one. It keeps only
 * their hashes, since a key may be large. The gaps are random, since keys often repeat in a round
 * number, and double whenever the sample is full.
 */
final class KeySampler {
  private static final int MAX_SAMPLED = 2048;
  private static final int REPORTED = 3;
  private static final int MAX_TEXT = 60;

  private final List<Long> sample = new ArrayList<>();

  /** By hash: nothing after a key's first sighting, and its text after the second. */
  private final Map<Long, Optional<String>> texts = new HashMap<>();

  private final SplittableRandom random;
  private long meanGap = 1;
  private long nextRow;
  private long rows;

  private KeySampler(int partition) {
    this.random = new SplittableRandom(partition);
  }

  /** The same batches. At their end, the sample goes to the job. */
  static <K extends @Nullable Object, V extends @Nullable Object> Cursor<Batch<Pair<K, V>>> watch(
      Origin origin, int partition, Cursor<Batch<Pair<K, V>>> batches, Task task) {
    KeySampler sampler = new KeySampler(partition);
    return batches
        .peek(
            batch -> {
              try {
                sampler.add(batch);
              } catch (RuntimeException e) {
                throw origin.failure(partition, e);
              }
            })
        .onEnd(() -> task.note(partition, sampler.result()));
  }

  private void add(Batch<? extends Pair<?, ?>> batch) {
    for (; nextRow < rows + batch.rows(); nextRow += 1 + random.nextLong(2 * meanGap - 1)) {
      Object key = batch.get((int) (nextRow - rows)).key();
      Long hash = Keys.hash(key);
      sample.add(hash);
      texts.compute(
          hash, (same, known) -> known == null ? Optional.empty() : known.or(() -> text(key)));
      if (sample.size() == MAX_SAMPLED) {
        sample.removeIf(any -> random.nextBoolean());
        texts.keySet().retainAll(new HashSet<>(sample));
        meanGap *= 2;
      }
    }
    rows += batch.rows();
  }

  private KeySample result() {
    Map<Long, Integer> hits = new HashMap<>();
    sample.forEach(hash -> hits.merge(hash, 1, Integer::sum));
    double scale = (double) rows / Math.max(1, sample.size());
    List<KeySample.Share> heaviest =
        hits.entrySet().stream()
            .sorted(Comparator.comparingInt(key -> -key.getValue()))
            .limit(REPORTED)
            .map(
                key ->
                    new KeySample.Share(
                        key.getKey(),
                        texts.getOrDefault(key.getKey(), Optional.empty()).orElse(null),
                        Math.round(key.getValue() * scale),
                        key.getValue() * scale * (scale - 1)))
            .toList();
    return new KeySample(rows, hits.size(), heaviest);
  }

  /** A key that cannot be shown goes unnamed: advice must not fail a job. */
  private static Optional<String> text(@Nullable Object key) {
    try {
      String listed = Arrays.deepToString(new Object[] {key});
      return Optional.of(
          listed.length() > MAX_TEXT
              ? listed.substring(1, MAX_TEXT) + "..."
              : listed.substring(1, listed.length() - 1));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }
}
