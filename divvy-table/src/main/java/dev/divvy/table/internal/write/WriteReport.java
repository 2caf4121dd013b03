package dev.divvy.table.internal.write;

import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.value.ColumnNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** What a write chose and what it made, as {@code WriteResult} describes it. */
public record WriteReport(
    Choice choice,
    InputReport input,
    String format,
    List<FileSummary> output,
    long shuffledRows,
    OptionalLong replacedRows,
    List<Lookup> lookups,
    String plan) {
  /** What a write reports if it leaves the files as they are. */
  static final Choice UNCHANGED = new Choice(Strategy.KEEP, "no file needs rewriting");

  /** How rows were divided among files, and why. */
  public record Choice(Strategy strategy, String reason) {
    /** That of one group, from the plans of its folders and the number of its rows. */
    static Choice of(WritePlan.Group group, boolean movesRows, List<FilePlan> folders, long rows) {
      Partitioning keys = group.partitioning();
      WritePlan.Replaced replaced = group.replaced();
      if (replaced != null && rows == 0) {
        return new Choice(Strategy.MERGE, "files with no rows were dropped");
      } else if (keys.regroups()) {
        return new Choice(
            Strategy.SHUFFLE,
            "rows were sorted into "
                + Amounts.count(folders.size(), keys.namesFiles() ? "group" : "folder")
                + " by "
                + ColumnNames.list(keys.names())
                + (group.order() == null ? "" : ", and inside each " + group.rows().order()));
      } else if (movesRows) {
        boolean packsKeys =
            folders.stream().anyMatch(files -> files.strategy() == Strategy.SHUFFLE);
        return new Choice(
            Strategy.SHUFFLE,
            "rows were "
                + group.rows().order()
                + (packsKeys ? " inside each file; " + folders.get(0).reason() : ""));
      }
      Choice sized =
          of(folders.stream().map(files -> new Choice(files.strategy(), files.reason())).toList());
      return sized.strategy == Strategy.KEEP && replaced != null && replaced.gain() != null
          ? new Choice(Strategy.KEEP, replaced.gain())
          : sized;
    }

    /** Several folders' as one, which names the costliest. */
    static Choice of(List<Choice> folders) {
      if (folders.size() < 2) {
        return folders.isEmpty() ? UNCHANGED : folders.get(0);
      }
      Choice costliest = Collections.max(folders, Comparator.comparing(Choice::strategy));
      long alike = folders.stream().filter(folder -> folder.strategy == costliest.strategy).count();
      return new Choice(
          costliest.strategy,
          "in "
              + Amounts.number(alike)
              + " of "
              + Amounts.count(folders.size(), "folder")
              + "; in the first, "
              + costliest.reason);
    }
  }

  /**
   * The reports of several groups as one. A file that was written and then read again is in neither
   * list.
   */
  static WriteReport join(
      List<WriteReport> groups,
      String inputFormat,
      List<String> passedOver,
      List<Finding> findings) {
    Map<String, FileSummary> written = new LinkedHashMap<>();
    List<FileSummary> read = new ArrayList<>();
    for (WriteReport group : groups) {
      group.input.files().stream()
          .filter(file -> written.remove(file.path()) == null)
          .forEach(read::add);
      group.output.forEach(file -> written.put(file.path(), file));
    }
    WriteReport first = groups.isEmpty() ? null : groups.get(0);
    return new WriteReport(
        Choice.of(
            groups.stream()
                .map(WriteReport::choice)
                .filter(choice -> !choice.equals(UNCHANGED))
                .toList()),
        new InputReport(
            inputFormat,
            read,
            first == null ? List.of() : first.input.header(),
            passedOver,
            Finding.firstOfEachKind(findings),
            Lookup.join(groups.stream().flatMap(group -> group.input.lookups().stream()).toList())),
        first == null ? inputFormat : first.format,
        List.copyOf(written.values()),
        groups.stream().mapToLong(WriteReport::shuffledRows).sum(),
        first == null ? OptionalLong.of(0) : first.replacedRows,
        Lookup.join(groups.stream().flatMap(group -> group.lookups.stream()).toList()),
        groups.stream()
            .map(WriteReport::plan)
            .filter(plan -> !plan.isEmpty())
            .collect(Collectors.joining("\n")));
  }
}
