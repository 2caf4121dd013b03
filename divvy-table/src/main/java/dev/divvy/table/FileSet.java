package dev.divvy.table;

import dev.divvy.internal.layout.Layout;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.option.Format;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** The files that were read or written, one a partition. In a dry run, a size may be unknown. */
public record FileSet(String formatName, List<Entry> files) {
  /**
   * One file.
   *
   * @param bytes on disk
   */
  public record Entry(String path, long rows, OptionalLong bytes) {}

  static FileSet of(String formatName, List<FileSummary> files) {
    return new FileSet(
        formatName,
        files.stream().map(file -> new Entry(file.path(), file.rows(), file.bytes())).toList());
  }

  /** The format, if it is one of Divvy's own. */
  public Format format() {
    return Format.valueOf(formatName.toUpperCase(Locale.ROOT));
  }

  public long rows() {
    return files.stream().mapToLong(Entry::rows).sum();
  }

  /** The bytes on disk, if those of every file are known. */
  public OptionalLong bytes() {
    return files.stream().allMatch(file -> file.bytes().isPresent())
        ? OptionalLong.of(files.stream().mapToLong(file -> file.bytes().getAsLong()).sum())
        : OptionalLong.empty();
  }

  /**
   * The rows of the largest file divided by the mean, in the folder where that is highest. Folders
   * are not compared with each other, since partitions and shares differ by nature.
   */
  public double skew() {
    return groupedBy(FileSummary::folder).values().stream()
        .mapToDouble(folder -> Layout.skew(folder.rowsOfEach()))
        .max()
        .orElse(Layout.skew(rowsOfEach()));
  }

  public long[] rowsOfEach() {
    return files.stream().mapToLong(Entry::rows).toArray();
  }

  /**
   * The files of each partition folder, by its path with a closing slash. Files under no key count
   * as the folder "".
   */
  public Map<String, FileSet> byKeyFolder() {
    return groupedBy(FileSummary::partitionFolder);
  }

  private Map<String, FileSet> groupedBy(UnaryOperator<String> folderOf) {
    Map<String, FileSet> byFolder = new LinkedHashMap<>();
    for (Entry file : files) {
      String folder = folderOf.apply(file.path());
      byFolder
          .computeIfAbsent(folder, first -> new FileSet(formatName, new ArrayList<>()))
          .files
          .add(file);
    }
    return byFolder;
  }
}
