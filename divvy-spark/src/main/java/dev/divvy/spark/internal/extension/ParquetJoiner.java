package dev.divvy.spark.internal.extension;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.SparkEnv;

/**
 * Joins and cuts Parquet files with an embedded Divvy. Files on a cluster's storage pass through
 * the executor's disk, since only the job's own file system has the job's credentials.
 */
record ParquetJoiner(WorkFolder.Attempt attempt, JoinSpec spec) {
  private static final long MEMORY = 32 << 20;

  List<Path> join(Run run) throws IOException {
    FileSystem files = attempt.files;
    List<Path> inputs = run.inputs().stream().map(file -> new Path(file.path())).toList();
    File disk = SparkEnv.get().blockManager().diskBlockManager().localDirs()[0];
    File scratch = Files.createTempDirectory(disk.toPath(), "divvy-").toFile();
    try {
      List<Path> outputs = new ArrayList<>();
      if (files instanceof LocalFileSystem) {
        List<String> paths = inputs.stream().map(ParquetJoiner::localName).toList();
        for (File file : join(paths, run, new File(localName(attempt.newPath(""))), scratch)) {
          Path output = new Path(file.toURI());
          files.setPermission(
              output,
              FsPermission.getFileDefault().applyUMask(FsPermission.getUMask(files.getConf())));
          outputs.add(output);
        }
        return outputs;
      }
      List<String> copies = new ArrayList<>();
      for (Path input : inputs) {
        File copy = new File(scratch, copies.size() + ".parquet");
        files.copyToLocalFile(false, input, new Path(copy.toURI()), true);
        copies.add(copy.getPath());
      }
      for (File file : join(copies, run, new File(scratch, "joined"), scratch)) {
        Path output = attempt.newPath(".parquet");
        files.copyFromLocalFile(new Path(file.toURI()), output);
        outputs.add(output);
      }
      return outputs;
    } finally {
      FileUtil.fullyDelete(scratch);
    }
  }

  private static String localName(Path path) {
    return new File(path.toUri()).getPath();
  }

  private List<File> join(List<String> inputs, Run run, File output, File scratch) {
    int threads = Math.max(1, (int) SparkEnv.get().conf().getDouble("spark.task.cpus", 1));
    try (Divvy divvy =
        Divvy.builder()
            .threads(threads)
            .memoryBudget(MEMORY)
            .spillFolder(scratch.toPath())
            .build()) {
      Table rows = Table.read(divvy, inputs, ReadOptions.defaults());
      Table sized =
          run.outputs() == 1
              ? rows.coalesce(1)
              : rows.rebalance(
                  spec.isBySize()
                      ? Target.bytes(spec.goal().amount())
                      : Target.partitions(run.outputs()));
      return sized.write().parquet(output.getPath()).output().files().stream()
          .map(file -> new File(output, new File(file.path()).getName()))
          .toList();
    }
  }
}
