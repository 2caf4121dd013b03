package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the types of an input's columns from its rows, and says why a column has stayed text. */
record SchemaInference(FileRows rows, int files, TypeInference.Untyped untyped)
    implements Serializable {
  private static final int MAX_EXPLAINED = 5;
  private static final long SAMPLE_BYTES = 256 << 10;

  /** Fails for a record of JSON that is no object, or has a key twice. */
  RowCheck hasColumns() {
    return RowCheck.of("that cannot be columns", batch -> new TypeInference().add(batch, untyped));
  }

  /**
   * Reads every row for its types.
   *
   * @param passingOver runs for records that fail {@link #hasColumns}, or is null to refuse them
   */
  TypeInference infer(@Nullable Runnable passingOver) {
    return explained(
        rows.survey(
            (partition, blocks, task) ->
                TypeInference.merged(
                    task.mapAhead(
                        Morsel.gather(blocks, 1, Morsel.MAX_BYTES),
                        chunk -> inferPassingOver(chunk.blocks(), passingOver)))));
  }

  private TypeInference inferPassingOver(
      List<Block<RowRef>> blocks, @Nullable Runnable passingOver) {
    try {
      return inferFrom(blocks);
    } catch (BadInputException e) {
      if (passingOver == null) {
        throw e;
      }
      passingOver.run();
      RowScreen screen = new RowScreen(List.of(hasColumns()));
      return inferFrom(blocks.stream().flatMap(block -> screen.passing(block).stream()).toList());
    }
  }

  private TypeInference explained(TypeInference types) {
    List<String> causes =
        types.keptAsText(untyped).entrySet().stream()
            .limit(MAX_EXPLAINED)
            .map(
                column ->
                    "'" + column.getKey() + "' stays text because of '" + column.getValue() + "'")
            .toList();
    rows.surveyNotes()
        .removeIf(
            note -> note instanceof Finding found && found.kind() == Finding.Kind.KEPT_AS_TEXT);
    if (!causes.isEmpty()) {
      rows.surveyNotes()
          .add(
              new Finding(
                  Finding.Kind.KEPT_AS_TEXT,
                  Message.of(
                      String.join(", ", causes),
                      "; if that stands for null, give ",
                      Option.NULL,
                      "; ",
                      untyped.hasDecimalCommas()
                          ? ""
                          : Message.of("for decimal commas, ", Option.DECIMAL_COMMA, "; "),
                      "or set a type with ",
                      Option.SCHEMA)));
    }
    return types;
  }

  /** The same for only the first rows. */
  TypeInference sample() {
    Plan<RowRef> all =
        new Plan.Source<>(
            "sample",
            1,
            (partition, task) ->
                Cursor.range(files).flatMap(index -> rows.read(Split.whole(index), task)));
    try (Job job = rows.runner().startJob("guess the columns").withoutAdvice()) {
      return explained(
          job.run(
                  "guess the columns",
                  all,
                  (partition, blocks, task) -> {
                    Morsel<RowRef> first =
                        Morsel.gather(blocks, Long.MAX_VALUE, SAMPLE_BYTES).next();
                    return first == null ? new TypeInference() : inferFrom(first.blocks());
                  })
              .get(0));
    }
  }

  private TypeInference inferFrom(List<Block<RowRef>> blocks) {
    TypeInference types = new TypeInference();
    blocks.forEach(block -> RowBatch.load(block).drain(batch -> types.add(batch, untyped)));
    return types;
  }
}
