package dev.divvy.spark.internal.extension;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The folders that an overwrite has asked to clear. Spark asks after a query's shuffles have run,
 * so a job that ends in {@code repartition} may read the very files that it replaces. Without that
 * shuffle, they have to stay until the new ones are written.
 */
final class OldFiles {
  private record Folder(FileSystem files, Path path) {}

  private final List<Folder> folders = new ArrayList<>();

  void add(FileSystem files, Path folder) {
    folders.add(new Folder(files, folder));
  }

  /** Deletes them, as Spark would have. */
  void delete() throws IOException {
    for (Folder folder : folders) {
      delete(folder.files(), folder.path());
    }
  }

  /** The same, but for the job's staging folder, which lies in the output. */
  void deleteAround(Path staging) throws IOException {
    for (Folder folder : folders) {
      FileSystem files = folder.files();
      if (!files.exists(new Path(folder.path(), staging.getName()))) {
        delete(files, folder.path());
        continue;
      }
      for (FileStatus entry : files.listStatus(folder.path())) {
        if (!entry.getPath().getName().equals(staging.getName())) {
          delete(files, entry.getPath());
        }
      }
    }
  }

  private static void delete(FileSystem files, Path path) throws IOException {
    if (!files.delete(path, true) && files.exists(path)) {
      throw new IOException("cannot clear " + path + " before writing to it");
    }
  }
}
