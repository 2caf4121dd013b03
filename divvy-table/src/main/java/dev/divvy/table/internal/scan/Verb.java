package dev.divvy.table.internal.scan;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.KeyPacker;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.compute.GroupBy;
import dev.divvy.table.internal.compute.KeyHash;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;

/**
 * A table's last verb. It is kept apart from the plan because a write applies it inside each key
 * folder, and to rows that are already in the output's format, where sizes are those on disk.
 */
public sealed interface Verb extends Serializable {
  Plan<RowRef> apply(Plan<RowRef> rows);

  /** The number of partitions that the user named, if they did. */
  OptionalInt count();

  /** As it applies to rows in an order, which is cut evenly and not dealt out. */
  Verb keepingOrder();

  record Coalesce(Origin origin, int partitions) implements Verb {
    @Override
    public String toString() {
      return "coalesce into " + Amounts.count(partitions, "partition");
    }

    @Override
    public Verb keepingOrder() {
      return new Rebalance(origin, Goal.partitions(partitions)).keepingOrder();
    }

    @Override
    public Plan<RowRef> apply(Plan<RowRef> rows) {
      return Verbs.coalesce(rows, origin, partitions);
    }

    @Override
    public OptionalInt count() {
      return OptionalInt.of(partitions);
    }
  }

  /**
   * With no columns in {@code by}, it deals rows in turn.
   *
   * @param untyped the names of those in which two spellings of a number or a time are one key
   */
  record Repartition(
      Origin origin,
      OptionalInt count,
      Projection by,
      List<String> untyped,
      TextType.Unknown reading)
      implements Verb {
    @Override
    public Plan<RowRef> apply(Plan<RowRef> rows) {
      return by.picks().isEmpty()
          ? Verbs.repartition(rows, origin, count)
          : KeyPacker.repartition(rows, origin, count, new Hasher(this));
    }

    /**
     * As {@link #apply} for each of some measured plans. It counts the keys of all in one stage.
     */
    public List<Plan<RowRef>> applyToEach(List<Sizes<RowRef>> plans, Job job) {
      // A partition costs something even if it gets no row.
      ToIntFunction<Sizes<RowRef>> partitions =
          sizes ->
              (int)
                  Math.max(
                      1,
                      Math.min(
                          count.orElse(Verbs.countFor(sizes.totalBytes())), sizes.totalRows()));
      return by.picks().isEmpty()
          ? plans.stream()
              .map(sizes -> Verbs.repartition(sizes.held(), origin, partitions.applyAsInt(sizes)))
              .toList()
          : KeyPacker.repartitionEach(plans, origin, partitions, new Hasher(this), job);
    }

    @Override
    public String toString() {
      return "repartition"
          + (count.isPresent() ? " into " + Amounts.count(count.getAsInt(), "partition") : "")
          + (by.picks().isEmpty() ? "" : " by " + ColumnNames.list(ColumnNames.of(by.columns())));
    }

    Repartition into(int partitions) {
      return new Repartition(origin, OptionalInt.of(partitions), by, untyped, reading);
    }

    /** Rows of one key keep their order through a shuffle. */
    @Override
    public Verb keepingOrder() {
      return !by.picks().isEmpty()
          ? this
          : count.isPresent()
              ? new Coalesce(origin, count.getAsInt()).keepingOrder()
              : Rebalance.byDefault(origin);
    }

    /** It decodes no column but the keys. */
    private record Hasher(Repartition verb) implements KeyPacker.Hasher<RowRef> {
      @Override
      public List<long[]> hashes(Block<RowRef> block) {
        return verb.by.decode(block).map(this::hashesOf).toList();
      }

      @Override
      public Cursor<long[]> hashes(Cursor<Block<RowRef>> blocks, Task task) {
        return verb.by.map(blocks, task, this::hashesOf);
      }

      private long[] hashesOf(ColumnBatch keys) {
        return KeyHash.of(GroupBy.comparable(verb.by.columns(), keys), verb.untyped, verb.reading);
      }
    }

    /**
     * The same verb for rows that have lost the columns of their folder's key. Those are equal in
     * the whole folder, so if no other is left, the folder is one key.
     */
    public Verb among(List<Column> columns) {
      List<String> names = ColumnNames.of(columns);
      int[] positions =
          ColumnNames.of(by.columns()).stream()
              .mapToInt(names::indexOf)
              .filter(position -> position >= 0)
              .toArray();
      return positions.length == 0 && !by.picks().isEmpty()
          ? new Coalesce(origin, 1)
          : new Repartition(
              origin, count, Projection.keeping(columns, positions), untyped, reading);
    }
  }

  record Rebalance(Origin origin, Goal goal) implements Verb {
    @Override
    public String toString() {
      return "rebalance to " + goal;
    }

    public static Rebalance byDefault(Origin origin) {
      return new Rebalance(
          origin, new Goal(Goal.Unit.BYTES, Verbs.DEFAULT_BYTES, Goal.DEFAULT_TOLERANCE));
    }

    @Override
    public Verb keepingOrder() {
      return goal.unit() == Goal.Unit.BYTES
          ? this
          : new Rebalance(origin, new Goal(goal.unit(), goal.amount(), 0));
    }

    @Override
    public Plan<RowRef> apply(Plan<RowRef> rows) {
      return Verbs.rebalance(rows, origin, goal);
    }

    @Override
    public OptionalInt count() {
      return goal.unit() == Goal.Unit.PARTITIONS
          ? OptionalInt.of((int) goal.amount())
          : OptionalInt.empty();
    }
  }
}
