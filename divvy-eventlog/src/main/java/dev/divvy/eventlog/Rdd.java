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
    long id, String name, String method, String callSite, int partitions, List<Long> parents) {
  private static final Pattern METHOD = Pattern.compile("\"name\":\"(\\w+)");

  static Rdd of(JsonObject info) {
    Matcher method = METHOD.matcher(info.text("Scope"));
    return new Rdd(
        info.number("RDD ID"),
        info.text("Name").intern(),
        method.find() ? method.group(1).intern() : "",
        info.text("Callsite").intern(),
        (int) info.number("Number of Partitions"),
        info.list("Parent IDs", Number.class).stream().map(Number::longValue).toList());
  }

  /** A {@code repartition} is a shuffle with a {@code coalesce} around it. */
  boolean isOfRepartition() {
    return name.equals("ShuffledRDD")
        && (method.equals("repartition") || method.equals("coalesce"));
  }

  boolean readsFiles() {
    return method.matches("textFile|hadoopFile|newAPIHadoopFile|sequenceFile") && parents.isEmpty();
  }
}
