package dev.divvy.spark.internal.extension;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileCommitProtocol.TaskCommitMessage;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Comes between a write's tasks and Spark's own commit protocol. The tasks of a marked write fill a
 * {@link WorkFolder}. At the commit a {@link JoinJob} sizes those files, and {@link Handover} gives
 * them to Spark's protocol. So save modes, dynamic overwrite and custom locations remain Spark's.
 */
public final class JoiningProtocol extends FileCommitProtocol implements Serializable {
  /** What one task has written. */
  private record Written(List<Place> places, List<WorkFile> files) implements Serializable {}

  private final SQLHadoopMapReduceCommitProtocol usual;
  private final String jobId;
  private final String path;
  private final boolean isDynamic;

  /** Only the driver has them. */
  private final transient OldFiles old = new OldFiles();

  /** Null unless the write is marked. */
  private @Nullable JoinSpec spec;

  // Those of a task that is under way.
  private transient WorkFolder.@Nullable Attempt attempt;
  private transient @Nullable Map<Path, Place> begun;

  /** Spark calls this. */
  public JoiningProtocol(String jobId, String path, boolean dynamicPartitionOverwrite) {
    this.jobId = jobId;
    this.path = path;
    this.isDynamic = dynamicPartitionOverwrite;
    this.usual = newUsual();
  }

  private SQLHadoopMapReduceCommitProtocol newUsual() {
    return new SQLHadoopMapReduceCommitProtocol(jobId, path, isDynamic);
  }

  private WorkFolder work() {
    return new WorkFolder(usual.stagingDir().toString());
  }

  /** Spark calls this before {@link #setupJob} shows whether the write is marked. */
  @Override
  public boolean deleteWithJob(FileSystem files, Path folder, boolean recursive) {
    old.add(files, folder);
    return true;
  }

  @Override
  public void setupJob(JobContext job) {
    spec = JoinSpec.of(job.getConfiguration());
    try {
      if (spec == null) {
        old.delete();
      } else {
        work().open(job.getConfiguration());
        forgetSources(job.getConfiguration());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    usual.setupJob(job);
  }

  /**
   * Hadoop's settings tell which file each came from, and every task inflates those thousand names
   * one by one. Without them, a write from 200 tasks takes a seventh less time. No call removes
   * them.
   */
  private static void forgetSources(Configuration settings) {
    try {
      Field sources = Configuration.class.getDeclaredField("updatingResource");
      sources.setAccessible(true);
      if (sources.get(settings) instanceof Map<?, ?> byName) {
        byName.clear();
      }
    } catch (ReflectiveOperationException e) {
      // This Hadoop keeps them elsewhere, which only costs that time.
    }
  }

  @Override
  public void setupTask(TaskAttemptContext task) {
    if (spec == null) {
      usual.setupTask(task);
      return;
    }
    try {
      int partition = task.getTaskAttemptID().getTaskID().getId();
      ForklessFileSystem.prefer(task.getConfiguration(), usual.stagingDir());
      attempt = work().startAttempt(partition, task.getConfiguration());
      begun = new LinkedHashMap<>();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 still calls it.
  public String newTaskTempFile(TaskAttemptContext task, Option<String> folder, String suffix) {
    return newTaskTempFile(task, folder, new FileNameSpec("", suffix));
  }

  @Override
  public String newTaskTempFile(TaskAttemptContext task, Option<String> folder, FileNameSpec name) {
    return spec == null
        ? usual.newTaskTempFile(task, folder, name)
        : begin(new Place(folder.isDefined() ? folder.get() : null, false, name));
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 still calls it.
  public String newTaskTempFileAbsPath(TaskAttemptContext task, String folder, String suffix) {
    return newTaskTempFileAbsPath(task, folder, new FileNameSpec("", suffix));
  }

  @Override
  public String newTaskTempFileAbsPath(TaskAttemptContext task, String folder, FileNameSpec name) {
    return spec == null
        ? usual.newTaskTempFileAbsPath(task, folder, name)
        : begin(new Place(folder, true, name));
  }

  private String begin(Place place) {
    Path file = requireNonNull(attempt).newPath(place.name().suffix());
    requireNonNull(begun).put(file, place);
    return file.toString();
  }

  @Override
  public TaskCommitMessage commitTask(TaskAttemptContext task) {
    if (spec == null) {
      return usual.commitTask(task);
    }
    try {
      Map<Path, Place> files = requireNonNull(begun);
      List<WorkFile> finished = requireNonNull(attempt).finish(List.copyOf(files.keySet()));
      return new TaskCommitMessage(
          JoinJob.toBytes(new Written(List.copyOf(files.values()), finished)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void abortTask(TaskAttemptContext task) {
    try {
      if (spec == null) {
        usual.abortTask(task);
      } else if (attempt != null) {
        attempt.abort();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As Scala 2.13 declares it. */
  public void commitJob(JobContext job, scala.collection.immutable.Seq<TaskCommitMessage> tasks) {
    commit(job, tasks);
  }

  @Override
  public void commitJob(JobContext job, scala.collection.Seq<TaskCommitMessage> tasks) {
    commit(job, tasks);
  }

  /** Takes the messages of the accepted attempts, in the order of their partitions. */
  private void commit(JobContext job, Object tasks) {
    Object messages = tasks;
    if (spec != null) {
      Map<Place, List<WorkFile>> files = new LinkedHashMap<>();
      for (TaskCommitMessage message : Scala.listOf(tasks, TaskCommitMessage.class)) {
        Written task = JoinJob.fromBytes((byte[]) message.obj(), Written.class);
        for (int i = 0; i < task.files().size(); i++) {
          files
              .computeIfAbsent(task.places().get(i), first -> new ArrayList<>())
              .add(task.files().get(i));
        }
      }
      new JoinJob(spec, work(), new SerializableConfiguration(job.getConfiguration())).run(files);
      try {
        old.deleteAround(usual.stagingDir());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      usual.setupJob(job); // Its folder may have gone with the old files.
      messages = Scala.seqOf(new Handover(this::newUsual, job, jobId).commitAsTasks(files));
    }
    Scala.call(FileCommitProtocol.class, usual, "commitJob", job, messages);
  }

  @Override
  public void abortJob(JobContext job) {
    usual.abortJob(job);
  }
}
