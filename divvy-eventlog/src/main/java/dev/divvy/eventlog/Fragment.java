package dev.divvy.eventlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The operators of a SQL plan that run in one stage, between the exchanges that it reads and the
 * one that it writes.
 */
final class Fragment {
  /** Of a stage that no query has. */
  static final Fragment NONE = new Fragment(null, Map.of());

  /** From the last to the first. */
  final List<Operator> operators = new ArrayList<>();

  final List<Operator> inputs = new ArrayList<>();
  final @Nullable Operator output;

  /** What the driver has measured, by the metrics' ids. */
  private final Map<Long, Long> measured;

  private Fragment(@Nullable Operator output, Map<Long, Long> measured) {
    this.output = output;
    this.measured = measured;
  }

  /**
   * Cuts a plan, and returns for each of its metrics the fragments whose tasks add to it. There are
   * several where a shuffle is reused.
   */
  static Map<Long, List<Fragment>> cut(JsonObject plan, Map<Long, Long> measured) {
    Map<Long, List<Fragment>> byMetric = new HashMap<>();
    new Fragment(null, measured).add(plan, new PlanColumns(plan), byMetric);
    return byMetric;
  }

  private void add(JsonObject node, PlanColumns columns, Map<Long, List<Fragment>> byMetric) {
    Operator operator = Operator.of(node, columns);
    boolean isShuffle = operator.name().equals("Exchange");
    Fragment below =
        isShuffle || operator.is("BroadcastExchange") || operator.is("Subquery")
            ? new Fragment(isShuffle ? operator : null, measured)
            : this;
    if (isShuffle) {
      inputs.add(operator);
    } else if (!operator
        .name()
        .matches(
            "WholeStageCodegen.*|InputAdapter|AdaptiveSparkPlan|.*QueryStage|ReusedExchange|ColumnarToRow")) {
      operators.add(operator);
    }
    operator
        .metrics()
        .forEach(
            (name, id) ->
                byMetric
                    .computeIfAbsent(id, first -> new ArrayList<>())
                    .add(name.equals("shuffle records written") ? below : this));
    node.list("children", JsonObject.class).forEach(child -> below.add(child, columns, byMetric));
  }

  Optional<Operator> find(String kind) {
    return operators.stream().filter(operator -> operator.is(kind)).findFirst();
  }

  /** Whether adaptive execution has it read a shuffle so, as {@code coalesced} or {@code local}. */
  boolean readsShuffle(String how) {
    return operators.stream()
        .anyMatch(each -> each.is("AQEShuffleRead") && each.text().contains(how));
  }

  /** Those that rows pass before they reach one of them. */
  List<Operator> before(Operator operator) {
    return operators.subList(operators.indexOf(operator) + 1, operators.size());
  }

  List<Operator> after(Operator operator) {
    return operators.subList(0, operators.indexOf(operator));
  }

  /** The value of one of an operator's metrics that the driver sets, or else 0. */
  long measured(Operator operator, String metric) {
    return measured.getOrDefault(operator.metrics().getOrDefault(metric, -1L), 0L);
  }
}
