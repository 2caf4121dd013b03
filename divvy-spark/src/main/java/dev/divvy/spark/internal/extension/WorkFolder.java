package dev.divvy.spark.internal.extension;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Holds a write's files until they have their sizes. It lies in Spark's staging folder, which Spark
 * deletes when it commits or aborts. Every attempt at a task has names of its own, so only the
 * driver decides which files count.
 */
record WorkFolder(String staging) implements Serializable {
  /** HDFS limits the entries of a folder, and each folder costs a task some requests. */
  private static final int TASKS_PER_FOLDER = 256;

  private Path root() {
    return new Path(staging, "_divvy");
  }

  /** It is there for as long as the job is under way. */
  private Path marker() {
    return new Path(root(), "open");
  }

  void open(Configuration settings) throws IOException {
    root().getFileSystem(settings).create(marker()).close();
  }

  Attempt startAttempt(int task, Configuration settings) throws IOException {
    return new Attempt(new Path(root(), String.valueOf(task / TASKS_PER_FOLDER)), settings);
  }

  /** The files of one attempt at a task. */
  final class Attempt {
    final FileSystem files;
    private final Path folder;
    private final List<Path> begun = new ArrayList<>();

    private Attempt(Path folder, Configuration settings) throws IOException {
      this.files = folder.getFileSystem(settings);
      this.folder = files.makeQualified(folder);
    }

    /** Names a file or a folder, and does not make it. */
    Path newPath(String suffix) {
      Path path = new Path(folder, UUID.randomUUID() + suffix);
      begun.add(path);
      return path;
    }

    /**
     * Takes the files that it has written and closed. Spark lets tasks run on after their job has
     * ended, and those must not leave anything in the output.
     */
    List<WorkFile> finish(List<Path> written) throws IOException {
      if (!written.isEmpty() && !files.exists(marker())) {
        throw new IOException("the job has ended, or " + staging + " has been deleted");
      }
      List<WorkFile> finished = new ArrayList<>();
      for (Path path : written) {
        finished.add(new WorkFile(path.toString(), files.getFileStatus(path).getLen()));
      }
      return finished;
    }

    void abort() throws IOException {
      for (Path path : files.exists(marker()) ? begun : List.of(new Path(staging))) {
        files.delete(path, true);
      }
    }
  }
}
