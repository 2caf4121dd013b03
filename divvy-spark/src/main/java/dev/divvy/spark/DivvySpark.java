package dev.divvy.spark;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.function.Fn;
import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.report.Decision;
import dev.divvy.report.Finding;
import dev.divvy.report.Report;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Divvy on Apache Spark 3.5 or 4. A program moves to a cluster by changing one line:
 *
 * <pre>{@code
 * try (Divvy divvy = DivvySpark.on(spark)) { ... }
 * }</pre>
 *
 * <p>A job that stays in Spark's own API needs only the static {@link #rebalance(Dataset, Target)}.
 * Closing a {@code DivvySpark} releases what it has cached, and leaves Spark running.
 */
public final class DivvySpark extends Divvy {
  private DivvySpark(JavaSparkContext context) {
    // A function that cannot be sent fails where it is declared, as it does in Spark.
    super(new SparkEngine(context), builder().checkSerializable(true));
  }

  public static DivvySpark on(SparkSession spark) {
    return new DivvySpark(JavaSparkContext.fromSparkContext(spark.sparkContext()));
  }

  /** The rows of an RDD, in its partitions. */
  public <T extends @Nullable Object> Partitioned<T> from(JavaRDD<T> rdd) {
    return Internals.from(this, RddRows.source(PythonRdds.refuse(rdd), ReusedRows::pack));
  }

  /** The rows as an RDD. Any measuring runs now, and what it holds lasts until this is closed. */
  public <T extends @Nullable Object> JavaRDD<T> toJavaRDD(Partitioned<T> rows) {
    return toJavaRDD(Internals.runner(this).startJob("toJavaRDD"), Internals.planOf(this, rows));
  }

  private static <T extends @Nullable Object> JavaRDD<T> toJavaRDD(Job job, Plan<T> plan) {
    return job.handOver(
        plan, (session, resolved) -> ((RddSession) session).rows(resolved, "toJavaRDD"));
  }

  /** As {@link #rebalance(JavaRDD, Target)}, into {@code count} partitions. */
  public static <T extends @Nullable Object> Rebalanced<JavaRDD<T>> rebalance(
      JavaRDD<T> rdd, int count) {
    return rebalance(rdd, Target.partitions(count));
  }

  /** As {@link Partitioned#rebalance(Target)}. It computes the RDD now. */
  public static <T extends @Nullable Object> Rebalanced<JavaRDD<T>> rebalance(
      JavaRDD<T> rdd, Target target) {
    return rebalance(PythonRdds.refuse(rdd), ReusedRows::pack, target, even -> even);
  }

  /** As {@link #rebalance(Dataset, Target)}, into {@code count} partitions. */
  public static Rebalanced<Dataset<Row>> rebalance(Dataset<Row> dataset, int count) {
    return rebalance(dataset, Target.partitions(count));
  }

  /**
   * As {@link Partitioned#rebalance(Target)}. It computes every column now, so select first. Bytes
   * are those of Spark's rows in memory.
   */
  public static Rebalanced<Dataset<Row>> rebalance(Dataset<Row> dataset, Target target) {
    StructType schema = dataset.schema();
    SparkSession spark = dataset.sparkSession();
    LongAccumulator bytes = spark.sparkContext().longAccumulator();
    return rebalance(
        internalRows(dataset),
        rows -> InternalRows.pack(rows, schema).peek(batch -> bytes.add(batch.bytes())),
        target,
        even ->
            spark.baseRelationToDataFrame(
                new MeasuredRelation(spark, schema, even.rdd(), bytes.sum())));
  }

  private static <T extends @Nullable Object, D> Rebalanced<D> rebalance(
      JavaRDD<T> rdd,
      Fn<Iterator<T>, Cursor<Batch<T>>> pack,
      Target target,
      Function<JavaRDD<T>, D> wrap) {
    DivvySpark divvy = new DivvySpark(JavaSparkContext.fromSparkContext(rdd.context()));
    try {
      Job job = Internals.runner(divvy).startJob("rebalance");
      JavaRDD<T> even =
          toJavaRDD(
              job,
              Internals.plan(Internals.from(divvy, RddRows.source(rdd, pack)).rebalance(target)));
      return new Rebalanced<>(wrap.apply(even), job.notes(Decision.class).get(0), divvy);
    } catch (RuntimeException e) {
      divvy.close();
      throw e;
    }
  }

  /**
   * Computes an RDD, and reports the rows and the time of each partition, and what is wrong. It
   * holds nothing.
   */
  public static <T extends @Nullable Object> Report inspect(JavaRDD<T> rdd) {
    return inspect(rdd, rdd.partitioner().isPresent());
  }

  /** Rebalancing would part the rows of a key, which later steps may rely on finding together. */
  private static String remedy(boolean isByKey, long count) {
    return isByKey
        ? "the rows are grouped by a key, so keep that and ask for "
            + count
            + " partitions, or add a column with more values to the key"
        : "call DivvySpark.rebalance(rows, " + count + ")";
  }

  private static <T extends @Nullable Object> Report inspect(JavaRDD<T> rdd, boolean isByKey) {
    try (DivvySpark divvy = new DivvySpark(JavaSparkContext.fromSparkContext(rdd.context()))) {
      divvy.from(PythonRdds.refuse(rdd).map(row -> true)).partitionSizes();
      Report counted = divvy.lastReport();
      List<Finding> findings =
          counted.stages().stream()
              .flatMap(
                  stage ->
                      Advisor.ofForeign(
                          stage,
                          Internals.runner(divvy).parallelism(),
                          count -> remedy(isByKey, count))
                          .stream())
              .toList();
      return new Report(
          "inspect", counted.time(), counted.stages(), List.of(), findings, Optional.empty());
    }
  }

  /** As {@link #inspect(JavaRDD)}. */
  public static Report inspect(Dataset<Row> dataset) {
    return inspect(
        internalRows(dataset),
        dataset.queryExecution().sparkPlan().outputPartitioning() instanceof HashPartitioning);
  }

  private static JavaRDD<InternalRow> internalRows(Dataset<Row> dataset) {
    return dataset.queryExecution().toRdd().toJavaRDD();
  }
}
