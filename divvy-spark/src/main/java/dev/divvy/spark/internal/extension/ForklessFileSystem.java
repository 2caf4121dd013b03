package dev.divvy.spark.internal.extension;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system, but it sets permissions by itself. Without its native library, which
 * Spark does not ship, Hadoop starts {@code chmod} twice for each new file. That was a tenth of the
 * time of a write from 200 tasks.
 */
public final class ForklessFileSystem extends LocalFileSystem {
  /** Hadoop calls this. */
  public ForklessFileSystem() {
    super(new Raw());
  }

  /** Has a task's own settings name this class, if they would write that path with Hadoop's. */
  static void prefer(Configuration task, Path path) throws IOException {
    FileSystem usual = path.getFileSystem(task);
    if (usual instanceof LocalFileSystem local
        && local.getRawFileSystem().getClass() == RawLocalFileSystem.class
        && usual.getClass().getName().startsWith("org.apache.hadoop.")
        && FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
      task.setClassLoader(Thread.currentThread().getContextClassLoader());
      task.setClass("fs.file.impl", ForklessFileSystem.class, FileSystem.class);
      task.setBoolean("fs.file.impl.disable.cache", true);
    }
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      if (permission.getStickyBit()) {
        super.setPermission(path, permission);
      } else {
        Files.setPosixFilePermissions(
            pathToFile(path).toPath(), PosixFilePermissions.fromString(permission.toString()));
      }
    }
  }
}
