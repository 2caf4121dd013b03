package dev.divvy.benchmarks.engine;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.Tuple2;

/** The action that ends each job on the cluster: a count, and a checksum of every value. */
final class Tally implements Serializable {
  private long rows;
  private long checksum;

  static List<Tally> ofPartitions(JavaRDD<Tuple2<Long, String>> rdd) {
    return ofPartitions(rdd, (tally, row) -> tally.add(row._1(), row._2()));
  }

  /** Reads Spark's binary rows, as a write would. */
  static List<Tally> ofPartitions(Dataset<Row> dataset) {
    return ofPartitions(
        dataset.queryExecution().toRdd().toJavaRDD(),
        (tally, row) -> tally.add(row.getLong(0), row.getString(1)));
  }

  private static <T> List<Tally> ofPartitions(JavaRDD<T> rdd, VoidFunction2<Tally, T> add) {
    return rdd.mapPartitions(
            all -> {
              Tally tally = new Tally();
              while (all.hasNext()) {
                add.call(tally, all.next());
              }
              return List.of(tally).iterator();
            })
        .collect();
  }

  void add(long id, String text) {
    rows++;
    checksum += Workload.mix(id, text.hashCode());
  }

  long rows() {
    return rows;
  }

  /** Whether the parts hold these rows between them, in any order. */
  boolean isSumOf(List<Tally> parts) {
    return rows == parts.stream().mapToLong(part -> part.rows).sum()
        && checksum == parts.stream().mapToLong(part -> part.checksum).sum();
  }
}
