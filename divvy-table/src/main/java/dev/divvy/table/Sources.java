package dev.divvy.table;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.plan.PartitionReader;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Task;
import dev.divvy.table.format.Tuple;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the datasets that a table reads by following its plan. A table knows its own, but not those
 * whose rows came to it as objects, through {@link Table#rows} and {@link Table#of}.
 */
final class Sources {
  /** The reader of a plan's source, with the dataset whose files it opens. */
  record Reader(Dataset dataset, PartitionReader<Tuple> files) implements PartitionReader<Tuple> {
    @Override
    public Cursor<Block<Tuple>> open(int partition, Task task) {
      return files.open(partition, task);
    }
  }

  private Sources() {}

  static Set<Dataset> of(Table table) {
    Set<Dataset> found = new LinkedHashSet<>(table.datasets);
    Set<Plan<?>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Plan<?>> open = new ArrayDeque<>(List.of(table.base));
    while (!open.isEmpty()) {
      Plan<?> plan = open.remove();
      if (plan instanceof Plan.Source<?> source && source.reader() instanceof Reader reader) {
        found.add(reader.dataset());
      }
      plan.parents().stream().filter(seen::add).forEach(open::add);
    }
    return found;
  }
}
