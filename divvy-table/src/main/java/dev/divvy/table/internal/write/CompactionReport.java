package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.Names;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.TableSource;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers what a compaction has done to each group of files. */
public final class CompactionReport {
  /** In the order of the writes, each with the first file that it replaces. */
  private final List<Map.Entry<String, WriteReport>> outcomes = new ArrayList<>();

  private final List<Finding> ofWrites = new ArrayList<>();
  private final Set<String> passedOver = new LinkedHashSet<>();
  private String format = FileFormats.defaultFormat().toString();
  final Map<String, Message> untouched = new LinkedHashMap<>();
  final List<Finding> findings = new ArrayList<>();
  final List<Failure> failures = new ArrayList<>();

  CompactionReport() {}

  void add(TableSource source) {
    format = source.suffix().format().toString();
    passedOver.addAll(source.passedOver());
    findings.addAll(source.assumed());
  }

  void add(List<DataFile> replaced, WriteReport report) {
    outcomes.add(Map.entry(replaced.get(0).file().name(), report));
    ofWrites.addAll(report.input().findings());
  }

  /** Forgets what was last written in the place of the group that starts with a file. */
  Optional<WriteReport> retract(DataFile first) {
    for (int i = outcomes.size() - 1; i >= 0; i--) {
      if (outcomes.get(i).getKey().equals(first.file().name())) {
        return Optional.of(outcomes.remove(i).getValue());
      }
    }
    return Optional.empty();
  }

  /** Throws a fault of the machine on, since that ends the run. */
  static void requireFaultOfFolder(RuntimeException fault) {
    if (!(fault instanceof BadInputException
        || fault.getCause() instanceof AccessDeniedException)) {
      throw fault;
    }
  }

  /** Notes why the files of one folder stay. */
  void fail(List<DataFile> files, RuntimeException fault) {
    requireFaultOfFolder(fault);
    String file = files.get(0).file().name();
    String folder = file.substring(0, Math.max(0, file.lastIndexOf('/')));
    if (fault instanceof DroppableLinesException lines) {
      failures.add(
          new Failure(
              lines.kind().toString(),
              lines.path(),
              Message.of(
                  lines.text(),
                  "\n",
                  Option.IN_PLACE,
                  " drops no line, so fix the file, or write a copy with ",
                  Option.OUTPUT,
                  " to use that option")));
    } else if (fault instanceof BadInputException bad) {
      failures.add(Failure.of(bad, folder));
    } else if (fault.getCause() instanceof AccessDeniedException denied) {
      failures.add(
          new Failure(
              "no-permission",
              folder,
              fault.getMessage() + ": no permission for " + denied.getFile()));
    }
  }

  /** The name of each file that was left as it is, with the reason. */
  public Map<String, Message> untouched() {
    Map<String, Message> left = new LinkedHashMap<>(untouched);
    for (Map.Entry<String, WriteReport> outcome : outcomes) {
      outcome.getValue().input().files().forEach(file -> left.remove(file.path()));
      outcome.getValue().output().forEach(file -> left.remove(file.path()));
    }
    return left;
  }

  /** Why some groups stayed as they were. */
  public List<Failure> failures() {
    return failures.stream().sorted(Comparator.comparing(Failure::path, Names.NATURAL)).toList();
  }

  /** All groups as one write. */
  public WriteReport toWrite() {
    return WriteReport.join(
        outcomes.stream().map(Map.Entry::getValue).toList(),
        format,
        List.copyOf(passedOver),
        Stream.concat(ofWrites.stream(), findings.stream()).toList());
  }
}
