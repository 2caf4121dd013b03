package dev.divvy.spark.internal.extension;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.spark.internal.io.FileCommitProtocol.TaskCommitMessage;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;

/**
 * Gives finished files to Spark's commit protocol, as if a few tasks had written them. It runs on
 * the driver, since a task that had moved a file could not be repeated.
 */
record Handover(
    Supplier<SQLHadoopMapReduceCommitProtocol> protocols, JobContext job, String jobId) {
  /** On an object store, each rename is a slow request. */
  private static final int MAX_TASKS = 16;

  private record Numbered(Place place, int number, Path file) {}

  /**
   * Numbers each folder's files in their order, and returns what the job's commit needs. It fails
   * only once no move is under way, so that an abort finds every file.
   */
  List<TaskCommitMessage> commitAsTasks(Map<Place, List<WorkFile>> folders) {
    List<Numbered> all = new ArrayList<>();
    folders.forEach(
        (place, files) -> {
          for (int number = 0; number < files.size(); number++) {
            all.add(new Numbered(place, number, new Path(files.get(number).path())));
          }
        });
    int share = all.size() / MAX_TASKS + 1;
    List<CompletableFuture<TaskCommitMessage>> tasks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += share) {
      List<Numbered> own = all.subList(from, Math.min(all.size(), from + share));
      TaskAttemptContext task = taskNumbered(tasks.size());
      tasks.add(
          CompletableFuture.supplyAsync(
              () -> commit(task, own), work -> new Thread(work, "divvy-handover").start()));
    }
    CompletableFuture.allOf(tasks.toArray(CompletableFuture<?>[]::new)).join();
    return tasks.stream().map(CompletableFuture::join).toList();
  }

  private TaskCommitMessage commit(TaskAttemptContext task, List<Numbered> own) {
    SQLHadoopMapReduceCommitProtocol protocol = protocols.get();
    protocol.setupTask(task);
    try {
      FileSystem files = protocol.stagingDir().getFileSystem(job.getConfiguration());
      for (Numbered each : own) {
        Path to = new Path(each.place().askOf(protocol, taskNumbered(each.number())));
        if (!files.mkdirs(to.getParent()) || !files.rename(each.file(), to)) {
          throw new IOException("cannot rename " + each.file() + " to " + to);
        }
      }
      // The protocol would ask for a permission that only a real task can get. With nothing left
      // to commit, it only makes the message.
      OutputCommitter committer = protocol.setupCommitter(task);
      if (committer.needsTaskCommit(task)) {
        committer.commitTask(task);
      }
      if (committer.needsTaskCommit(task)) {
        committer.abortTask(task); // Hadoop's second algorithm leaves the emptied folder.
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return protocol.commitTask(task);
  }

  private TaskAttemptContext taskNumbered(int number) {
    return new TaskAttemptContextImpl(
        job.getConfiguration(),
        new TaskAttemptID(jobId.replace("-", ""), 0, TaskType.MAP, number, 0));
  }
}
