package dev.divvy.table.parquet;

import dev.divvy.block.Cursor;
import dev.divvy.plan.Action;
import dev.divvy.plan.Job;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Runner;
import dev.divvy.plan.Task;
import dev.divvy.storage.InputFile;
import dev.divvy.table.format.Tuple;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The footers of some neighbouring files, of which only a summary is kept. */
record Footers(List<ParquetFile> files, FooterEntries entries) implements Serializable {
  private static final int MOST_TASKS = 64;

  static Footers read(List<InputFile> inputs, Runner runner) {
    int tasks = Math.min(inputs.size(), MOST_TASKS);
    Plan<Tuple> nothing = new Plan.Source<>("footers", tasks, (index, task) -> Cursor.empty());
    Action<Tuple, Footers> reading =
        (index, none, task) ->
            read(
                inputs.subList(
                    (int) ((long) index * inputs.size() / tasks),
                    (int) ((index + 1L) * inputs.size() / tasks)),
                task);
    Footers all = new Footers(new ArrayList<>(), new FooterEntries());
    try (Job job = runner.startJob("read footers").withoutAdvice()) {
      for (Footers some : job.run("read footers", nothing, reading)) {
        all.files.addAll(some.files);
        all.entries.addAll(some.entries);
      }
    }
    return all;
  }

  private static Footers read(List<InputFile> inputs, Task task) {
    Footers footers = new Footers(new ArrayList<>(), new FooterEntries());
    Map<ByteBuffer, ParquetSchema> schemas = new HashMap<>();
    for (InputFile input : inputs) {
      task.checkCancelled();
      footers.files.add(new ParquetFile(input, schemas, footers.entries::add));
    }
    return footers;
  }
}
