package dev.divvy.spark;

import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn;
import dev.divvy.plan.PartitionReader;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Task;
import dev.divvy.step.Checked;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Rows that are in an RDD already. Only the driver has this, and it builds on the RDD. */
class RddRows<T extends @Nullable Object> implements PartitionReader<T> {
  final transient JavaRDD<Opener<T>> openers;

  RddRows(JavaRDD<Opener<T>> openers) {
    this.openers = openers;
  }

  /** The rows of a user's RDD, packed into blocks by {@code pack}. */
  static <S, T extends @Nullable Object> Plan<T> source(
      JavaRDD<S> rdd, Fn<Iterator<S>, Cursor<Batch<T>>> pack) {
    JavaRDD<Opener<T>> openers =
        rdd.mapPartitions(
            rows ->
                Opener.<T>alone(task -> Checked.call(() -> pack.call(rows)).map(batch -> batch)));
    return new Plan.Source<>("RDD " + rdd.id(), rdd.getNumPartitions(), new RddRows<>(openers));
  }

  @Override
  public Cursor<Block<T>> open(int partition, Task task) {
    throw new BadInputException(
        "these rows are in Spark; use them with the Divvy that DivvySpark.on gave");
  }
}
