package dev.divvy.spark.internal.extension;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Throws {@link StandAside} for a write whose files cannot be joined safely. */
final class Obstacles {
  /** Divvy's own row groups may be larger than anything below this. */
  private static final long SMALL_ROW_GROUP = 64 << 20;

  private Obstacles() {}

  /** Returns the write's dialect, or null for Parquet. */
  static @Nullable TextDialect check(FileWrite write) {
    StandAside.when(write.command.bucketSpec().isDefined(), "it has buckets");
    String maxRecords = String.valueOf(write.settings.maxRecordsPerFile());
    StandAside.when(
        Long.parseLong(write.option("maxRecordsPerFile", maxRecords)) > 0,
        "maxRecordsPerFile is set");
    Configuration hadoop = write.hadoopSettings();
    String protocol = write.settings.fileCommitProtocolClass();
    if (!protocol.equals(JoiningProtocol.class.getName())) {
      requireUsual(protocol, SQLHadoopMapReduceCommitProtocol.class.getName());
    }
    requireUsual(hadoop.get(SQLConf.OUTPUT_COMMITTER_CLASS().key(), ""), "");

    // A subclass, such as Delta's, may write other files.
    Class<?> format = write.command.fileFormat().getClass();
    if (format == ParquetFileFormat.class) {
      checkParquet(write, hadoop);
      return null;
    }
    StandAside.when(
        format != CSVFileFormat.class && format != JsonFileFormat.class,
        "its format is " + write.command.fileFormat());
    requireUsual(committerOfText(write, hadoop), FileOutputCommitter.class.getName());
    return format == CSVFileFormat.class ? TextDialect.ofCsv(write) : TextDialect.ofJson(write);
  }

  private static void requireUsual(String committer, String usual) {
    StandAside.when(!committer.equals(usual), "it commits through " + committer);
  }

  /** Hadoop chooses it by the file system. */
  private static String committerOfText(FileWrite write, Configuration hadoop) {
    Path output = write.command.outputPath();
    TaskAttemptContext task =
        new TaskAttemptContextImpl(hadoop, new TaskAttemptID("0", 0, TaskType.MAP, 0, 0));
    try {
      return PathOutputCommitterFactory.createCommitter(output, task).getClass().getName();
    } catch (IOException e) {
      throw new StandAside("its committer is unknown (" + e.getMessage() + ")");
    }
  }

  private static void checkParquet(FileWrite write, Configuration hadoop) {
    var committer = SQLConf.PARQUET_OUTPUT_COMMITTER_CLASS();
    requireUsual(
        hadoop.get(committer.key(), committer.defaultValueString()),
        committer.defaultValueString());
    String codec =
        write.option(
            "compression",
            write.option("parquet.compression", write.settings.parquetCompressionCodec()));
    StandAside.when(
        !codec.matches("(?i)none|uncompressed|snappy|gzip|zstd|lz4_?raw"),
        "its compression is " + codec);
    StandAside.when(hadoop.get("parquet.crypto.factory.class") != null, "it is encrypted");
    StandAside.when(
        hadoop.getLong("parquet.block.size", SMALL_ROW_GROUP) < SMALL_ROW_GROUP
            || hadoop.get("parquet.block.row.count.limit") != null,
        "it asks for small row groups");
    // Each task decides for itself which fields of a variant become columns.
    StandAside.when(
        write
            .command
            .query()
            .schema()
            .existsRecursively(type -> type.typeName().matches("variant|geo.*")),
        "it has a variant or a geospatial column");
  }
}
