package dev.divvy.spark.internal.extension;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Spark job that brings a write's files to their size or number, with one task a run. */
record JoinJob(JoinSpec spec, WorkFolder work, SerializableConfiguration settings)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(JoinJob.class);
  private static final String DESCRIPTION = "spark.job.description";

  /** Tiny files shrink when they are joined, so what comes out may need joining again. */
  private static final int MAX_ROUNDS = 3;

  /** Replaces the files of each folder. It starts no job if all are right. */
  void run(Map<Place, List<WorkFile>> folders) {
    RunPlanner planner = new RunPlanner(spec.goal(), spec.mayCut());
    boolean hasChanged = true;
    for (int round = 0; hasChanged && round < (spec.isBySize() ? MAX_ROUNDS : 1); round++) {
      Map<Place, List<Run>> runs = new LinkedHashMap<>();
      folders.forEach((place, files) -> runs.put(place, planner.plan(files)));
      List<Run> pending =
          runs.values().stream().flatMap(List::stream).filter(run -> !run.isKept()).toList();
      List<List<WorkFile>> results = pending.isEmpty() ? List.of() : joinAll(pending);
      hasChanged =
          results.stream().mapToInt(List::size).sum()
              != pending.stream().mapToInt(run -> run.inputs().size()).sum();
      Iterator<List<WorkFile>> joined = results.iterator();
      runs.forEach(
          (place, own) -> {
            List<WorkFile> files = new ArrayList<>();
            own.forEach(run -> files.addAll(run.isKept() ? run.inputs() : joined.next()));
            folders.put(place, files);
          });
    }
  }

  private List<List<WorkFile>> joinAll(List<Run> runs) {
    String summary =
        "join %s into %,d"
            .formatted(
                Amounts.count(runs.stream().mapToLong(run -> run.inputs().size()).sum(), "file"),
                runs.stream().mapToLong(Run::outputs).sum());
    LOG.info("Divvy starts a job to {}", summary);
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(SparkContext.getOrCreate());
    String before = spark.getLocalProperty(DESCRIPTION);
    spark.setLocalProperty(DESCRIPTION, "Divvy: " + summary);
    try {
      return spark
          .parallelize(runs.stream().map(JoinJob::toBytes).toList(), runs.size())
          .map(run -> toBytes(join(fromBytes(run, Run.class)).toArray(WorkFile[]::new)))
          .collect()
          .stream()
          .map(files -> List.of(fromBytes(files, WorkFile[].class)))
          .toList();
    } finally {
      spark.setLocalProperty(DESCRIPTION, before);
    }
  }

  private List<WorkFile> join(Run run) throws IOException {
    WorkFolder.Attempt attempt = work.startAttempt(TaskContext.getPartitionId(), settings.value());
    try {
      TextDialect text = spec.text();
      return attempt.finish(
          text == null
              ? new ParquetJoiner(attempt, spec).join(run)
              : new TextJoiner(attempt, text, spec.isBySize(), settings.value(), run).join());
    } catch (IOException | RuntimeException e) {
      attempt.abort();
      // A size is only a wish, but the job may depend on its number of files.
      if (e instanceof BadInputException && spec.isBySize()) {
        LOG.warn("Divvy leaves {} files as they are: {}", run.inputs().size(), e.getMessage());
        return run.inputs();
      }
      throw e;
    }
  }

  /** Kryo, which the job may have chosen for its data, takes neither records nor unknown types. */
  static byte[] toBytes(Serializable value) {
    return Utils.serialize(value);
  }

  static <T> T fromBytes(byte[] bytes, Class<T> type) {
    return type.cast(Utils.deserialize(bytes, type.getClassLoader()));
  }
}
