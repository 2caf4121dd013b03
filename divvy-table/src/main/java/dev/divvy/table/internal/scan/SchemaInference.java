package dev.divvy.table.internal.scan;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.compute.TypeInference;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.List;

/** Finds the types of an input's columns from its rows, and says why a column has stayed text. */
record SchemaInference(FileRows rows, int files) implements Serializable {
  private static final int MAX_EXPLAINED = 5;
  private static final long SAMPLE_BYTES = 256 << 10;

  /** Reads every row for its types. Takes the columns as {@link TypeInference#add} does. */
  TypeInference infer(List<Column> named) {
    return explained(
        named,
        rows.survey(
            (partition, blocks, task) ->
                TypeInference.merged(
                    task.mapAhead(
                        Morsel.gather(blocks, 1, Morsel.MAX_BYTES),
                        chunk -> infer(chunk, named)))));
  }

  private TypeInference explained(List<Column> named, TypeInference types) {
    List<String> causes =
        types.keptAsText(named).entrySet().stream()
            .limit(MAX_EXPLAINED)
            .map(
                column ->
                    "'" + column.getKey() + "' stays text because of '" + column.getValue() + "'")
            .toList();
    rows.surveyFindings().removeIf(found -> found.kind() == Finding.Kind.KEPT_AS_TEXT);
    if (!causes.isEmpty()) {
      rows.surveyFindings()
          .add(
              new Finding(
                  Finding.Kind.KEPT_AS_TEXT,
                  String.join(", ", causes)
                      + "; if that stands for null, give ReadOptions.nullText; or set a type with ReadOptions.schema"));
    }
    return types;
  }

  /** The same for only the first rows. */
  TypeInference sample(List<Column> named) {
    Plan<RowRef> all =
        new Plan.Source<>(
            "sample",
            1,
            (partition, task) ->
                Cursor.range(files).flatMap(index -> rows.read(Split.whole(index), task)));
    try (Job job = rows.runner().startJob("guess the columns").withoutAdvice()) {
      return explained(
          named,
          job.run(
                  "guess the columns",
                  all,
                  (partition, blocks, task) -> {
                    Morsel<RowRef> first =
                        Morsel.gather(blocks, Long.MAX_VALUE, SAMPLE_BYTES).next();
                    return first == null ? new TypeInference() : infer(first, named);
                  })
              .get(0));
    }
  }

  private static TypeInference infer(Morsel<RowRef> some, List<Column> named) {
    TypeInference types = new TypeInference();
    some.blocks().forEach(block -> RowBatch.load(block).drain(batch -> types.add(batch, named)));
    return types;
  }
}
