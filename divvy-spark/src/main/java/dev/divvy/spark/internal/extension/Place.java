package dev.divvy.spark.internal.extension;

import java.io.Serializable;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Where Spark has asked for a file, in the terms of its commit protocol.
 *
 * @param folder null for the output itself
 * @param isAbsolute whether the folder is a partition's custom location
 * @param name what comes before and after a file's number
 */
record Place(@Nullable String folder, boolean isAbsolute, FileNameSpec name)
    implements Serializable {
  /** Spark counts the files of one task and folder in their names, as in {@code .c001.csv}. */
  Place {
    name = new FileNameSpec(name.prefix(), name.suffix().replaceFirst("^([-.]c)\\d+", "$1000"));
  }

  /** Where a task of Spark's own protocol would put the file. */
  String askOf(FileCommitProtocol protocol, TaskAttemptContext task) {
    return isAbsolute
        ? protocol.newTaskTempFileAbsPath(task, folder, name)
        : protocol.newTaskTempFile(task, Option.apply(folder), name);
  }
}
