package dev.divvy.table.internal.scan;

import dev.divvy.error.Message;
import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.compute.ReadAs;
import dev.divvy.table.option.Compression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What reading some files showed, as {@code Inspection} describes it. */
public record InputReport(
    String format,
    List<FileSummary> files,
    List<String> header,
    List<String> passedOver,
    List<Finding> findings,
    List<Lookup> lookups) {
  /** Judges the files that a job has read, and adds the findings to the job's. */
  public static InputReport conclude(
      List<TableScan> scans, Job job, String otherFormat, boolean writesRejects) {
    Map<String, Long> rows = rowsOfFiles(job);
    List<FileSummary> files = new ArrayList<>();
    List<String> passedOver = new ArrayList<>();
    for (TableScan scan : scans) {
      for (InputFile file : scan.files()) {
        files.add(
            new FileSummary(
                file.name(),
                rows.getOrDefault(file.name(), 0L),
                file.isStream() ? OptionalLong.empty() : OptionalLong.of(file.size())));
      }
      passedOver.addAll(scan.source().passedOver());
      scan.source().assumed().forEach(job::note);

      scan.rejects().flatMap(rejects -> rejects.finding(writesRejects)).ifPresent(job::note);
    }
    noteSizes(
        files,
        scans.stream().allMatch(scan -> scan.suffix().compression() == Compression.NONE),
        job);
    scans.forEach(scan -> noteRepeats(scan, job));
    ReadAs.finding(job.notes(ReadAs.class)).ifPresent(job::note);
    return new InputReport(
        scans.isEmpty() ? otherFormat : scans.get(0).format().toString(),
        files,
        scans.isEmpty() ? List.of() : scans.get(0).header(),
        passedOver,
        job.report().findings(),
        List.of());
  }

  /** A file may have been read by several stages, or named twice. */
  private static Map<String, Long> rowsOfFiles(Job job) {
    Map<String, Long> rows = new HashMap<>();
    job.notes(FileRows.FileRead.class).stream()
        .distinct()
        .forEach(read -> rows.merge(read.name(), read.rows(), Long::sum));
    return rows;
  }

  /** The rows that a job has read of each file of a scan, without those that it set aside. */
  public static long[] rowsOfEach(TableScan scan, Job job) {
    Map<String, Long> rows = rowsOfFiles(job);
    return scan.files().stream().mapToLong(file -> rows.getOrDefault(file.name(), 0L)).toArray();
  }

  /**
   * Partitions differ by nature, so each is judged alone. So do the shares of a split, which look
   * like any other folder, so no skew is looked for across folders of any kind.
   */
  private static void noteSizes(List<FileSummary> all, boolean divisible, Job job) {
    Map<String, List<FileSummary>> partitions = groupedBy(all, FileSummary::partitionFolder);
    int cores = partitions.size() == 1 ? job.cores() : 1;
    List<Finding> findings =
        judgeEach(partitions, (rows, bytes) -> Advisor.ofFiles(rows, bytes, divisible, cores));
    findings.addAll(
        judgeEach(
            groupedBy(all, FileSummary::folder),
            (rows, bytes) -> Advisor.ofSiblings(rows, bytes).stream().toList()));
    findings.stream().sorted(Comparator.comparing(Finding::kind)).forEach(job::note);
  }

  private static Map<String, List<FileSummary>> groupedBy(
      List<FileSummary> files, UnaryOperator<String> folderOf) {
    return files.stream()
        .collect(
            Collectors.groupingBy(
                file -> folderOf.apply(file.path()), LinkedHashMap::new, Collectors.toList()));
  }

  /** Takes what judges the rows and the bytes of one folder's files. */
  private static List<Finding> judgeEach(
      Map<String, List<FileSummary>> folders, BiFunction<long[], long[], List<Finding>> judge) {
    List<Finding> findings = new ArrayList<>();
    folders.forEach(
        (folder, files) -> {
          long[] rows = files.stream().mapToLong(FileSummary::rows).toArray();
          long[] bytes = files.stream().mapToLong(file -> file.bytes().orElse(0)).toArray();
          String place = folders.size() == 1 || folder.isEmpty() ? "" : "in " + folder + ", ";
          for (Finding found : judge.apply(rows, bytes)) {
            findings.add(
                new Finding(found.kind(), Message.of(place, found.text()), found.remedy()));
          }
        });
    return findings;
  }

  /** Naming a file twice may be meant, as with cat, but is more often a slip. */
  private static void noteRepeats(TableScan scan, Job job) {
    Set<Location> seen = new HashSet<>();
    for (InputFile file :
        scan.source().listing().roots().size() > 1 ? scan.files() : List.<InputFile>of()) {
      if (!seen.add(file.path().normalize())) {
        job.note(
            new Finding(
                Finding.Kind.REPEATED_INPUT,
                file.name() + " is named more than once, and was read each time"));
      }
    }
  }

  /** Those of several sets of files as one. */
  public static InputReport join(
      String format, List<InputReport> parts, List<String> passedOver, List<Finding> findings) {
    return new InputReport(
        format,
        parts.stream().flatMap(part -> part.files.stream()).toList(),
        parts.isEmpty() ? List.of() : parts.get(0).header,
        passedOver,
        Finding.firstOfEachKind(findings),
        Lookup.join(parts.stream().flatMap(part -> part.lookups.stream()).toList()));
  }

  public InputReport with(List<Finding> others, List<Lookup> read) {
    return new InputReport(
        format, files, header, passedOver, Finding.firstOfEachKind(others), read);
  }
}
