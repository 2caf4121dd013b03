package dev.divvy.table.internal.write;

import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.table.internal.compute.ExactNumbers;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Checks that text keeps its value where a dataset's type makes a number of it. Only a type that
 * the user has declared may drop a leading zero, or round.
 */
record NumbersKept(Projection columns) implements RowCheck, Serializable {
  /**
   * Takes the picks of some rows as the dataset's columns. It is empty if there is nothing to
   * check.
   */
  static Optional<NumbersKept> of(List<Projection.Pick> picks, Relation rows) {
    List<Projection.Pick> numbers =
        picks.stream()
            .filter(pick -> pick.source() >= 0 && ValueText.isNumber(pick.column().type()))
            .filter(
                pick ->
                    rows.scans().stream()
                        .noneMatch(scan -> scan.types().isDeclared(pick.sourceName())))
            .map(
                pick ->
                    new Projection.Pick(
                        pick.column().unformatted(), pick.source(), pick.sourceName(), null))
            .toList();
    boolean readsText =
        rows.scans().stream().anyMatch(scan -> !scan.format().traits().storesTypes());
    return numbers.isEmpty() || !readsText
        ? Optional.empty()
        : Optional.of(new NumbersKept(new Projection(numbers)));
  }

  @Override
  public void check(RowBatch rows) {
    ExactNumbers.require(rows.decode(columns));
  }

  @Override
  public String reasonOf(RowBatch row) {
    return "with a number that would change";
  }

  /** The same rows, which fail at the first that does not pass. */
  Plan<RowRef> requiredOf(Plan<RowRef> rows, Origin origin) {
    return rows.then(
        Step.pure(
            origin,
            (partition, blocks, task) ->
                task.mapAhead(
                    blocks,
                    block -> {
                      RowBatch.load(block).drain(this::check);
                      return block;
                    })));
  }
}
