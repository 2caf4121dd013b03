package dev.divvy.table.internal.write;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.spi.TableSource;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a compaction has written, and why the other files stay. */
final class CompactionReport {
  final WriteReport written = new WriteReport();
  final Map<String, Message> untouched = written.untouched;
  final List<Finding> findings = new ArrayList<>();
  final List<Failure> failures = written.failures;

  CompactionReport() {}

  void add(TableSource source) {
    written.inputFormat = source.suffix().format().toString();
    written.passedOver.addAll(source.passedOver());
    findings.addAll(source.assumed());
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
      Failure failure = Failure.of(bad, folder);
      // The same options may suit the other folders, so the message has to say which one they do
      // not.
      boolean namesPlace =
          bad instanceof BadFileException
              || folder.isEmpty()
              || failure.message().contains(folder + "/");
      failures.add(
          namesPlace
              ? failure
              : new Failure(failure.kind(), folder, Message.of("in ", folder, "/, ", bad.text())));
    } else if (fault.getCause() instanceof AccessDeniedException denied) {
      failures.add(
          new Failure(
              "no-permission",
              folder,
              fault.getMessage() + ": no permission for " + denied.getFile()));
    }
  }
}
