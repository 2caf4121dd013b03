package dev.divvy.table.format;

import dev.divvy.block.Batch;
import dev.divvy.block.Chunk;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The key of each row of a batch, as a code into a list of keys. So a key is decoded once a batch,
 * however many rows have it. Two codes may stand for equal keys that were spelled differently.
 */
public class KeyCodes {
  /** A batch that can find its keys without decoding every row. */
  public interface Source {
    /**
     * Finds the keys.
     *
     * @param asText whether the keys will be shown or stored, and not only compared
     */
    KeyCodes keys(Projection key, boolean asText);
  }

  private final int[] codeOfRow;
  private final List<List<@Nullable Object>> keys;

  public KeyCodes(int[] codeOfRow, List<List<@Nullable Object>> keys) {
    this.codeOfRow = codeOfRow;
    this.keys = keys;
  }

  public static KeyCodes of(Batch<Tuple> batch, Projection key, boolean asText) {
    if (batch instanceof Source source) {
      return source.keys(key, asText);
    }
    return decoding(batch, key);
  }

  /** Finds the keys by decoding them in every row. */
  public static KeyCodes decoding(Batch<Tuple> batch, Projection key) {
    Map<List<@Nullable Object>, Integer> codes = new LinkedHashMap<>();
    int[] codeOfRow = new int[batch.rows()];
    for (int row = 0; row < codeOfRow.length; row++) {
      codeOfRow[row] = codes.computeIfAbsent(keyOf(batch.get(row), key), added -> codes.size());
    }
    return new KeyCodes(codeOfRow, new ArrayList<>(codes.keySet()));
  }

  public static List<@Nullable Object> keyOf(Tuple tuple, Projection key) {
    List<@Nullable Object> values = new ArrayList<>(key.picks().size());
    for (Projection.Pick pick : key.picks()) {
      values.add(tuple.get(pick.source(), pick.column()));
    }
    return values;
  }

  public List<List<@Nullable Object>> keys() {
    return keys;
  }

  public int codeOf(int row) {
    return codeOfRow[row];
  }

  /**
   * Sends row {@code i} of the batch that these keys were found in to bucket {@code
   * bucketOfRow[i]}, with only the {@code rest} of its columns. A format that knows where the keys
   * lay can do better.
   */
  public List<@Nullable Batch<Tuple>> scatter(
      Batch<Tuple> batch, Projection rest, int[] bucketOfRow, int buckets) {
    return new Chunk<>(0, rest.apply(batch)).load().get(0).scatter(bucketOfRow, buckets);
  }

  /** The batch without its keys, as places in its file, if the rows need no other change. */
  public Optional<Batch<Tuple>> restInFile() {
    return Optional.empty();
  }

  /** Gives each row the number of its key. */
  public int[] numberRows(ToIntFunction<List<@Nullable Object>> numberOfKey) {
    int[] numbers = keys.stream().mapToInt(numberOfKey).toArray();
    int[] numberOfRow = new int[codeOfRow.length];
    for (int row = 0; row < numberOfRow.length; row++) {
      numberOfRow[row] = numbers[codeOfRow[row]];
    }
    return numberOfRow;
  }
}
