package dev.divvy.eventlog;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One RDD of a stage.
 *
 * @param name its class, or the path that it reads
 * @param method the one that made it, such as {@code reduceByKey}
 */
record Rdd(
    long id,
    String name,
    String method,
    String callSite,
    int partitions,
    List<Long> parents,
    boolean isPersisted,
    boolean isBarrier) {
  private static final Pattern METHOD = Pattern.compile("\"name\":\"(\\w+)");

  static Rdd of(JsonObject info) {
    Matcher method = METHOD.matcher(info.text("Scope"));
    JsonObject storage = info.child("Storage Level");
    return new Rdd(
        info.number("RDD ID"),
        info.text("Name").intern(),
        method.find() ? method.group(1).intern() : "",
        info.text("Callsite").intern(),
        (int) info.number("Number of Partitions"),
        info.list("Parent IDs", Number.class).stream().map(Number::longValue).toList(),
        storage.flag("Use Memory") || storage.flag("Use Disk"),
        info.flag("Barrier"));
  }

  /** A {@code repartition} is a shuffle with a {@code coalesce} around it. */
  boolean isOfRepartition() {
    return name.equals("ShuffledRDD")
        && (method.equals("repartition") || method.equals("coalesce"));
  }

  /** Spark itself uses {@code parallelize} too, as to list files or to save a model. */
  boolean isUsersCollection() {
    return name.equals("ParallelCollectionRDD")
        && callSite.matches("(parallelize\\w*|makeRDD|readRDDFrom\\w+) at (?!ReadWrite\\.scala).*");
  }

  boolean isPython() {
    return name.equals("PythonRDD");
  }

  /** Whether it may run a user's function on a whole partition. */
  boolean mapsPartitions() {
    return isPython() || callSite.startsWith("mapPartitions");
  }

  boolean readsFiles() {
    return method.matches("textFile|hadoopFile|newAPIHadoopFile|sequenceFile") && parents.isEmpty();
  }
}
