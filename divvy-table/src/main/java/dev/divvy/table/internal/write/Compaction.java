package dev.divvy.table.internal.write;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Order;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RowGroupSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses groups of a table's files, and sends each through a {@link Rewrite} that replaces it. */
public final class Compaction {
  /** Rows that are large beside the size can leave several small files, which then go in again. */
  private static final int MAX_PASSES = 4;

  private final Divvy divvy;
  private final ReadSpec reading;
  private final WriteSpec writing;
  private final Goal goal;
  private final @Nullable Order order;
  private final Duration minAge;

  private final List<WriteReport.Choice> choices = new ArrayList<>();
  private final List<InputReport> inputs = new ArrayList<>();
  private final Map<String, FileSummary> results = new LinkedHashMap<>();
  private final Map<String, String> untouched = new LinkedHashMap<>();
  private final List<String> passedOver = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();
  private final List<Lookup> lookups = new ArrayList<>();
  private long shuffledRows;

  public Compaction(
      Divvy divvy,
      ReadSpec reading,
      WriteSpec writing,
      Goal goal,
      @Nullable Order order,
      Duration minAge) {
    this.order = order;
    this.divvy = divvy;
    this.reading = reading;
    this.writing = writing;
    this.goal = goal;
    this.minAge = minAge;
  }

  /** Compacts each of some tables. It is called once. */
  public WriteReport run(List<String> tables) {
    tables.forEach(name -> TableFormat.of(name).requireRewritable(name));
    String format = FileFormats.usual().toString();
    for (String name : tables) {
      try (Transaction transaction = TableFormat.of(name).beginInPlace(name, writing)) {
        format = compact(name, transaction).toString();
        findings.addAll(transaction.findings());
      } catch (DroppableLinesException e) {
        throw new BadInputException(
            e.getMessage()
                + "\nInPlace.rebalance drops no line, so fix the file, or write a copy with Table.write to use that option",
            e);
      }
    }
    InputReport input =
        new InputReport(
            format,
            inputs.stream().flatMap(part -> part.files().stream()).toList(),
            inputs.isEmpty() ? List.of() : inputs.get(0).header(),
            passedOver,
            Finding.firstOfEachKind(
                Stream.concat(
                        inputs.stream().flatMap(part -> part.findings().stream()),
                        findings.stream())
                    .toList()),
            Lookup.join(inputs.stream().flatMap(part -> part.lookups().stream()).toList()));
    return new WriteReport(
        choices.isEmpty() ? Rewrite.UNCHANGED : WriteReport.Choice.of(choices),
        input,
        format,
        List.copyOf(results.values()),
        shuffledRows,
        Lookup.join(lookups));
  }

  /** The name of each file that was left as it is, with the reason. */
  public Map<String, String> untouched() {
    return untouched;
  }

  private FileFormat compact(String name, Transaction transaction) {
    TableSource source = TableFormat.of(name).open(List.of(name), reading);
    passedOver.addAll(source.passedOver());
    List<FileGroup> groups =
        FileGroup.choose(
            source.files(),
            transaction,
            goal,
            minAge,
            order != null || asksForIndexes(),
            untouched::put);
    // What can be refused cheaply is refused before any file has changed.
    groups.stream().skip(1).forEach(group -> examine(scan(source, group.files())));
    List<List<String>> small = new ArrayList<>();
    for (FileGroup group : groups) {
      forEachAlike(
          source,
          group,
          (alike, rows) -> {
            WriteReport report = rewrite(source, alike, rows, transaction);
            inputs.add(report.input());
            small.add(smallOutputs(report));
          });
    }
    for (int pass = 1;
        pass < MAX_PASSES
            && order == null
            && !writing.dryRun()
            && small.stream().anyMatch(names -> names.size() > 1);
        pass++) {
      TableSource now = TableFormat.of(name).open(List.of(name), reading);
      Map<String, DataFile> byName =
          now.files().stream().collect(Collectors.toMap(data -> data.file().name(), data -> data));
      small.replaceAll(
          names -> {
            List<DataFile> files =
                names.stream().map(byName::get).filter(Objects::nonNull).toList();
            return files.size() < 2
                ? List.of()
                : smallOutputs(
                    rewrite(now, new FileGroup(files, false), scan(now, files), transaction));
          });
    }
    return source.suffix().format();
  }

  private boolean asksForIndexes() {
    return !writing.rowGroups().equals(RowGroupSpec.DEFAULT);
  }

  private Relation scan(TableSource source, List<DataFile> files) {
    return Relation.scan(divvy, source.only(files), reading, Long.MAX_VALUE);
  }

  /** Scans plain files, and only the top of those that would have to be decompressed for it. */
  private static void examine(Relation rows) {
    Action<RowRef, Long> look =
        rows.scans().get(0).plainBytes().isPresent() ? Action.count() : (file, blocks, task) -> 0L;
    try (Job job = rows.runner().startJob("examine").withoutAdvice()) {
      job.run("examine", rows.base(), look);
      Rewrite.refuseSkippedLines(job);
    }
  }

  /** Files in which a column means different things are each joined only with their like. */
  private void forEachAlike(
      TableSource source, FileGroup group, BiConsumer<FileGroup, Relation> action) {
    if (group.files().isEmpty()) {
      return;
    }
    Relation rows = scan(source, group.files());
    FormatReader reader = rows.scans().get(0).reader();
    List<String> widened = namesOf(reader.filesThatGainAColumn());
    // Readers expect one schema, so a column may be added only to all files of a table at once.
    if (!widened.isEmpty() && group.files().size() < source.files().size()) {
      widened.forEach(
          file ->
              untouched.put(
                  file,
                  "its pandas index needs a column, which only Table.write can add to all files"));
      forEachAlike(source, group.only(name -> !untouched.containsKey(name)), action);
      return;
    }
    reader
        .filesToKeepApart()
        .ifPresentOrElse(
            apart -> {
              findings.add(new Finding(Finding.Kind.KEPT_APART, apart.reason()));
              apart
                  .sets()
                  .forEach(
                      files ->
                          forEachAlike(
                              source, group.only(Set.copyOf(namesOf(files))::contains), action));
            },
            () -> action.accept(group, rows));
  }

  private static List<String> namesOf(List<InputFile> files) {
    return files.stream().map(InputFile::name).toList();
  }

  private WriteReport rewrite(
      TableSource source, FileGroup group, Relation read, Transaction transaction) {
    Order inside = order == null ? null : order.without(group.files().get(0).partition().columns());
    Relation rows =
        (inside == null ? read : read.orderedBy(inside))
            .then(new Verb.Rebalance(Origin.of("rebalance", Role.REBALANCE), goal));
    boolean lacksIndexes =
        asksForIndexes() && !read.scans().get(0).reader().hasLayout(writing.rowGroups());
    boolean changesCompression =
        writing.compression() != null
            && group.files().stream()
                .anyMatch(data -> compressionOf(source, data) != writing.compression());
    WriteReport report =
        new Rewrite(
                rows, writing, Rewrite.destinationOf(rows, "in place", null, writing), transaction)
            .run(
                new Rewrite.Replaced(
                    group.files(),
                    group.hasGoodOnes(),
                    layout ->
                        isGain(
                            group,
                            layout,
                            changesCompression || lacksIndexes,
                            source.suffix().format()),
                    (order != null || asksForIndexes())
                        && !changesCompression
                        && !lacksIndexes
                        && group.hasGoodSizes(goal)));
    lookups.addAll(report.lookups());
    shuffledRows += report.shuffledRows();
    group.files().forEach(data -> results.remove(data.file().name()));
    report.output().forEach(file -> results.put(file.path(), file));
    if (!report.choice().equals(Rewrite.UNCHANGED)) {
      choices.add(
          report.input().rows() == 0
              ? new WriteReport.Choice(Strategy.MERGE, "files with no rows were dropped")
              : report.choice().strategy() == Strategy.KEEP
                  ? new WriteReport.Choice(
                      Strategy.KEEP,
                      lacksIndexes
                          ? "only the row groups change"
                          : "only the compression changes, to " + writing.compression())
                  : report.choice());
    }
    return report;
  }

  private boolean isGain(
      FileGroup group, FileLayout layout, boolean changesFiles, FileFormat format) {
    boolean isAlone = group.files().size() == 1;
    if (layout.isEmpty()) {
      // Empty files go, but a folder keeps one for its header or its schema.
      return group.hasGoodOnes()
          || !isAlone
          || (changesFiles && format.traits().ownCompression() == null);
    }
    boolean isKept =
        (isAlone && FileGroup.isSmall(group.files().get(0).file().size(), goal))
            || (layout.isSettled() && layout.strategy() == Strategy.KEEP);
    return changesFiles || !isKept;
  }

  private Compression compressionOf(TableSource source, DataFile data) {
    return source.suffix().format().traits().ownCompression() == null
        ? Suffix.compressionOf(data.file().name())
        : scan(source, List.of(data)).scans().get(0).reader().compression();
  }

  private List<String> smallOutputs(WriteReport report) {
    return report.choice().equals(Rewrite.UNCHANGED)
        ? List.of()
        : report.output().stream()
            .filter(file -> FileGroup.isSmall(file.bytes().orElse(0), goal))
            .map(FileSummary::path)
            .toList();
  }
}
