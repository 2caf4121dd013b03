package dev.divvy.table;

import dev.divvy.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.storage.InputFile;
import dev.divvy.table.option.Format;
import dev.divvy.table.text.Rejects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What reading some files showed.
 *
 * @param header the names that were taken from a CSV header, so that a wrong guess can be seen
 * @param passedOver files that lie among the data, and are none
 */
public record Inspection(
    FileSet files, List<String> header, List<String> passedOver, List<Finding> findings) {
  /** Sums up what a job has read from these datasets. */
  static Inspection of(List<Dataset> datasets, Job job, Format otherwise) {
    Map<String, Long> rows = new HashMap<>();
    for (Dataset.FileRead read : job.notes(Dataset.FileRead.class)) {
      rows.put(read.name(), read.rows());
    }
    List<FileSet.Entry> entries = new ArrayList<>();
    List<String> passedOver = new ArrayList<>();
    for (Dataset dataset : datasets) {
      for (InputFile file : dataset.files()) {
        OptionalLong bytes = file.isStream() ? OptionalLong.empty() : OptionalLong.of(file.size());
        entries.add(new FileSet.Entry(file.name(), rows.getOrDefault(file.name(), 0L), bytes));
      }
      passedOver.addAll(dataset.passedOver());
      dataset.rejects().flatMap(Rejects::finding).ifPresent(job::note);
    }
    FileSet files =
        new FileSet(datasets.isEmpty() ? otherwise : datasets.get(0).suffix().format(), entries);
    files.findings().forEach(job::note);
    List<String> header = datasets.isEmpty() ? List.of() : datasets.get(0).header();
    return new Inspection(files, header, passedOver, job.report().findings());
  }
}
