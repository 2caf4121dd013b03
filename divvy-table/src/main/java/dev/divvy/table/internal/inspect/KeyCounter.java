package dev.divvy.table.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.compute.GroupBy;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Concat;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows of each key, in memory. Its counts are rows too, so that others can add them up.
 */
final class KeyCounter {
  private static final Field COUNT = Field.of("count", Type.LONG);
  private static final int BATCH_ROWS = 1 << 16;

  private final List<Field> fields;
  private final GroupBy groups;
  private long[] counts = new long[0];

  /** What gives the codes in place of the groups, until it meets keys that it cannot count. */
  private @Nullable NumberCounts numbers;

  KeyCounter(List<Column> key) {
    this.fields = fieldsOf(key);
    this.groups = new GroupBy(fields);
    int width = requireNonNull(fields.get(0).storage()).width();
    this.numbers =
        fields.size() == 1 && (width == 4 || width == 8) ? new NumberCounts(width) : null;
  }

  /** Two values of JSON are one key if they would name one folder. */
  private static List<Field> fieldsOf(List<Column> key) {
    return GroupBy.comparable(key).stream()
        .map(field -> field.isStoredAs(Storage.Physical.JSON) ? field.spelled(Storage.TEXT) : field)
        .toList();
  }

  /** Checks the key's columns of some rows, and stores them as {@link #add} takes them. */
  static ColumnBatch keysOf(List<Column> key, ColumnBatch batch) {
    Cast.check(batch);
    ColumnBatch comparable = GroupBy.comparable(key, batch);
    List<Field> wanted = fieldsOf(key);
    return wanted.equals(comparable.fields()) ? comparable : Cast.to(wanted, comparable);
  }

  /** Takes keys, each with its count in a last column or else standing for one row. */
  void add(ColumnBatch keys) {
    if (numbers != null && numbers.add(keys.vector(0), weightsOf(keys))) {
      counts = numbers.counts();
      return;
    } else if (numbers != null) {
      ColumnBatch counted = counts(codesWithAtLeast(1));
      numbers = null;
      counts = new long[0];
      addToGroups(counted);
    }
    addToGroups(keys);
  }

  private @Nullable ValueList weightsOf(ColumnBatch keys) {
    return keys.fields().size() > fields.size() ? keys.vector(fields.size()).values : null;
  }

  private ColumnBatch keys(int[] codes) {
    return numbers == null
        ? groups.keys(codes)
        : ColumnBatch.ofLeaves(fields, List.of(numbers.keys(codes)), codes.length);
  }

  private void addToGroups(ColumnBatch keys) {
    int[] codes = groups.add(keys);
    long[] all = counts.length < groups.size() ? Arrays.copyOf(counts, 2 * groups.size()) : counts;
    ValueList rows = weightsOf(keys);
    for (int row = 0; row < codes.length; row++) {
      all[codes[row]] += rows == null ? 1 : rows.number(row);
    }
    counts = all;
  }

  /** The hash of the key of each of some counts. */
  static long[] hashes(ColumnBatch counts) {
    int width = counts.fields().size() - 1;
    return Hash.ofRows(
        ColumnBatch.ofLeaves(
            counts.fields().subList(0, width), counts.leaves().subList(0, width), counts.rows()));
  }

  boolean isEmpty() {
    return counts.length == 0;
  }

  long footprint() {
    return (numbers == null ? groups.footprint() : 0) + 8L * counts.length;
  }

  private int[] codesWithAtLeast(long rows) {
    int[] codes = new int[counts.length];
    int found = 0;
    for (int code = 0; code < counts.length; code++) {
      codes[found] = code;
      found += counts[code] >= rows ? 1 : 0;
    }
    return Arrays.copyOf(codes, found);
  }

  /** Each key with its count. */
  Cursor<Block<RowRef>> counts() {
    int[] all = codesWithAtLeast(1);
    return Cursor.range((all.length + BATCH_ROWS - 1) / BATCH_ROWS)
        .map(
            batch ->
                counts(
                    Arrays.copyOfRange(
                        all, batch * BATCH_ROWS, Math.min(all.length, (batch + 1) * BATCH_ROWS))));
  }

  private ColumnBatch counts(int[] codes) {
    long[] chosen = new long[codes.length];
    for (int row = 0; row < codes.length; row++) {
      chosen[row] = counts[codes[row]];
    }
    ValueList rows = new ValueList(8, codes.length, 0);
    rows.addNumbers(chosen, codes.length);
    Vector column = new Vector(COUNT.leaves().get(0), codes.length, null, null, rows, null);
    return keys(codes).with(fields.size(), COUNT, List.of(column));
  }

  KeyStats census() {
    long[] largest = new long[KeyStats.SHOWN_KEYS];
    long keys = 0;
    long rows = 0;
    for (long count : counts) {
      keys += Long.signum(count);
      rows += count;
      if (count > largest[0]) {
        largest[0] = count;
        Arrays.sort(largest);
      }
    }
    return new KeyStats(keys, rows, heaviest(codesWithAtLeast(Math.max(1, largest[0]))));
  }

  /** All keys may have one count, so only those that win the tie become objects. */
  private List<KeyStats.Key> heaviest(int[] codes) {
    ColumnBatch keys = keys(codes);
    List<Concat.Part> parts = new ArrayList<>();
    for (Field field : fields) {
      Vector texts = Cast.to(field.spelled(Storage.TEXT), keys, parts.size()).get(0);
      parts.add(
          new Concat.Part(
              (parts.isEmpty() ? "" : ", ") + field.name() + "=", texts, false, "null"));
    }
    Concat texts = new Concat(parts, "", codes.length);
    int[] at = texts.offsets;
    PriorityQueue<Integer> lightestFirst =
        new PriorityQueue<>(
            (a, b) ->
                counts[codes[a]] != counts[codes[b]]
                    ? Long.compare(counts[codes[a]], counts[codes[b]])
                    : Arrays.compareUnsigned(
                        texts.data, at[b], at[b + 1], texts.data, at[a], at[a + 1]));
    for (int key = 0; key < codes.length; key++) {
      if (lightestFirst.size() < KeyStats.SHOWN_KEYS) {
        lightestFirst.add(key);
      } else if (lightestFirst.comparator().compare(key, lightestFirst.element()) > 0) {
        lightestFirst.remove();
        lightestFirst.add(key);
      }
    }
    return lightestFirst.stream()
        .map(
            key ->
                new KeyStats.Key(
                    new String(texts.data, at[key], at[key + 1] - at[key], UTF_8),
                    counts[codes[key]]))
        .toList();
  }
}
