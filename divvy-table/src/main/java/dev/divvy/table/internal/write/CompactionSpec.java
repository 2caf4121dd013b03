package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.choose.Distinct;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a compaction is asked for.
 *
 * @param goal null leaves it to the table
 * @param order one that all files are to be brought into
 * @param distinct null keeps every row
 */
public record CompactionSpec(
    ReadSpec reading,
    WriteSpec writing,
    @Nullable Goal goal,
    @Nullable OrderSpec order,
    @Nullable Distinct distinct,
    Duration minAge) {
  Goal goalFor(WriteDefaults table) {
    Goal own =
        Objects.requireNonNullElse(
            table.size(), new Goal(Goal.Unit.BYTES, Verbs.DEFAULT_BYTES, Goal.DEFAULT_TOLERANCE));
    return goal != null ? goal.unlessStated(own) : own;
  }

  /** The order of new files. It refuses one that would undo a table's clustering. */
  @Nullable OrderSpec orderFor(WriteDefaults table, String name) {
    OrderSpec own = OwnOrder.of(table);
    if (order != null
        && table.isOfTable()
        && own instanceof OrderSpec.Clustered
        && !own.equals(order)) {
      throw new BadInputException(
          name
              + " is "
              + own
              + ", which another order would undo; leave the order out, or change the table's");
    }
    return order != null ? order : own;
  }

  boolean asksForIndexes() {
    return !writing.formatOptions().values().isEmpty();
  }

  /** Whether a file of a good size may need rewriting all the same. */
  boolean looksInside() {
    return order != null || distinct != null || asksForIndexes();
  }
}
