package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a write will do, as a value. {@link WritePlanner} makes it, and {@link WriteExecutor}
 * runs it as one job.
 */
record WritePlan(Transaction.Mode mode, WriteSpec spec, List<Group> groups) {

  /**
   * Rows that are written with one schema. A new output has one group, unless its input has files
   * that cannot be joined. A compaction has one for each set of files that it replaces.
   *
   * @param sizing divides the rows of each folder among files; null keeps their partitions
   * @param mayStream whether one file can take the rows as they come, and lose no speed by that
   * @param replaced null unless the mode is to replace files
   */
  record Group(
      Relation rows,
      Destination destination,
      Partitioning partitioning,
      @Nullable Ordering order,
      @Nullable Verb sizing,
      boolean mayStream,
      @Nullable Replaced replaced) {
    List<DataFile> removed() {
      return replaced == null ? List.of() : replaced.files();
    }

    /** Whether the output's files owe nothing to how the input's were divided. */
    boolean dividesAnew() {
      return rows.verb() != null
          || rows.feed().isPresent()
          || rows.order() != null
          || partitioning.regroups();
    }

    /** Whether the rows are in the order that the dataset asks for. */
    boolean hasDefaultOrder(WriteSpec spec) {
      TableDefinition table = spec.precedent() == null ? null : spec.precedent().table();
      if (table == null || order == null) {
        return replaced != null && replaced.hasDefaultOrder();
      }
      List<String> own = table.defaults(WriteDefaults.NONE).sortBy();
      // Text that the run itself has named may have been sorted as the numbers that it spells.
      boolean isAlike =
          order.terms().stream().noneMatch(term -> term.key().column().type() == Type.STRING)
              && own.stream()
                  .map(key -> key.replaceAll(" asc(?= nulls)| nulls last$", ""))
                  .toList()
                  .equals(order.declared().stream().map(SortColumn::toString).toList());
      return isAlike
          || (rows.order() instanceof OrderSpec.Sorted sorted && sorted.keys().equals(own));
    }

    /** Where rows go that the partitioning gives no folder. */
    PartitionValues partition() {
      return replaced == null ? PartitionValues.NONE : replaced.files().get(0).partition();
    }

    /** A writer of the group's files. It refuses an option of the format that does not fit them. */
    FormatWriter writer(WriteSpec spec) {
      return writer(spec, partitioning::fileColumns, !partitioning.isFlat(), order);
    }

    /** A writer of the one file of a table without rows, which lies in no folder of a key. */
    FormatWriter writerWithKeys(WriteSpec spec) {
      return writer(spec, rows.columns()::all, false, null);
    }

    private FormatWriter writer(
        WriteSpec spec,
        Supplier<List<Column>> columns,
        boolean separatesKeys,
        @Nullable Ordering ordering) {

      List<FormatReader> inputs = rows.scans().stream().map(TableScan::reader).toList();
      Suffix suffix = destination.suffix();
      if (!suffix.format().traits().isDelimited() && !inputs.isEmpty()) {
        rows.scans().get(0).requireTextNames();
      }
      List<SortColumn> order =
          ordering == null || ordering.terms().isEmpty() ? null : ordering.declared();
      return suffix
          .format()
          .writer(
              new FileFormat.WriteRequest(
                  columns,
                  suffix.compression(),
                  inputs,
                  rows.properties().keepsColumns(),
                  separatesKeys,
                  order,
                  spec,
                  destination.kind() == Destination.Kind.STANDARD_OUTPUT ? null : suffix.data()));
    }

    /** One line for each step that it has. */
    String describe(WriteSpec spec) {
      List<InputFile> files =
          rows.inputs().stream().flatMap(scan -> scan.files().stream()).toList();
      Map<String, Object> steps = new LinkedHashMap<>();
      steps.put(
          "read",
          files.isEmpty()
              ? "the rows of a program"
              : files.get(0).name()
                  + (files.size() == 1
                      ? ""
                      : " and " + Amounts.count(files.size() - 1, "more file")));
      rows.inputs().stream()
          .flatMap(scan -> Stream.ofNullable(scan.options().rejects()))
          .forEach(file -> steps.put("rejects", file));
      rows.feed().ifPresent(feed -> steps.put("pipe", feed.summary()));
      if (rows.selection() != null) {
        steps.put("keep", ColumnNames.list(ColumnNames.of(rows.columns().all())));
      }
      if (!partitioning.isFlat()) {
        steps.put("keys", partitioning);
      }
      steps.put("order", order == null ? "as the rows come" : requireNonNull(rows.order()));
      if (!spec.shares().isEmpty()) {
        steps.put(
            "split",
            ColumnNames.list(List.copyOf(spec.shares()))
                + (spec.split().by().isEmpty()
                    ? ""
                    : ", by " + ColumnNames.list(spec.split().by())));
      }
      steps.put(
          "files",
          (!partitioning.isFlat()
                  ? "for each key, "
                  : spec.shares().isEmpty() ? "" : "for each share, ")
              + (sizing == null ? "one for each partition of the input" : sizing));
      steps.put(
          "write",
          destination.suffix().format()
              + ", compression "
              + destination.suffix().compression()
              + (spec.names() == null ? "" : ", named " + spec.names().text()));
      return steps.entrySet().stream()
          .map(step -> "\n  %-9s%s".formatted(step.getKey(), step.getValue()))
          .collect(Collectors.joining());
    }
  }

  /**
   * The files that a group replaces, and when that is worth it.
   *
   * @param othersStay whether the folder keeps its header or schema without them
   * @param gain what improves whatever the new sizes are, such as the codec; or null
   * @param dropsIfEmpty whether they go if they have no rows
   * @param isLoneAndSmall whether there is only one, which no new size would improve
   * @param hasGoodSizes whether they need rewriting only if their rows are not in order
   * @param hasDefaultOrder whether the group's order is the dataset's own
   */
  record Replaced(
      List<DataFile> files,
      boolean othersStay,
      @Nullable String gain,
      boolean dropsIfEmpty,
      boolean isLoneAndSmall,
      boolean hasGoodSizes,
      boolean hasDefaultOrder) {
    /**
     * Whether the files stay, because new ones would be no better. The answer may change from no to
     * yes as more is known.
     *
     * @param folders how their rows would be divided, as far as that has been planned
     */
    boolean stay(boolean areInOrder, List<FilePlan> folders) {
      return areInOrder && (hasGoodSizes || !folders.stream().allMatch(this::isImprovedBy));
    }

    private boolean isImprovedBy(FilePlan planned) {
      boolean keepsFiles = planned.isSettled() && planned.choice().strategy() == Strategy.KEEP;
      return planned.isEmpty() ? dropsIfEmpty : gain != null || !(isLoneAndSmall || keepsFiles);
    }
  }

  String jobName() {
    return mode == Transaction.Mode.REPLACE ? "rebalance in place" : "write";
  }

  /** The line above the steps of its groups. */
  String title() {
    return mode.name().toLowerCase(Locale.ROOT)
        + (mode == Transaction.Mode.REPLACE
            ? " files of "
            : mode == Transaction.Mode.APPEND
                ? " to "
                : spec.overwrite() == Overwrite.PARTITIONS ? " some folders of " : " ")
        + groups.get(0).destination().name();
  }
}
