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
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Order;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableRewrite;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Compression;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends groups of one table's files through a {@link Rewrite} that replaces them. */
final class GroupCompactor {
  /** Rows that are large beside the size can leave several small files, which then go in again. */
  private static final int MAX_PASSES = 4;

  private final Divvy divvy;
  private final CompactionSpec spec;
  private final ReadSpec reading;
  private final TableRewrite table;
  private final TableSource source;
  private final CompactionReport report;
  private final Goal goal;
  private final @Nullable Order order;
  private final Set<String> unfinished = new HashSet<>();

  GroupCompactor(
      Divvy divvy,
      CompactionSpec spec,
      String name,
      TableRewrite table,
      TableSource source,
      CompactionReport report) {
    this.divvy = divvy;
    this.spec = spec;
    this.reading = spec.reading();
    this.table = table;
    this.source = source;
    this.report = report;
    this.goal = spec.goalFor(table.layout());
    this.order = spec.orderFor(table.layout(), name);
  }

  /** The names of new files that need another pass, and can get it only once they are published. */
  Set<String> unfinished() {
    return spec.writing().dryRun() ? Set.of() : unfinished;
  }

  void compact(FileGroup group) {
    if (!spec.looksInside()
        && spec.writing().compression() == null
        && !group.hasDeletes()
        && group.isAloneAndSmall(goal)) {
      report.untouched.put(group.names().get(0), "nothing to join it with");
    } else {
      attempt(group);
    }
  }

  /** A fault of one folder's files says nothing against the others. */
  private void attempt(FileGroup group) {
    String file = group.names().get(0);
    String folder = file.substring(0, Math.max(0, file.lastIndexOf('/')));
    try {
      compactBySchema(group);
    } catch (DroppableLinesException e) {
      report.failures.add(
          new Failure(
              e.kind().toString(),
              e.path(),
              e.getMessage()
                  + "\nInPlace.rebalance drops no line, so fix the file, or write a copy with Table.write to use that option"));
    } catch (BadInputException e) {
      report.failures.add(Failure.of(e, folder));
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof AccessDeniedException denied)) {
        throw e;
      }
      report.failures.add(
          new Failure(
              "no-permission", folder, e.getMessage() + ": no permission for " + denied.getFile()));
    }
  }

  private void compactBySchema(FileGroup group) {
    int done = report.size();
    try {
      forEachAlike(group);
    } catch (BadFileException e) {
      List<TableSource> sets =
          e.kind() != BadFileException.Kind.SCHEMA_MISMATCH || report.size() > done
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
      report.findings.add(
          new Finding(
              Finding.Kind.SCHEMA_DRIFT,
              String.valueOf(e.getMessage()).split("[;\n]", 2)[0]
                  + "; the files of each schema were compacted apart"));
      for (TableSource set : sets) {
        attempt(
            group.only(Set.copyOf(new FileGroup(set.files(), false).names())::contains).apart());
      }
    }
  }

  /** Files in which a column means different things are each joined only with their like. */
  private void forEachAlike(FileGroup group) {
    if (group.files().isEmpty()) {
      return;
    }
    Relation rows = scan(group.files());
    FormatReader reader = rows.scans().get(0).reader();
    List<String> widened = namesOf(reader.filesThatGainAColumn());
    // Readers expect one schema, so a column may be added only to all files of a table at once.
    if (!widened.isEmpty()
        && (group.files().size() < source.files().size()
            || reading.where() != null
            || !report.failures.isEmpty())) {
      widened.forEach(
          file ->
              report.untouched.put(
                  file,
                  "its pandas index needs a column, which only Table.write can add to all files"));
      forEachAlike(group.only(name -> !report.untouched.containsKey(name)));
      return;
    }
    reader
        .filesToKeepApart()
        .ifPresentOrElse(
            apart -> {
              report.findings.add(new Finding(Finding.Kind.KEPT_APART, apart.reason()));
              apart
                  .sets()
                  .forEach(files -> forEachAlike(group.only(Set.copyOf(namesOf(files))::contains)));
            },
            () -> rewriteUntilDone(group, rows));
  }

  private void rewriteUntilDone(FileGroup group, Relation rows) {
    DataFile first = group.files().get(0);
    WriteReport written = rewrite(group, rows);
    if (!table.newKeysOf(first).isEmpty()) {
      written.output().forEach(file -> unfinished.add(file.path()));
      return;
    }
    for (int pass = 1;
        pass < MAX_PASSES
            && order == null
            && !spec.writing().dryRun()
            && smallOutputs(written).size() > 1;
        pass++) {
      List<DataFile> small =
          smallOutputs(written).stream()
              .flatMap(name -> table.added(name, first).stream())
              .toList();
      if (small.isEmpty()) {
        unfinished.addAll(smallOutputs(written));
        return;
      }
      written = rewrite(new FileGroup(small, false), scan(small));
    }
  }

  private Relation scan(List<DataFile> files) {
    return Relation.scan(divvy, source.only(files), reading, Long.MAX_VALUE);
  }

  private static List<String> namesOf(List<InputFile> files) {
    return files.stream().map(InputFile::name).toList();
  }

  private WriteReport rewrite(FileGroup group, Relation read) {
    DataFile first = group.files().get(0);
    List<String> keys = table.newKeysOf(first);
    // Rows that go into new partitions are ordered in the next round, with the files that they meet
    // there.
    Order inside =
        order == null || !keys.isEmpty() ? null : order.without(first.partition().columns());
    Relation rows =
        (inside == null ? read : read.orderedBy(inside))
            .then(new Verb.Rebalance(Origin.of("rebalance", Role.REBALANCE), goal));
    String change = changeOf(group, read, keys);
    WriteSpec writing = spec.writing().forTable(table.layout().compression(), keys);
    Transaction transaction = table.replace(group.files(), inside != null && spec.order() == null);
    WriteReport written =
        new Rewrite(
                rows,
                writing,
                Rewrite.destinationOf(rows, "in place", null, writing),
                transaction,
                Set.of())
            .run(
                new Rewrite.Replaced(
                    group.files(),
                    group.hasGoodOnes(),
                    layout -> isGain(group, layout, change != null),
                    spec.looksInside() && change == null && group.hasGoodSizes(goal)));
    WriteReport.Choice choice =
        written.choice().equals(Rewrite.UNCHANGED)
            ? written.choice()
            : written.input().rows() == 0
                ? new WriteReport.Choice(Strategy.MERGE, "files with no rows were dropped")
                : written.choice().strategy() == Strategy.KEEP && change != null
                    ? new WriteReport.Choice(Strategy.KEEP, change)
                    : written.choice();
    report.add(
        group,
        new WriteReport(
            choice,
            written.input(),
            written.format(),
            written.output(),
            written.shuffledRows(),
            written.replacedRows(),
            written.lookups()));
    return written;
  }

  /** What has to change in some files whatever their sizes are, or null. */
  private @Nullable String changeOf(FileGroup group, Relation read, List<String> newKeys) {
    WriteSpec asked = spec.writing();
    if (group.hasDeletes()) {
      return "the deleted rows were dropped";
    } else if (!newKeys.isEmpty()) {
      return "the table has new partitions";
    } else if (spec.asksForIndexes()
        && !read.scans().get(0).reader().hasLayout(asked.rowGroups())) {
      return "only the row groups change";
    }
    return asked.compression() != null
            && group.files().stream().anyMatch(data -> compressionOf(data) != asked.compression())
        ? "only the compression changes, to " + asked.compression()
        : null;
  }

  private boolean isGain(FileGroup group, FileLayout layout, boolean changesFiles) {
    boolean isAlone = group.files().size() == 1;
    if (layout.isEmpty()) {
      // Empty files go, but a folder keeps one for its header or its schema.
      return group.hasGoodOnes()
          || !isAlone
          || group.hasDeletes()
          || (changesFiles && source.suffix().format().traits().ownCompression() == null);
    }
    boolean isKept =
        (isAlone && FileGroup.isSmall(group.files().get(0).file().size(), goal))
            || (layout.isSettled() && layout.strategy() == Strategy.KEEP);
    return changesFiles || !isKept;
  }

  private Compression compressionOf(DataFile data) {
    return source.suffix().format().traits().ownCompression() == null
        ? Suffix.compressionOf(data.file().name())
        : scan(List.of(data)).scans().get(0).reader().compression();
  }

  private List<String> smallOutputs(WriteReport written) {
    return written.choice().equals(Rewrite.UNCHANGED)
        ? List.of()
        : written.output().stream()
            .filter(file -> FileGroup.isSmall(file.bytes().orElse(0), goal))
            .map(FileSummary::path)
            .toList();
  }
}
