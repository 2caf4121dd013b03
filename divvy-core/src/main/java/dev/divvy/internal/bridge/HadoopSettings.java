package dev.divvy.internal.bridge;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings for Hadoop's file systems that do not come from Hadoop's own files. */
public final class HadoopSettings {
  private static final String PROPERTY_PREFIX = "divvy.hadoop.";

  private HadoopSettings() {}

  /** A cluster's, and then system properties. */
  public static Map<String, String> overrides() {
    Map<String, String> settings = new HashMap<>();
    Cluster.find().ifPresent(cluster -> settings.putAll(cluster.hadoopSettings()));
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith(PROPERTY_PREFIX)) {
        settings.put(name.substring(PROPERTY_PREFIX.length()), System.getProperty(name));
      }
    }
    return settings;
  }

  /** Those of Hadoop's files that exist. Later ones win. */
  public static List<File> files() {
    String folder = System.getenv("HADOOP_CONF_DIR");
    return folder == null
        ? List.of()
        : Stream.of("core-site.xml", "hdfs-site.xml")
            .map(name -> new File(folder, name))
            .filter(File::isFile)
            .toList();
  }
}
