package dev.divvy.spark.internal.extension;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.UnaryLike;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRelation;
import org.apache.spark.sql.sources.BaseRelation;
import org.jspecify.annotations.Nullable;

/** Reads from the rows of a write what the job has said about its files. */
final class Query {
  /** What a write or an INSERT puts around a column. None is work worth a repartition. */
  private static final Set<String> LIGHT =
      Set.of("Alias", "Cast", "CheckOverflowInTableInsert", "AssertNotNull");

  private static final String UNSPLITTABLE = ".*\\.(gz|zst|deflate|snappy|lz4)";

  /** The position of the order among a cached relation's fields. */
  private static final int CACHED_ORDER = 2;

  private final LogicalPlan plan;

  /** From the last step back to a source, a join or a union. */
  private final List<LogicalPlan> steps = new ArrayList<>();

  Query(LogicalPlan plan) {
    this.plan = plan;
    for (LogicalPlan step = plan; step != null; step = stepBefore(step)) {
      steps.add(step);
    }
  }

  private static @Nullable LogicalPlan stepBefore(LogicalPlan step) {
    return step instanceof UnaryLike<?> unary ? (LogicalPlan) unary.child() : null;
  }

  /** The last one that does more than choose, rename or cast columns. */
  LogicalPlan lastStep() {
    return steps.stream().filter(step -> !isLight(step)).findFirst().orElseThrow();
  }

  private static boolean isLight(LogicalPlan step) {
    return step instanceof Project project && columnsOf(project).stream().allMatch(Query::isLight);
  }

  private static boolean isLight(Expression column) {
    return column instanceof Attribute
        || column instanceof Literal
        || (LIGHT.contains(column.nodeName())
            && column instanceof UnaryLike<?> unary
            && isLight((Expression) unary.child()));
  }

  private static List<Expression> columnsOf(Project project) {
    return Scala.listAt(project, 0, Expression.class);
  }

  /** Without a {@link #lastStep} that has one input. */
  LogicalPlan withoutLastStep() {
    int last = steps.indexOf(lastStep());
    LogicalPlan rest = steps.get(last + 1);
    for (int step = last - 1; step >= 0; step--) {
      rest = ((Project) steps.get(step)).withNewChildInternal(rest);
    }
    return rest;
  }

  private boolean has(Predicate<LogicalPlan> kind) {
    return plan.exists(kind::test);
  }

  boolean isSortedWithinPartitions() {
    return has(
        step ->
            (step instanceof Sort sort && !sort.global())
                || (step instanceof InMemoryRelation cached
                    && !Scala.listAt(cached, CACHED_ORDER, Object.class).isEmpty()));
  }

  /**
   * Whether the job has chosen its partitions, so that it may count on a single file, or on the
   * rows of a key staying together. A cache hides whether it has.
   */
  boolean hasChosenPartitions() {
    return has(
        step ->
            step instanceof RepartitionOperation
                || step instanceof InMemoryRelation
                || (step instanceof LogicalRDD source && source.rdd().getNumPartitions() == 1));
  }

  /** Whether it reads a database or compressed text in fewer tasks, however large that is. */
  boolean isReadInFewerThan(int tasks) {
    BaseRelation source =
        steps.get(steps.size() - 1) instanceof LogicalRelation leaf ? leaf.relation() : null;
    return source instanceof JDBCRelation database
        ? database.parts().length < tasks
        : source instanceof HadoopFsRelation files
            && files.inputFiles().length < tasks
            && Stream.of(files.inputFiles()).anyMatch(name -> name.matches(UNSPLITTABLE));
  }

  /** Whether each task may have rows for every folder of these keys. */
  boolean scatters(List<Attribute> keys) {
    return !keys.stream().allMatch(this::isConstantInEachFile);
  }

  /**
   * Whether a shuffle by some columns would go unnoticed. It would undo the job's own arrangement,
   * which an RDD hides. Spark drops what is observed before an empty shuffle, and a repeated task
   * may send a row with a random key elsewhere.
   */
  boolean mayBeShuffledBy(List<Attribute> keys) {
    return keys.stream().allMatch(plan.outputSet()::contains)
        && plan.deterministic()
        && !hasChosenPartitions()
        && !has(
            step ->
                step instanceof Sort
                    || step instanceof RebalancePartitions
                    || step instanceof LogicalRDD
                    || step instanceof CollectMetrics);
  }

  /** Whether it is a literal, or a key of the input's own folders. */
  private boolean isConstantInEachFile(Attribute key) {
    for (LogicalPlan step : steps) {
      if (step instanceof Project project) {
        for (Expression column : columnsOf(project)) {
          if (column instanceof Alias alias && alias.exprId().equals(key.exprId())) {
            return alias.child().foldable();
          }
        }
      } else if (step instanceof LogicalRelation source
          && source.relation() instanceof HadoopFsRelation files) {
        return source.outputSet().contains(key)
            && List.of(files.partitionSchema().fieldNames()).contains(key.name());
      }
    }
    return false;
  }
}
