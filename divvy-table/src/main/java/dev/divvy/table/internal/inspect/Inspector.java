package dev.divvy.table.internal.inspect;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.advice.HeavyKey;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.LookupEstimator;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.SchemaFiles;
import dev.divvy.table.type.Structure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Reads a table's files, and says how they are made and what is wrong. */
public final class Inspector {
  /**
   * A key is hot if it would unbalance as many partitions as there are files, or at least this
   * many.
   */
  private static final int MIN_PARTITIONS = 8;

  private static final int MAX_COLUMNS_TRIED = 32;

  /** What was found, and the heaviest keys, heaviest first. */
  public record Result(
      InputReport input,
      List<KeyStats.Key> heaviestKeys,
      Optional<Structure> structure,
      List<SchemaFiles> schemas,
      List<Failure> failures) {}

  private Inspector() {}

  public static Result inspect(Relation table, List<String> by) {
    List<Column> among = table.columns().among(by);
    KeyProjection key =
        new KeyProjection(
            by.stream()
                .map(
                    text ->
                        table.keyTypes().resolve(KeyExpression.parse(text, among, table.zone())))
                .toList());
    List<String> names = ColumnNames.of(key.columns());
    ColumnNames.requireEachOnce(names);
    TableScan scan = table.onlyScan();
    Optional<Structure> structure = Optional.ofNullable(scan).map(Inspector::structureOf);
    try (Job job = table.runner().startJob("inspect").withoutAdvice()) {
      if (by.isEmpty() || !table.properties().keepsColumns()) {
        table.scans().forEach(each -> job.run("inspect", each.ownPlan(), Action.count()));
      }
      KeyStats census = by.isEmpty() ? KeyStats.NO_KEYS : KeyStatsJob.take(table.base(), key, job);
      if (census.keys() > 0 && !isPartitionedBy(table, names)) {
        KeyStats.Key top = census.heaviest().get(0);
        int files = table.scans().stream().mapToInt(each -> each.files().size()).sum();
        Advisor.ofColumns(
                key.keys().stream().allMatch(KeyExpression::isColumn) ? names : by,
                canNameFolders(key.keys(), table),
                new HeavyKey(top.text(), top.rows(), census.rows(), census.keys()),
                Math.max(files, MIN_PARTITIONS))
            .ifPresent(job::note);
      }
      table.noteSurveys(job);
      InputReport input =
          InputReport.conclude(table.scans(), job, FileFormats.defaultFormat().toString(), false);
      return new Result(
          scan == null ? input : withLayout(input, table, key.keys(), job),
          census.heaviest(),
          structure,
          List.of(),
          List.of());
    }
  }

  /** A folder's name takes only a plain value, and the files must keep some column. */
  private static boolean canNameFolders(List<KeyExpression> keys, Relation table) {
    long leaving = keys.stream().filter(KeyExpression::isColumn).count();
    return keys.stream().noneMatch(KeyExpression::isNested)
        && (table.scans().stream().anyMatch(scan -> scan.format().traits().namesColumnsInRows())
            || leaving < table.columns().all().size());
  }

  /** In partition folders a heavy key does no harm, since it has as many files as it needs. */
  private static boolean isPartitionedBy(Relation table, List<String> names) {
    return !table.scans().isEmpty()
        && table.scans().stream().allMatch(scan -> scan.keys().names().containsAll(names));
  }

  private static Optional<FormatReader.Contents> contentsOf(TableScan scan) {
    return scan.reader() instanceof FormatReader.Statistics files
        ? Optional.of(files.contents())
        : Optional.empty();
  }

  /** Where types take a pass, a pipe's stay unknown. */
  private static Structure structureOf(TableScan scan) {
    Optional<FormatReader.Contents> contents = contentsOf(scan);
    Map<String, Long> bytes = contents.map(FormatReader.Contents::bytesOfColumns).orElse(Map.of());
    List<Column> columns =
        scan.files().stream().anyMatch(InputFile::isStream)
            ? scan.columns().among(List.of())
            : scan.columns().all();
    return new Structure(
        columns.stream()
            .map(
                column ->
                    new Structure.ColumnSize(
                        column,
                        bytes.containsKey(column.name())
                            ? OptionalLong.of(bytes.get(column.name()))
                            : OptionalLong.empty()))
            .toList(),
        contents
            .map(FormatReader.Contents::codecs)
            .orElse(List.of(scan.reader().compression().toString())),
        contents.stream().mapToLong(FormatReader.Contents::rowGroups).findAny(),
        contents.stream()
            .flatMap(each -> each.order().stream())
            .map(SortColumn::toString)
            .toList());
  }

  /** Adds what look-ups read, and the findings that bear on queries. */
  private static InputReport withLayout(
      InputReport input, Relation table, List<KeyExpression> by, Job job) {
    TableScan scan = requireNonNull(table.onlyScan());
    FormatReader.Contents contents = contentsOf(scan).orElse(null);
    List<LookupEstimator> probes =
        contents == null || !table.properties().keepsColumns() ? List.of() : draw(table, by, job);
    List<Lookup> lookups = LookupEstimator.lookUp(probes, scan.format(), scan.files(), job);
    Extent extent = Extent.of(input.files(), contents == null ? 0 : contents.rowGroups());
    List<Finding> findings = new ArrayList<>(input.findings());
    UsefulOrder order =
        contents == null ? UsefulOrder.NONE : usefulOrder(table, contents, findings, lookups, job);
    LayoutAdvisor.ofFolders(extent, scan.keys().names(), order).ifPresent(findings::add);
    LayoutAdvisor.ofDeletes(scan.source().files()).ifPresent(findings::add);
    if (contents != null) {
      LayoutAdvisor.ofStatistics(contents.filesWithoutStatistics(), scan.files().size())
          .ifPresent(findings::add);
      if (contents.filesWithoutStatistics() == 0) {
        LayoutAdvisor.ofLookups(probes, lookups, order, extent)
            .ifPresent(found -> findings.add(0, found));
      }
      if (LayoutAdvisor.areSmallOnPurpose(order, extent)) {
        findings.removeIf(finding -> finding.kind() == Finding.Kind.SMALL_ROW_GROUPS);
      }
      findings.replaceAll(finding -> LayoutAdvisor.keepingOrder(finding, order, extent));
    }
    if (scan.source().hasLog()) {
      findings.replaceAll(LayoutAdvisor::inPlace);
    }
    return input.with(findings, lookups);
  }

  private static List<LookupEstimator> draw(Relation table, List<KeyExpression> keys, Job job) {
    TableScan scan = requireNonNull(table.onlyScan());
    List<KeyExpression> stored =
        keys.stream()
            .filter(
                key -> !key.isNested() && !scan.keys().names().contains(key.source().sourceName()))
            .toList();
    return stored.isEmpty()
        ? List.of()
        : LookupEstimator.draw(table.base(), stored, Origin.of("inspect"), job);
  }

  /**
   * Only a remedy that could undo it makes an undeclared order worth a search among all columns.
   */
  private static UsefulOrder usefulOrder(
      Relation table,
      FormatReader.Contents contents,
      List<Finding> findings,
      List<Lookup> asked,
      Job job) {
    if (!contents.order().isEmpty()) {
      return new UsefulOrder(
          contents.order().stream().map(SortColumn::toString).toList(), false, true);
    }
    UsefulOrder ofAsked = UsefulOrder.shownBy(asked, true);
    if ((!asked.isEmpty() && ofAsked.keys().isEmpty())
        || !table.properties().keepsColumns()
        || findings.stream().noneMatch(Finding::isAboutInput)) {
      return ofAsked;
    }
    List<Column> all = table.columns().all();
    List<KeyExpression> tried =
        IntStream.range(0, Math.min(MAX_COLUMNS_TRIED, all.size()))
            .mapToObj(i -> KeyExpression.of(all, i))
            .toList();
    TableScan scan = requireNonNull(table.onlyScan());
    UsefulOrder ofAll =
        UsefulOrder.shownBy(
            LookupEstimator.lookUp(draw(table, tried, job), scan.format(), scan.files(), job),
            false);
    // The columns that were asked about may be only some keys of a clustering.
    return asked.isEmpty() || (ofAll.isCurve() && ofAll.keys().containsAll(ofAsked.keys()))
        ? ofAll
        : ofAsked;
  }
}
