package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import java.util.Map;

/**
 * The few of Spark's settings that advice depends on. No other is kept, since any may be a secret.
 *
 * @param advisoryBytes the size up to which adaptive execution merges partitions
 * @param admitsExtension whether Divvy's is off, and no setting would make it stand aside
 */
record SparkSettings(
    long maxPartitionBytes,
    long openCost,
    long advisoryBytes,
    int cpusPerTask,
    boolean hasExtensions,
    boolean admitsExtension) {
  static final SparkSettings DEFAULT =
      new SparkSettings(128 << 20, 4 << 20, 64 << 20, 1, false, true);

  /** The extension stands aside if one of these is set to anything else. */
  private static final Map<String, String> USUAL =
      Map.of(
          "spark.sql.files.maxRecordsPerFile", "0",
          "spark.sql.sources.commitProtocolClass",
              "org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol",
          "spark.sql.parquet.output.committer.class",
              "org.apache.parquet.hadoop.ParquetOutputCommitter",
          "spark.sql.sources.outputCommitterClass", "",
          "spark.hadoop.fs.s3a.committer.name", "file",
          "spark.databricks.clusterUsageTags.sparkVersion", "",
          "sql.streaming.queryId", "");

  /** With those that some properties change. */
  SparkSettings with(JsonObject properties) {
    String extensions = properties.text("spark.sql.extensions");
    return new SparkSettings(
        amount(properties, "spark.sql.files.maxPartitionBytes", maxPartitionBytes),
        amount(properties, "spark.sql.files.openCostInBytes", openCost),
        amount(properties, "spark.sql.adaptive.advisoryPartitionSizeInBytes", advisoryBytes),
        (int) amount(properties, "spark.task.cpus", cpusPerTask),
        hasExtensions || !extensions.isBlank(),
        admitsExtension
            && !extensions.contains(Extension.CLASS)
            && USUAL.keySet().stream().allMatch(name -> isUsual(properties, name)));
  }

  SparkSettings withoutExtension() {
    return new SparkSettings(
        maxPartitionBytes, openCost, advisoryBytes, cpusPerTask, hasExtensions, false);
  }

  private static boolean isUsual(JsonObject properties, String name) {
    return properties.text(name).isEmpty() || properties.text(name).equals(USUAL.get(name));
  }

  private static long amount(JsonObject properties, String name, long otherwise) {
    return properties.text(name).matches("(?i)[1-9]\\d{0,9}b?|[1-9]\\d{0,8}[kmg]b?")
        ? Amounts.parseBytes(properties.text(name))
        : otherwise;
  }
}
