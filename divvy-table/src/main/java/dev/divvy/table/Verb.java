package dev.divvy.table;

import dev.divvy.layout.Goal;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Plan;
import dev.divvy.table.format.Tuple;
import dev.divvy.verb.Verbs;
import java.util.OptionalInt;

/**
 * A table's last verb. It is kept apart from the plan because a write applies it to rows that are
 * already in the output's format, where sizes are those on disk.
 */
sealed interface Verb {
  Plan<Tuple> apply(Plan<Tuple> rows);

  /** The number of partitions that the user named, if they did. */
  OptionalInt count();

  record Coalesce(Origin origin, int partitions) implements Verb {
    @Override
    public Plan<Tuple> apply(Plan<Tuple> rows) {
      return Verbs.coalesce(rows, origin, partitions);
    }

    @Override
    public OptionalInt count() {
      return OptionalInt.of(partitions);
    }
  }

  record Repartition(Origin origin, OptionalInt count) implements Verb {
    @Override
    public Plan<Tuple> apply(Plan<Tuple> rows) {
      return Verbs.repartition(rows, origin, count);
    }
  }

  record Rebalance(Origin origin, Goal goal) implements Verb {
    @Override
    public Plan<Tuple> apply(Plan<Tuple> rows) {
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
