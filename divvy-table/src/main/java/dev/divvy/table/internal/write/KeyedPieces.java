package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are held in pieces, of which each has one key or is still to be divided.
 *
 * @param pieces those of each partition
 */
record KeyedPieces(Plan<RowRef> held, List<List<Piece>> pieces) {
  /**
   * Consecutive rows that have one key, or with a null key, any keys.
   *
   * @param largeChunks how much they fill of {@link LargeChunks}
   */
  record Piece(@Nullable PartitionValues key, long rows, double largeChunks)
      implements Serializable {}

  /** Runs a plan whose blocks are {@link KeyedBatch}es where their key is known. */
  static KeyedPieces hold(String stage, Plan<RowRef> rows, Job job) {
    Map<PartitionValues, PartitionValues> shared = new ConcurrentHashMap<>();
    Measurement<RowRef, List<Piece>> measured =
        job.measure(
            stage,
            rows,
            (partition, blocks, task) ->
                blocks
                    .map(
                        block -> {
                          PartitionValues found = KeyedBatch.keyOf(block);
                          return new Piece(
                              found == null ? null : shared.computeIfAbsent(found, first -> first),
                              block.rows(),
                              (double) block.bytes() / LargeChunks.bytesFor(block));
                        })
                    .toList());
    return new KeyedPieces(measured.held(), measured.readings());
  }

  boolean areAllKeyed() {
    return pieces.stream().flatMap(List::stream).allMatch(piece -> piece.key() != null);
  }

  double largeChunks() {
    return pieces.stream().flatMap(List::stream).mapToDouble(Piece::largeChunks).sum();
  }

  /** Each key's rows, as one partition. */
  Map<PartitionValues, Plan<RowRef>> byKey(Origin origin, Job job) {
    Step<RowRef, RowRef> bare =
        Step.pure(origin, (partition, blocks, task) -> blocks.map(KeyedBatch::withoutKey));
    Plan<RowRef> rows =
        job.measure("list partition folders", held.then(bare), Action.count()).held();
    Map<PartitionValues, List<Slice>> slices = new HashMap<>();
    for (int partition = 0; partition < pieces.size(); partition++) {
      long row = 0;
      for (Piece piece : pieces.get(partition)) {
        slices
            .computeIfAbsent(requireNonNull(piece.key()), first -> new ArrayList<>(1))
            .add(new Slice(partition, row, row + piece.rows()));
        row += piece.rows();
      }
    }
    Map<PartitionValues, Plan<RowRef>> folders = new HashMap<>();
    slices.forEach(
        (key, some) -> folders.put(key, new Plan.Regroup<>(rows, origin, List.of(some))));
    return folders;
  }
}
