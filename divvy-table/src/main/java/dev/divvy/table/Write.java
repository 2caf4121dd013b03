package dev.divvy.table;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.error.BadInputException;
import dev.divvy.layout.Amounts;
import dev.divvy.layout.Goal;
import dev.divvy.layout.Layout;
import dev.divvy.layout.Strategy;
import dev.divvy.plan.Job;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Step;
import dev.divvy.report.Decision;
import dev.divvy.storage.Listing;
import dev.divvy.table.csv.CsvEncoder;
import dev.divvy.table.format.Encoder;
import dev.divvy.table.format.Tuple;
import dev.divvy.verb.Verbs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One write, from a table's plan to committed files. */
final class Write {
  private final TableWriter options;
  private final Table table;
  private final Destination destination;
  private final Origin origin = Origin.of("write");
  private final @Nullable Verb verb;

  Write(TableWriter options, Destination destination) {
    this.options = options;
    this.table = options.table;
    this.destination = destination;
    this.verb =
        table.verb == null && destination.isOneFile() ? new Verb.Coalesce(origin, 1) : table.verb;
  }

  WriteResult run() {
    if (verb != null) {
      requireOneFile(verb.count().orElse(1));
    }
    try (Output output = Output.open(destination, options);
        Job job = table.divvy.runner().startJob("write")) {
      Encoder encoder =
          Formats.encoder(
              destination.suffix(),
              table.columns,
              table.datasets.stream().findFirst().orElse(null),
              new CsvEncoder.Options(options.delimiter, options.header, options.excel));
      Plan<Tuple> rows =
          table.base.then(
              Step.pure(
                  origin.part("encode"),
                  (partition, blocks, task) -> encoder.encode(blocks, task)));
      List<Part> parts =
          new ArrayList<>(writeParts(job, arrange(job, rows, encoder), encoder, output));
      if (parts.isEmpty()) {
        Plan<Tuple> nothing = new Plan.Source<>("no rows", 1, (partition, task) -> Cursor.empty());
        parts.addAll(
            job.probe(nothing, (partition, blocks, task) -> output.write(blocks, encoder, task)));
      }
      Map<String, Part> named = new LinkedHashMap<>();
      List<FileSet.Entry> entries = new ArrayList<>();
      for (Part part : parts) {
        String name = destination.isOneFile() ? "" : destination.partName(named.size());
        named.put(name, part);
        entries.add(
            new FileSet.Entry(
                name.isEmpty() ? destination.name() : Listing.join(destination.name(), name),
                part.rows(),
                part.bytes()));
      }
      table.datasets.forEach(Dataset::requireUnchanged);
      Inspection input = Inspection.of(table.datasets, job, destination.suffix().format());
      output.commit(named);
      Layout choice = choice(job, rows);
      return new WriteResult(
          choice.strategy(),
          choice.reason(),
          input,
          new FileSet(destination.suffix().format(), entries),
          job.report().shuffledRows());
    }
  }

  private Plan<Tuple> arrange(Job job, Plan<Tuple> rows, Encoder encoder) {
    Plan<Tuple> arranged = rows;
    if (verb instanceof Verb.Rebalance rebalance && rebalance.goal().unit() == Goal.Unit.BYTES) {
      Goal goal = rebalance.goal();
      long room = goal.amount() - encoder.exactOverhead().orElse(0);
      arranged =
          Verbs.rebalance(rows, rebalance.origin(), new Goal(goal.unit(), room, goal.tolerance()));
    } else if (verb != null) {
      arranged = verb.apply(rows);
    }
    requireOneFile(job.partitions(arranged));
    return arranged;
  }

  private static List<Part> writeParts(Job job, Plan<Tuple> plan, Encoder encoder, Output output) {
    List<Optional<Part>> parts =
        job.run(
            "write",
            plan,
            (partition, blocks, task) -> {
              Cursor<Block<Tuple>> filled = blocks.filter(block -> block.rows() > 0);
              Block<Tuple> first = filled.next();
              return first == null
                  ? Optional.empty()
                  : Optional.of(output.write(filled.after(List.of(first)), encoder, task));
            });
    return parts.stream().flatMap(Optional::stream).toList();
  }

  private void requireOneFile(int files) {
    if (files > 1 && destination.isOneFile()) {
      throw new BadInputException(
          destination.name()
              + " is one file, but "
              + Amounts.number(files)
              + " are wanted; name a folder as the output, or ask for one");
    }
  }

  private Layout choice(Job job, Plan<Tuple> rows) {
    if (verb instanceof Verb.Coalesce coalesce) {
      return Layout.coalesce(job.partitions(rows), coalesce.partitions());
    } else if (verb instanceof Verb.Repartition) {
      return new Layout(Strategy.SHUFFLE, "repartition deals every row out in turn", List.of());
    } else if (verb == null) {
      return new Layout(Strategy.KEEP, "each partition is written as it is", List.of());
    }
    List<Decision> decisions = job.notes(Decision.class);
    Decision last = decisions.get(decisions.size() - 1);
    return new Layout(last.strategy(), last.reason(), List.of());
  }
}
