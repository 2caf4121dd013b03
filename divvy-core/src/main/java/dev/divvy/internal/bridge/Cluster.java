package dev.divvy.internal.bridge;

import dev.divvy.Divvy;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * An engine that a program may have been started on. It is found by {@link
 * java.util.ServiceLoader}.
 */
public interface Cluster {
  /**
   * The one on the class path, unless the launcher has started this process. Looking opens every
   * jar, and the wheel's command has the Spark engine but no Spark.
   */
  static Optional<Cluster> find() {
    return Boolean.getBoolean("divvy.embedded")
        ? Optional.empty()
        : ServiceLoader.load(Cluster.class).findFirst();
  }

  /** Connects, if this process was launched for that cluster. */
  Optional<Divvy> connect();

  /**
   * The settings that the cluster has for Hadoop's file systems, here on a driver or an executor.
   */
  Map<String, String> hadoopSettings();
}
