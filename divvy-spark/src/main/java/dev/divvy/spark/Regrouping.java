package dev.divvy.spark;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.step.Checked;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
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
  /** For each output, its passes: the slices that one reading of a partition gives. */
  private final transient List<List<List<Slice>>> outputs;

  private Regrouping(List<List<List<Slice>>> outputs) {
    this.outputs = outputs;
  }

  static <T extends @Nullable Object> JavaRDD<PartitionSupplier<T>> of(
      JavaRDD<PartitionSupplier<T>> parent, List<List<Slice>> outputs) {
    if (outputs.isEmpty()) {
      return JavaSparkContext.fromSparkContext(parent.context()).emptyRDD();
    }
    List<List<List<Slice>>> passes = outputs.stream().map(Regrouping::inPasses).toList();
    BroadcastValue<List<List<List<Slice>>>> shipped =
        new BroadcastValue<>(parent.context(), passes);
    return parent
        .rdd()
        .coalesce(outputs.size(), false, scala.Option.apply(new Regrouping(passes)), null)
        .toJavaRDD()
        .mapPartitionsWithIndex(
            (partition, parents) ->
                PartitionSupplier.alone(joining(shipped.get().get(partition), parents)),
            false);
  }

  /**
   * Opening a partition may mean fetching all of it, and a partition folder has a great many slices
   * of each.
   */
  private static List<List<Slice>> inPasses(List<Slice> slices) {
    List<List<Slice>> passes = new ArrayList<>();
    Slice last = null;
    for (Slice slice : slices) {
      if (last == null || last.partition() != slice.partition() || last.to() > slice.from()) {
        passes.add(new ArrayList<>());
      }
      passes.get(passes.size() - 1).add(slice);
      last = slice;
    }
    return passes;
  }

  private static <T extends @Nullable Object> PartitionSupplier<T> joining(
      List<List<Slice>> passes, Iterator<PartitionSupplier<T>> parents) {
    return task ->
        Cursor.over(passes)
            .flatMap(
                pass -> {
                  Cursor<Block<T>> blocks = parents.next().open(task);
                  return pass.get(0).isWhole()
                      ? blocks
                      : cut(
                          PartitionReader.between(blocks, 0, pass.get(pass.size() - 1).to()),
                          pass,
                          (index, part) -> part);
                });
  }

  /**
   * Makes something of each part of a block that lies in one of some ascending slices, given the
   * slice's index.
   */
  static <T extends @Nullable Object, R> Cursor<R> cut(
      Cursor<Block<T>> blocks, List<Slice> slices, BiFunction<Integer, Block<T>, R> make) {
    long[] passed = {0};
    int[] finished = {0};
    return blocks.flatMap(
        block -> {
          long first = passed[0];
          passed[0] += block.rows();
          List<R> parts = new ArrayList<>();
          for (int i = finished[0]; i < slices.size() && slices.get(i).from() < passed[0]; i++) {
            int index = i;
            Slice slice = slices.get(i);
            PartitionReader.between(Cursor.of(block), slice.from() - first, slice.to() - first)
                .drain(part -> parts.add(make.apply(index, part)));
            finished[0] = slice.to() <= passed[0] ? i + 1 : i;
          }
          return Cursor.over(parts);
        });
  }

  @Override
  public PartitionGroup[] coalesce(int count, RDD<?> parent) {
    PartitionGroup[] groups = new PartitionGroup[outputs.size()];
    for (int i = 0; i < groups.length; i++) {
      groups[i] = new PartitionGroup(scala.Option.empty());
      Object members = groups[i].partitions();
      for (List<Slice> pass : outputs.get(i)) {
        // Scala 2.12 and 2.13 give this method different return types, so it cannot be linked to.
        Checked.call(
            () ->
                members
                    .getClass()
                    .getMethod("$plus$eq", Object.class)
                    .invoke(members, parent.partitions()[pass.get(0).partition()]));
      }
    }
    return groups;
  }

  @Override
  public boolean equiv(Object a, Object b) {
    return a.equals(b);
  }
}
