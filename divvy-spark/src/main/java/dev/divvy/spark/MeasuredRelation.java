package dev.divvy.spark;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;

/**
 * Rows whose size is known, so that Spark's optimizer can broadcast them. Of a plain RDD it assumes
 * the worst.
 */
final class MeasuredRelation extends BaseRelation implements TableScan {
  private final SparkSession spark;
  private final StructType schema;
  private final RDD<InternalRow> rows;
  private final long bytes;

  MeasuredRelation(SparkSession spark, StructType schema, RDD<InternalRow> rows, long bytes) {
    this.spark = spark;
    this.schema = schema;
    this.rows = rows;
    this.bytes = bytes;
  }

  @Override
  public SQLContext sqlContext() {
    return spark.sqlContext();
  }

  @Override
  public StructType schema() {
    return schema;
  }

  @Override
  public long sizeInBytes() {
    return bytes;
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  @SuppressWarnings("unchecked") // Without conversion, Spark takes them for its internal rows.
  public RDD<Row> buildScan() {
    return (RDD<Row>) (RDD<?>) rows;
  }

  @Override
  public String toString() {
    return "DivvySpark.rebalance";
  }
}
