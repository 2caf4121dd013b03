package dev.divvy.table.internal.choose;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyHash;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.LiveRows;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * The rows whose keys fall between two points. Each key has a point from 0 up to 1, which follows
 * from its value and the salt alone. Users rely on that never changing.
 */
public record KeyRange(KeyProjection key, long salt, double from, double to)
    implements Serializable {
  /** Finds the keys among some rows' columns. */
  public static KeyProjection keysOf(Relation rows, List<String> names) {
    List<Column> among = rows.columns().among(names);
    List<KeyExpression> keys = new ArrayList<>();
    for (String name : among.isEmpty() ? List.<String>of() : names) {
      KeyExpression key = rows.keyTypes().resolve(KeyExpression.parse(name, among, rows.zone()));
      if (key.isNested()) {
        throw new BadInputException(
            Message.of(
                Option.SPLIT_BY,
                " cannot take '"
                    + ValueText.shortened(key.column().toString())
                    + "'; choose a column of plain values, or a field such as user.id"));
      }
      keys.add(key);
    }
    return new KeyProjection(keys);
  }

  public static KeyRange ofShare(KeyProjection key, SplitWeights weights, int share) {
    return new KeyRange(key, 0, weights.fractionBefore(share), weights.fractionBefore(share + 1));
  }

  /** Its points owe nothing to those of a split, so that a sample has keys of every share. */
  static KeyRange ofSample(KeyProjection key, double fraction, long seed) {
    return new KeyRange(key, Hash.mix(seed, 1) | 1, 0, fraction);
  }

  /** It decodes no column but the keys. */
  public Plan<RowRef> applyTo(Plan<RowRef> rows, Origin origin) {
    return rows.then(
        Step.pure(
            origin,
            (partition, blocks, task) ->
                task.mapAhead(blocks, block -> LiveRows.of(block, liveIn(block), 0))
                    .flatMap(live -> live)));
  }

  private RoaringBitmap liveIn(Block<RowRef> block) {
    RoaringBitmapWriter<RoaringBitmap> live = RoaringBitmapWriter.writer().get();
    int[] row = {0};
    key.decode(block)
        .drain(
            keys -> {
              for (long hash : KeyHash.inAnyFormat(keys)) {
                double point = (Hash.mix(hash, salt) >>> 11) * 0x1p-53;
                if (point >= from && point < to) {
                  live.add(row[0]);
                }
                row[0]++;
              }
            });
    return live.get();
  }
}
