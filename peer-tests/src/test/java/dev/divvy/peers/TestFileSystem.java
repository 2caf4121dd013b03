package dev.divvy.peers;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.spark.TaskContext;

/**
 * The local disk as {@code test:///}, which only Hadoop can reach. A local property of the job can
 * have it fail the tasks that join files.
 */
public final class TestFileSystem extends RawLocalFileSystem {
  /** Either {@code always}, or a marker for the one executor that is to die. */
  static final String FAULT = "test.fault";

  @Override
  public URI getUri() {
    return URI.create("test:///");
  }

  /** Hadoop would start a process for it. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus found = super.getFileStatus(path);
    return new FileStatus(
        found.getLen(),
        found.isDirectory(),
        1,
        1 << 27,
        found.getModificationTime(),
        found.getPath());
  }

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    FSDataOutputStream out = super.create(path, overwrite, buffer, copies, block, progress);
    TaskContext task = TaskContext.get();
    String fault = task == null ? null : task.getLocalProperty(FAULT);
    if (fault != null && ("" + task.getLocalProperty("spark.job.description")).contains("join")) {
      if (fault.equals("always")) {
        out.close();
        throw new IOException("the disk is full");
      } else if (new File(fault).createNewFile()) {
        Runtime.getRuntime().halt(1);
      }
    }
    return out;
  }
}
