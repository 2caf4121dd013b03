package dev.divvy.internal.bridge;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * Uses a module once, on made-up data, so that the launcher can archive the classes that it loads.
 * It is found by {@link ServiceLoader}.
 */
public interface Training {
  /** Takes an empty folder to work in. */
  void run(Path folder) throws IOException;

  /** Whether it serves only the runs on S3 or Iceberg, which have an archive of their own. */
  default boolean isExtra() {
    return false;
  }
}
