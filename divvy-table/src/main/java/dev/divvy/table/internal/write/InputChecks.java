package dev.divvy.table.internal.write;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.EncodingSeen;
import dev.divvy.table.internal.spi.NotReplaceable;
import dev.divvy.table.internal.spi.Transaction;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Refuses a write for what has been noted of its input, by its job or by a survey before it. */
final class InputChecks {
  private InputChecks() {}

  static void run(WritePlan plan, Job job) {
    if (plan.mode() == Transaction.Mode.REPLACE) {
      refuseWhatWouldBeLost(job);
    }

    Map<String, List<EncodingSeen>> encodings =
        job.notes(EncodingSeen.class).stream().collect(Collectors.groupingBy(EncodingSeen::file));
    for (WritePlan.Group group : plan.groups()) {
      EncodingSeen.requireOne(
          group.rows().allScans().stream()
              .flatMap(scan -> scan.files().stream())
              .flatMap(file -> encodings.getOrDefault(file.name(), List.of()).stream())
              .toList());
    }
  }

  private static void refuseWhatWouldBeLost(Job job) {
    for (NotReplaceable file : job.notes(NotReplaceable.class)) {
      throw new BadFileException(
          BadFileException.Kind.BAD_RECORD,
          file.file(),
          Message.of(
              file.file(),
              " ",
              file.reason(),
              ", so ",
              Option.IN_PLACE,
              " would change its form; write a copy with ",
              Option.OUTPUT));
    }

    for (Finding finding : job.notes(Finding.class)) {
      if (finding.kind() == Finding.Kind.SKIPPED_LINES) {
        throw new BadInputException(
            Message.of(
                finding.text(),
                "; in place that would be lost, so remove it or write a copy with ",
                Option.OUTPUT));
      }
    }
  }
}
