package dev.divvy.spark.internal.extension;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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
 * Gives finished files to Spark's commit protocol, as if one task had written them all. It runs on
 * the driver, since a task that had moved a file could not be repeated.
 */
record Handover(SQLHadoopMapReduceCommitProtocol protocol, JobContext job, String jobId) {
  /** On an object store, each rename is a slow request. */
  private static final int THREADS = 16;

  /** Numbers each folder's files in their order, and returns what the job's commit needs. */
  TaskCommitMessage of(Map<Place, List<WorkFile>> folders) {
    TaskAttemptContext task = taskNumbered(0);
    protocol.setupTask(task);
    Map<Path, Path> moves = new HashMap<>();
    folders.forEach(
        (place, files) -> {
          for (int number = 0; number < files.size(); number++) {
            moves.put(
                new Path(files.get(number).path()),
                new Path(place.askOf(protocol, taskNumbered(number))));
          }
        });
    try {
      moveAll(moves);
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

  /** It returns only when no move is under way, so that an abort finds every file. */
  private void moveAll(Map<Path, Path> moves) throws IOException {
    FileSystem files = protocol.stagingDir().getFileSystem(job.getConfiguration());
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      CompletableFuture.allOf(
              moves.entrySet().stream()
                  .map(
                      move ->
                          CompletableFuture.runAsync(
                              () -> move(files, move.getKey(), move.getValue()), threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      threads.shutdown();
    }
  }

  private static void move(FileSystem files, Path from, Path to) {
    try {
      if (!files.mkdirs(to.getParent()) || !files.rename(from, to)) {
        throw new IOException("cannot rename " + from + " to " + to);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
