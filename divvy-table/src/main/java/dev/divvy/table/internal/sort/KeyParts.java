package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The parts of each row's sort key, each encoded by itself: its group if it has one, then its terms
 * or a random number.
 */
final class KeyParts implements Serializable {
  final Ordering ordering;
  final @Nullable Grouping grouping;

  /** The keys of the terms, and then those of the grouping. */
  final KeyProjection projection;

  KeyParts(Ordering ordering, @Nullable Grouping grouping) {
    this.ordering = ordering;
    this.grouping = grouping;
    List<KeyExpression> keys = new ArrayList<>(ordering.terms().stream().map(Term::key).toList());
    keys.addAll(grouping == null ? List.of() : grouping.keys());
    this.projection = new KeyProjection(keys);
  }

  /**
   * Takes what the projection has decoded.
   *
   * @param firstRow how many rows of the input come before these
   */
  List<ValueList> of(ColumnBatch keys, long firstRow) {
    List<ValueList> parts = new ArrayList<>();
    int terms = ordering.terms().size();
    if (grouping != null) {
      parts.add(GroupPrefix.of(grouping, keys.columns(terms, keys.fields().size()), firstRow));
    }
    for (int term = 0; term < terms; term++) {
      parts.add(ordering.terms().get(term).encoding().of(keys.columns(term, term + 1)));
    }
    if (ordering.seed() != null) {
      parts.add(random(ordering.seed(), firstRow, keys.rows()));
    }
    return parts;
  }

  /** A permutation of the rows' numbers, so no two keys tie. */
  private static ValueList random(long seed, long firstRow, int rows) {
    SplittableRandom salts = new SplittableRandom(seed);
    long first = salts.nextLong();
    long second = salts.nextLong();
    ValueList keys = new ValueList(8, rows, 0);
    for (int row = 0; row < rows; row++) {
      keys.addNumber(Hash.mix(Hash.mix(firstRow + row, first), second));
    }
    return keys;
  }
}
