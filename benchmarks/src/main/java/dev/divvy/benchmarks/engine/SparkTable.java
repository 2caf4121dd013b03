package dev.divvy.benchmarks.engine;

import java.util.Locale;
import java.util.function.LongSupplier;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.ReduceFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/** The jobs on Spark's {@link Dataset}, step for step as in {@link DivvyTable}. */
record SparkTable(SparkSession spark, String input, String format) {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().config(LocalSpark.settings()).getOrCreate();
    TableWorkload.print(Integer.parseInt(args[2]), new SparkTable(spark, args[0], args[1])::run);
    spark.stop();
  }

  private Dataset<Row> read(String folder) {
    return spark.read().format(format).option("header", true).load(folder);
  }

  private LongSupplier run(TableWorkload job) {
    Dataset<Row> items = read(input);
    if (job == TableWorkload.WITH_COLUMN) {
      UDF1<String, String> lower = mode -> mode.toLowerCase(Locale.ROOT);
      items
          .withColumn(
              "mode", functions.udf(lower, DataTypes.StringType).apply(items.col("shipmode")))
          .write()
          .format(format)
          .option("header", true)
          .mode("overwrite")
          .save("out/wider");
      return () -> read("out/wider").filter("mode = 'air'").count();
    }
    int comment = items.schema().fieldIndex("comment");
    ReduceFunction<Long> sum = Long::sum;
    long answer =
        switch (job) {
          case FILTER ->
              items
                  .filter((FilterFunction<Row>) row -> row.getString(comment).contains("fox"))
                  .count();
          case ROWS ->
              items
                  .map(
                      (MapFunction<Row, Long>) row -> (long) row.getString(comment).length(),
                      Encoders.LONG())
                  .reduce(sum);
          default ->
              items
                  .select("shipmode", "comment")
                  .as(Encoders.tuple(Encoders.STRING(), Encoders.STRING()))
                  .map(
                      (MapFunction<Tuple2<String, String>, Long>)
                          item -> (long) item._1().length() + item._2().length(),
                      Encoders.LONG())
                  .reduce(sum);
        };
    return () -> answer;
  }
}
