package dev.divvy.eventlog;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a stage whose time goes into opening files, and not into their rows. */
record SmallFiles(SparkStage stage, JobContext job) {
  private static final int MANY = 100;
  private static final long SMALL = 4 << 20;
  private static final long GOOD = 128 << 20;

  /** The most that one file costs in milliseconds. An object store costs so many times a disk. */
  private static final double OPENING = 2.5;

  private static final double CREATING = 15;
  private static final int REMOTE = 12;

  private double cost(long files, double each, String place) {
    double all =
        Math.min(
            (double) stage.sum(task -> task.run),
            files
                * each
                * (place.matches("(?s).*\\b(s3[an]?|gs|abfss?|wasbs?|oss)://.*") ? REMOTE : 1));
    return all / Math.min(job.cores(), stage.tasks.size());
  }

  private static String evidence(long files, long bytes) {
    return Amounts.count(files, "file") + " of " + Amounts.bytes(bytes / files) + " on average";
  }

  Optional<Diagnosis> ofRead() {
    Fragment sql = stage.sql;
    Operator scan =
        sql.operators.stream()
            .filter(each -> each.scan() != null)
            .max(Comparator.comparingLong(each -> sql.measured(each, "number of files read")))
            .orElse(null);
    Rdd rdd = stage.rdd(Rdd::readsFiles).orElse(null);
    long files =
        scan != null
            ? sql.measured(scan, "number of files read")
            : rdd != null ? stage.tasks.size() : 0;
    long bytes =
        scan != null
            ? sql.measured(scan, "size of files read")
            : stage.sum(task -> task.inputBytes);
    if (files < MANY
        || bytes / files >= SMALL
        || stage.readsCache
        || (scan != null && bytes == 0)
        || stage.sum(task -> task.inputRows) == 0) {
      return Optional.empty();
    }
    // Where each file is a task, starting that costs more than opening the file.
    double cost =
        scan != null
            ? cost(files, OPENING, requireNonNull(scan.scan()).location())
                + sql.measured(scan, "metadata time")
            : cost(files, CREATING, requireNonNull(rdd).name());
    return Optional.of(
        new Diagnosis(
            Finding.Kind.SMALL_FILES_READ,
            scan != null
                ? requireNonNull(scan.scan()).call()
                : requireNonNull(rdd).method() + "(…)",
            rdd == null ? "" : rdd.callSite(),
            // The log does not tell an RDD's files from the splits of one file.
            "spent its time opening "
                + Amounts.count(files, "small file")
                + (scan == null ? " or splits" : ""),
            "join them first with 'divvy rebalance FOLDER --in-place'"
                + (scan == null ? ", or ask for fewer partitions" : ""),
            evidence(files, bytes),
            cost));
  }

  Optional<Diagnosis> ofWrite() {
    Fragment sql = stage.sql;
    Operator write =
        sql.operators.stream()
            .filter(each -> each.metrics().containsKey("number of written files"))
            .findFirst()
            .orElse(null);
    Rdd rdd = stage.rdd(each -> each.method().startsWith("saveAs")).orElse(null);
    long files =
        write != null
            ? sql.measured(write, "number of written files")
            : rdd != null ? stage.tasks.size() : 0;
    long bytes =
        write != null ? sql.measured(write, "written output") : stage.sum(task -> task.outputBytes);
    long folders = write == null ? 0 : sql.measured(write, "number of dynamic part");
    long needed = Math.max(Math.max(job.cores(), folders), bytes / GOOD);
    if (stage.isJoinedLater
        || files < MANY
        || bytes / files >= SMALL
        || files < 2 * needed
        || (bytes == 0 && stage.rows() / files > 50_000)) {
      return Optional.empty();
    }
    Matcher listed =
        Pattern.compile(", (?:true|false), \\[([\\w, ]+)]")
            .matcher(write == null ? "" : write.text());
    String keys = folders > 0 && listed.find() ? listed.group(1) : "";
    String quoted = keys.replaceAll("\\w+", "\"$0\"");
    String call =
        rdd != null
            ? rdd.method() + "(…)"
            : keys.isEmpty() ? "write" : "write.partitionBy(" + quoted + ")";
    // Without folders, the extension joins files that the tasks have still had to create.
    Optional<String> setting = new Extension(stage).ofSmallFiles();
    String fix =
        keys.isEmpty()
            ? "add coalesce("
                + needed
                + ") before it"
                + setting.map(on -> "; or, to have the files joined, " + on).orElse("")
            : setting.map(on -> on + "; or ").orElse("")
                + "add repartition("
                + job.columns(keys)
                + ") before it";
    double cost =
        write == null
            ? cost(files - needed, CREATING, "")
            : cost(files - needed, CREATING, write.text()) + sql.measured(write, "job commit time");
    return Optional.of(
        new Diagnosis(
            Finding.Kind.SMALL_FILES_WRITTEN,
            call,
            rdd == null ? "" : rdd.callSite(),
            "made "
                + Amounts.count(files, "small file")
                + (folders > 0
                    ? ", since each task wrote into many of " + Amounts.count(folders, "folder")
                    : ", one for each task"),
            fix,
            bytes == 0
                ? Amounts.count(stage.rows() / files, "row") + " in a file on average"
                : evidence(files, bytes),
            cost));
  }
}
