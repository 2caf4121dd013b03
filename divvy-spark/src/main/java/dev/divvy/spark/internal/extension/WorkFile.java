package dev.divvy.spark.internal.extension;

import java.io.Serializable;
import java.util.List;

/** A finished file in the {@link WorkFolder}. */
record WorkFile(String path, long bytes) implements Serializable {
  static long bytesOf(List<WorkFile> files) {
    return files.stream().mapToLong(WorkFile::bytes).sum();
  }
}
