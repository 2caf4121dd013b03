package dev.divvy.eventlog;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What one attempt at a task did. Times are in milliseconds. */
final class TaskMetrics {
  private static final long[] NONE = {};

  /** The metrics of SQL operators that are kept. */
  private static final Set<String> KEPT =
      Set.of(
          "number of output rows",
          "output rows",
          "records read",
          "shuffle records written",
          "scan time");

  int stage;
  int partition;
  boolean hasSucceeded;
  long start;
  long end;
  long run;

  /** Of the JVM alone. A log that does not say leaves it above any run time. */
  long cpu = Long.MAX_VALUE;

  long inputRows;
  long inputBytes;
  long outputRows;
  long outputBytes;
  long shuffleReadRows;
  long shuffleReadBytes;
  long shuffleWriteRows;
  long shuffleWriteBytes;

  /** For the disk and the network, and not for serializing. */
  long shuffleWait;

  long spilledFromMemory;
  long spilledToDisk;
  long peakMemory;

  /** The id of each metric, and then what this task has added to it. */
  private long[] metrics = NONE;

  /** Reads the rest of the event. Every name that matters is there once, however deep. */
  static TaskMetrics parse(JsonParser event) throws IOException {
    TaskMetrics task = new TaskMetrics();
    for (int depth = 1; depth > 0; ) {
      JsonToken token = event.nextToken();
      if (token == JsonToken.FIELD_NAME) {
        depth += task.read(event.currentName(), event) ? 1 : 0;
      } else {
        depth--;
      }
    }
    return task;
  }

  /** Returns whether it has entered an object. */
  private boolean read(String name, JsonParser event) throws IOException {
    JsonToken value = event.nextToken();
    if (value == JsonToken.VALUE_NUMBER_INT) {
      set(name, event.getLongValue());
    } else if (name.equals("Reason")) {
      hasSucceeded = event.getText().equals("Success");
    } else if (name.equals("Accumulables") && value == JsonToken.START_ARRAY) {
      readMetrics(event);
    } else if (value == JsonToken.START_OBJECT
        && !name.equals("Task Executor Metrics")
        && !name.equals("Push Based Shuffle")) {
      return true;
    } else {
      event.skipChildren();
    }
    return false;
  }

  private void set(String name, long value) {
    switch (name) {
      case "Stage ID" -> stage = (int) value;
      case "Index" -> partition = (int) value;
      case "Partition ID" -> partition = value < 0 ? partition : (int) value;
      case "Launch Time" -> start = value;
      case "Finish Time" -> end = value;
      case "Executor Run Time" -> run = value;
      case "Executor CPU Time" -> cpu = value / 1_000_000;
      case "Records Read" -> inputRows = value;
      case "Bytes Read" -> inputBytes = value;
      case "Records Written" -> outputRows = value;
      case "Bytes Written" -> outputBytes = value;
      case "Total Records Read" -> shuffleReadRows = value;
      case "Remote Bytes Read", "Local Bytes Read" -> shuffleReadBytes += value;
      case "Shuffle Records Written" -> shuffleWriteRows = value;
      case "Shuffle Bytes Written" -> shuffleWriteBytes = value;
      case "Shuffle Write Time" -> shuffleWait += value / 1_000_000;
      case "Fetch Wait Time" -> shuffleWait += value;
      case "Memory Bytes Spilled" -> spilledFromMemory = value;
      case "Disk Bytes Spilled" -> spilledToDisk = value;
      case "Peak Execution Memory" -> peakMemory = value;
      default -> {}
    }
  }

  private void readMetrics(JsonParser event) throws IOException {
    while (event.nextToken() == JsonToken.START_OBJECT) {
      long id = 0;
      boolean isKept = false;
      for (String name = event.nextFieldName(); name != null; name = event.nextFieldName()) {
        event.nextToken();
        if (name.equals("ID")) {
          id = event.getValueAsLong();
        } else if (name.equals("Name")) {
          isKept = KEPT.contains(event.getText());
        } else if (isKept && name.equals("Update")) {
          metrics = Arrays.copyOf(metrics, metrics.length + 2);
          metrics[metrics.length - 2] = id;
          metrics[metrics.length - 1] = event.getValueAsLong();
        }
        event.skipChildren();
      }
    }
  }

  long rowsRead() {
    return inputRows + shuffleReadRows;
  }

  /** Grows with the rows that it has put out. A Python RDD's shuffles count no single rows. */
  long produced() {
    return outputRows + shuffleWriteBytes;
  }

  LongStream metricIds() {
    return IntStream.range(0, metrics.length / 2).mapToLong(i -> metrics[2 * i]);
  }

  /** A task that has had no rows has no entry. */
  long metric(long id) {
    return IntStream.range(0, metrics.length / 2)
        .filter(i -> metrics[2 * i] == id)
        .mapToLong(i -> metrics[2 * i + 1])
        .sum();
  }
}
