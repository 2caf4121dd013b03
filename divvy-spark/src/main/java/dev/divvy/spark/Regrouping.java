package dev.divvy.spark;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.layout.Slice;
import dev.divvy.plan.PartitionReader;
import dev.divvy.step.Checked;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import scala.math.Equiv;

/**
 * A regroup as a narrow dependency. Spark's own {@code coalesce} groups by locality and so
 * reorders; given this, it takes exactly the planned partitions, and one may serve several outputs.
 *
 * <p>Scala 2.12 asks for {@code scala.Serializable}, which 2.13 lacks. {@link Equiv} is here only
 * because it extends the right one in each.
 */
final class Regrouping implements PartitionCoalescer, Equiv<Object> {
  private final transient List<List<Slice>> outputs;

  private Regrouping(List<List<Slice>> outputs) {
    this.outputs = outputs;
  }

  static <T extends @Nullable Object> JavaRDD<Opener<T>> of(
      JavaRDD<Opener<T>> parent, List<List<Slice>> outputs) {
    if (outputs.isEmpty()) {
      return JavaSparkContext.fromSparkContext(parent.context()).emptyRDD();
    }
    Shipped<List<List<Slice>>> shipped = new Shipped<>(parent.context(), outputs);
    return parent
        .rdd()
        .coalesce(outputs.size(), false, scala.Option.apply(new Regrouping(outputs)), null)
        .toJavaRDD()
        .mapPartitionsWithIndex(
            (partition, parents) -> Opener.alone(joining(shipped.get().get(partition), parents)),
            false);
  }

  private static <T extends @Nullable Object> Opener<T> joining(
      List<Slice> slices, Iterator<Opener<T>> parents) {
    return task ->
        Cursor.over(slices)
            .flatMap(
                slice -> {
                  Cursor<Block<T>> blocks = parents.next().open(task);
                  return slice.isWhole()
                      ? blocks
                      : PartitionReader.between(blocks, slice.from(), slice.to());
                });
  }

  @Override
  public PartitionGroup[] coalesce(int count, RDD<?> parent) {
    PartitionGroup[] groups = new PartitionGroup[outputs.size()];
    for (int i = 0; i < groups.length; i++) {
      groups[i] = new PartitionGroup(scala.Option.empty());
      Object members = groups[i].partitions();
      for (Slice slice : outputs.get(i)) {
        // Scala 2.12 and 2.13 give this method different return types, so it cannot be linked to.
        Checked.call(
            () ->
                members
                    .getClass()
                    .getMethod("$plus$eq", Object.class)
                    .invoke(members, parent.partitions()[slice.partition()]));
      }
    }
    return groups;
  }

  @Override
  public boolean equiv(Object a, Object b) {
    return a.equals(b);
  }
}
