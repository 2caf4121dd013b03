package dev.divvy.table.internal.choose;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.compute.RowDigest;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Stands in for rows in a shuffle. An entry has the digest of a row's key and the row's number. A
 * second column has its sort key, if a value decides which row stays.
 */
final class Digests implements Serializable {
  static final int LOW = Long.BYTES;
  static final int ROW = 2 * Long.BYTES;
  static final int ENTRY = 3 * Long.BYTES;

  /** The keys, and then those of the terms. */
  private final KeyProjection decoded;

  private final List<Term> rank;
  private final RowDigest digest = new RowDigest(new SplittableRandom());

  /** Takes at most one term. */
  Digests(List<KeyExpression> keys, List<Term> rank) {
    this.decoded =
        new KeyProjection(Stream.concat(keys.stream(), rank.stream().map(Term::key)).toList());
    this.rank = rank;
  }

  /** Equal keys meet in one bucket, in the order of their rows. */
  Plan<RowRef> shuffled(Sizes<RowRef> rows, int buckets, Origin origin) {
    long[] rowsBefore = Layout.runningTotals(rows.rows());
    Step<RowRef, RowRef> digesting =
        Step.pure(
            origin,
            (partition, blocks, task) -> {
              long[] next = {rowsBefore[partition]};
              return decoded
                  .map(blocks, task, this::entriesOf)
                  .<Block<RowRef>>map(entries -> numbered(entries, next));
            });
    Router<RowRef> router = (partition, entries) -> route((ColumnBatch) entries, buckets);
    return new Plan.Shuffle<>(rows.held().then(digesting), origin, buckets, router);
  }

  private ColumnBatch entriesOf(ColumnBatch values) {
    int keys = values.fields().size() - rank.size();
    long[] digests = digest.of(values.columns(0, keys));
    byte[] entries = new byte[values.rows() * ENTRY];
    for (int row = 0; row < values.rows(); row++) {
      ValueList.LONGS.set(entries, row * ENTRY, digests[2 * row]);
      ValueList.LONGS.set(entries, row * ENTRY + LOW, digests[2 * row + 1]);
    }
    List<ValueList> columns = new ArrayList<>();
    columns.add(new ValueList(ENTRY, entries, 0, entries.length, values.rows()));
    rank.forEach(term -> columns.add(term.encoding().of(values.columns(keys, keys + 1))));
    return ColumnBatch.ofLeaves(
        columns.stream()
            .map(
                bytes ->
                    Field.leaf("", Type.BINARY, Storage.of(Storage.Physical.BYTES, bytes.width))
                        .nullable(false))
            .toList(),
        columns.stream().map(Vector::required).toList(),
        values.rows());
  }

  /**
   * Batches are digested on any thread, so their numbers are known only when they come in order.
   */
  private static ColumnBatch numbered(ColumnBatch entries, long[] next) {
    byte[] data = entries.vector(0).values.data;
    long first = next[0];
    for (int row = 0; row < entries.rows(); row++) {
      ValueList.LONGS.set(data, row * ENTRY + ROW, first + row);
    }
    next[0] += entries.rows();
    return entries;
  }

  private static int[] route(ColumnBatch batch, int buckets) {
    ValueList entries = batch.vector(0).values;
    int[] bucketOfRow = new int[batch.rows()];
    for (int row = 0, at = entries.base(); row < bucketOfRow.length; row++, at += ENTRY) {
      bucketOfRow[row] = (int) (((Swar.at(entries.data, at) >>> 32) * buckets) >>> 32);
    }
    return bucketOfRow;
  }
}
