package dev.divvy.benchmarks.engine;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Spark as every benchmark runs it: two threads, no web interface, and on loopback only. */
public final class LocalSpark {
  private LocalSpark() {}

  public static SparkConf settings() {
    return new SparkConf()
        .setMaster("local[2]")
        .setAppName("benchmark")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.log.level", "WARN");
  }

  static JavaSparkContext withKryo() {
    return new JavaSparkContext(kryoSettings());
  }

  /** Two executors that are processes of their own, with one core and 1 GB each. */
  static SparkConf twoExecutors() {
    return kryoSettings()
        .setMaster("local-cluster[2,1,1024]")
        // Or the tasks of one cached partition would queue for its executor, and the other idle.
        .set("spark.locality.wait", "0")
        .set("spark.executor.extraClassPath", System.getProperty("java.class.path"));
  }

  private static SparkConf kryoSettings() {
    return settings().set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
  }
}
