package dev.divvy.table.internal.write;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Origin;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Failure;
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
import dev.divvy.table.internal.spi.NoMatchException;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RowGroupSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Compression;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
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
  private final List<Failure> failures = new ArrayList<>();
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
      } catch (NoMatchException e) { // No folder is due yet.
      }
    }
    InputReport input =
        InputReport.join(
            format,
            inputs,
            passedOver,
            Stream.concat(
                    inputs.stream().flatMap(part -> part.findings().stream()), findings.stream())
                .toList());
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
    TableSource source =
        TableFormat.of(name)
            .openGoodPart(name, reading, stray -> failures.add(Failure.of(stray, name)));
    passedOver.addAll(source.passedOver());
    List<FileGroup> groups =
        FileGroup.choose(
            source.files(),
            transaction,
            goal,
            minAge,
            order != null || asksForIndexes(),
            untouched::put);
    boolean wantsMore = order != null || writing.compression() != null || asksForIndexes();
    for (FileGroup group : groups) {
      if (!wantsMore && group.isAloneAndSmall(goal)) {
        untouched.put(group.files().get(0).file().name(), "nothing to join it with");
      } else {
        attempt(group, () -> compact(source, group, transaction));
      }
    }
    return source.suffix().format();
  }

  /** Why some folders stayed as they were. */
  public List<Failure> failures() {
    return failures;
  }

  /** A fault of one folder's files says nothing against the others. */
  private void attempt(FileGroup group, Runnable work) {
    String file = group.files().get(0).file().name();
    String folder = file.substring(0, Math.max(0, file.lastIndexOf('/')));
    try {
      work.run();
    } catch (DroppableLinesException e) {
      failures.add(
          new Failure(
              e.kind().toString(),
              e.path(),
              e.getMessage()
                  + "\nInPlace.rebalance drops no line, so fix the file, or write a copy with Table.write to use that option"));
    } catch (BadInputException e) {
      failures.add(Failure.of(e, folder));
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof AccessDeniedException denied)) {
        throw e;
      }
      failures.add(
          new Failure(
              "no-permission", folder, e.getMessage() + ": no permission for " + denied.getFile()));
    }
  }

  private void compact(TableSource source, FileGroup group, Transaction transaction) {
    int done = inputs.size();
    try {
      forEachAlike(
          source, group, (alike, rows) -> rewriteUntilDone(source, alike, rows, transaction));
    } catch (BadFileException e) {
      List<TableSource> sets =
          e.kind() != BadFileException.Kind.SCHEMA_MISMATCH || inputs.size() > done
              ? List.of()
              : source
                  .only(group.files())
                  .bySchema(
                      reading,
                      Internals.runner(divvy),
                      (file, fault) -> {
                        throw fault;
                      });
      if (sets.size() < 2) {
        throw e;
      }
      findings.add(
          new Finding(
              Finding.Kind.SCHEMA_DRIFT,
              String.valueOf(e.getMessage()).split("[;\n]", 2)[0]
                  + "; the files of each schema were compacted apart"));
      for (TableSource set : sets) {
        Set<String> names = Set.copyOf(namesOf(set.files().stream().map(DataFile::file).toList()));
        FileGroup alike = group.only(names::contains).apart();
        attempt(alike, () -> compact(source, alike, transaction));
      }
    }
  }

  private void rewriteUntilDone(
      TableSource source, FileGroup group, Relation rows, Transaction transaction) {
    WriteReport report = rewrite(source, group, rows, transaction);
    inputs.add(report.input());
    DataFile first = group.files().get(0);
    for (int pass = 1;
        pass < MAX_PASSES && order == null && !writing.dryRun() && smallOutputs(report).size() > 1;
        pass++) {
      List<DataFile> small =
          smallOutputs(report).stream().map(name -> transaction.added(name, first)).toList();
      report = rewrite(source, new FileGroup(small, false), scan(source, small), transaction);
    }
  }

  private boolean asksForIndexes() {
    return !writing.rowGroups().equals(RowGroupSpec.DEFAULT);
  }

  private Relation scan(TableSource source, List<DataFile> files) {
    return Relation.scan(divvy, source.only(files), reading, Long.MAX_VALUE);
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
    if (!widened.isEmpty()
        && (group.files().size() < source.files().size()
            || reading.where() != null
            || !failures.isEmpty())) {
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
