package dev.divvy.table.internal.write;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Runner;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses which files of a dataset are rewritten together, and plans each such group. */
final class CompactionPlanner {
  private static final Message GOOD_SIZE = Message.of("a good size already");
  private static final long MAX_EMPTY = 64 << 10;
  private static final double MIN_GOOD = 0.5;
  private static final double MAX_GOOD = 1.1;

  /**
   * A cluster reads the tops or footers of a group only if it has more files than this, since that
   * takes a job.
   */
  private static final int FEW_FILES = 1000;

  /**
   * Files of one folder or partition that may be rewritten together.
   *
   * @param hasGoodOnes whether the folder also has files of their schema that are a good size
   *     already
   */
  record FileGroup(List<DataFile> files, boolean hasGoodOnes) {
    List<String> names() {
      return files.stream().map(data -> data.file().name()).toList();
    }

    long bytes() {
      return files.stream().mapToLong(data -> data.file().size()).sum();
    }

    private boolean hasDeletes() {
      return files.stream().anyMatch(data -> !data.deletes().isEmpty());
    }

    private FileGroup only(Collection<InputFile> some) {
      Set<String> names = some.stream().map(InputFile::name).collect(Collectors.toSet());
      return new FileGroup(
          files.stream().filter(data -> names.contains(data.file().name())).toList(), hasGoodOnes);
    }
  }

  private final Divvy divvy;
  private final Runner local;
  private final CompactionSpec spec;
  private final String name;
  private final Dataset dataset;
  private final TableSource source;
  private final CompactionReport report;
  private final Goal goal;
  private @Nullable OrderSpec order;

  /** Whether the files have been asked for their order, which waits until some are rewritten. */
  private boolean knowsOrder;

  private final SchemaChange change;
  private final @Nullable DistinctInPlace distinct;

  /** Takes an engine on this machine, and a report for the files that stay. */
  CompactionPlanner(
      Divvy divvy,
      Runner local,
      CompactionSpec spec,
      String name,
      Dataset dataset,
      TableSource source,
      CompactionReport report) {
    this.divvy = divvy;
    this.local = local;
    this.spec = spec;
    this.name = name;
    this.dataset = dataset;
    this.source = source;
    this.report = report;
    this.goal = spec.goalFor(dataset.defaults());
    this.order = spec.orderFor(dataset.defaults(), name);
    this.change = new SchemaChange(source, spec.reading(), this::openerOf, report.findings);
    List<Column> declared = spec.reading().schema();
    if (declared != null) {
      dataset.retypable().ifPresent(table -> change.retype(name, table, declared));
    }
    this.distinct =
        spec.distinct() == null
            ? null
            : new DistinctInPlace(spec.distinct(), name, dataset, source);
  }

  /** What the table is to become, if its types change. All its files are then chosen. */
  Optional<NewTypes.Target> target() {
    return change.target();
  }

  /**
   * Chooses the files to rewrite, by their sizes and ages alone unless the schema is to change.
   *
   * @param own the names of files that this run has written, whose age does not count
   */
  List<FileGroup> choose(Set<String> own) {
    // A table's engines split large files as they read, so only a size from the user cuts them.
    boolean keepsLarge = spec.goal() == null && source.hasLog();
    long newest =
        spec.minAge().isZero()
            ? Long.MAX_VALUE
            : TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - spec.minAge().toMillis());
    Map<DataFile, String> pinned = dataset.pinned(source.files());
    Predicate<DataFile> isYoung =
        data -> data.file().modified() > newest && !own.contains(data.file().name());
    // Rows that went into new partitions in the round before are in no order yet.
    Predicate<DataFile> isUnordered = data -> order != null && own.contains(data.file().name());
    change.survey(data -> pinned.containsKey(data) || isYoung.test(data));
    Map<Object, List<DataFile>> byFolder = new LinkedHashMap<>();
    source
        .files()
        .forEach(
            data ->
                byFolder
                    .computeIfAbsent(dataset.groupOf(data), first -> new ArrayList<>())
                    .add(data));
    List<FileGroup> groups = new ArrayList<>();
    for (List<DataFile> folder : byFolder.values()) {
      List<DataFile> due = new ArrayList<>();
      boolean hasGoodOnes = false;
      for (DataFile data : folder) {
        InputFile file = data.file();
        boolean isGood =
            data.deletes().isEmpty()
                && !change.reaches(data)
                && (keepsLarge ? !isSmall(file.size()) : isGoodSize(file.size()));
        Message reason =
            pinned.containsKey(data)
                ? Message.of(pinned.get(data))
                : isYoung.test(data)
                    ? Message.of("younger than ", Option.MIN_AGE)
                    : !spec.looksInside() && isGood && !isUnordered.test(data) ? GOOD_SIZE : null;
        hasGoodOnes |= reason != null && reason.equals(GOOD_SIZE);
        if (reason == null) {
          due.add(data);
        } else {
          report.untouched.put(file.name(), reason);
        }
      }
      FileGroup group = new FileGroup(due, hasGoodOnes);
      if (hasNothingToJoin(group) && due.stream().noneMatch(isUnordered)) {
        report.untouched.put(due.get(0).file().name(), Message.of("nothing to join it with"));
      } else if (!due.isEmpty()) {
        groups.add(group);
      }
    }
    return groups;
  }

  private boolean isSmall(long bytes) {
    return goal.unit() == Goal.Unit.BYTES && bytes < goal.amount() * MIN_GOOD;
  }

  private boolean isGoodSize(long bytes) {
    return goal.unit() == Goal.Unit.BYTES && !isSmall(bytes) && bytes <= goal.amount() * MAX_GOOD;
  }

  private boolean isLoneAndSmall(FileGroup group) {
    return group.files().size() == 1 && isSmall(group.bytes());
  }

  /**
   * Whether its one file would only be read to learn that it stays. Beside good ones it goes if it
   * has no rows.
   */
  private boolean hasNothingToJoin(FileGroup group) {
    return isLoneAndSmall(group)
        && !spec.looksInside()
        && spec.writing().compression() == null
        && !group.hasDeletes()
        && !changesSchema(group)
        && (!group.hasGoodOnes() || group.bytes() > MAX_EMPTY);
  }

  private boolean changesSchema(FileGroup group) {
    return group.files().stream().anyMatch(change::reaches);
  }

  /** Whether all files are a good size, but for at most one that is small. */
  private boolean hasGoodSizes(FileGroup group) {
    long[] others =
        group.files().stream()
            .mapToLong(data -> data.file().size())
            .filter(bytes -> !isGoodSize(bytes))
            .toArray();
    return others.length == 0 || (others.length == 1 && isSmall(others[0]));
  }

  /** The names of a group's new files, if they have to be compacted once more. */
  List<String> unfinished(WritePlan.Group group, WriteReport.Outcome done) {
    boolean hasNewKeys = !group.partitioning().isFlat();
    // Rows that are large beside the size can leave several small files.
    List<String> files =
        done.written().stream()
            .filter(file -> hasNewKeys || isSmall(file.bytes().orElse(0)))
            .map(FileSummary::path)
            .toList();
    boolean isDone =
        spec.writing().dryRun()
            || done.choice().equals(Choice.UNCHANGED)
            || (!hasNewKeys && (order != null || files.size() < 2));
    return isDone ? List.of() : files;
  }

  /**
   * The sets of a group's files that each have one schema. The good files beside them may have
   * another.
   */
  List<FileGroup> bySchema(FileGroup group) {
    return source
        .only(group.files())
        .bySchema(
            spec.reading(),
            openerOf(group.files()),
            (file, fault) -> {
              throw fault;
            })
        .stream()
        .map(
            set ->
                new FileGroup(
                    group.only(set.files().stream().map(DataFile::file).toList()).files(), false))
        .toList();
  }

  /**
   * Reads the files' tops or footers. Files in which a column means different things get plans of
   * their own.
   */
  List<WritePlan.Group> plan(FileGroup group) {
    if (group.files().isEmpty()) {
      return List.of();
    }
    TableScan scan = scan(group.files());
    List<InputFile> widened =
        scan.metadata().map(FormatReader.Metadata::filesThatGainAColumn).orElse(List.of());
    // Readers expect one schema, so a column may be added only to all files of a dataset at once.
    if (!widened.isEmpty()
        && (group.files().size() < source.files().size()
            || spec.reading().where() != null
            || !report.failures.isEmpty())) {
      widened.forEach(
          file ->
              report.untouched.put(
                  file.name(),
                  Message.of(
                      "its pandas index needs a column, which only ",
                      Option.OUTPUT,
                      " can add to all files")));
      return plan(
          group.only(
              scan.files().stream()
                  .filter(file -> !report.untouched.containsKey(file.name()))
                  .toList()));
    }
    FormatReader.Apart apart =
        scan.metadata().map(FormatReader.Metadata::filesToKeepApart).orElse(null);
    if (apart == null) {
      return List.of(plan(group, scan));
    } else if (distinct != null) {
      throw new BadInputException(apart.reason() + ", so their rows cannot be compared");
    }
    report.findings.add(new Finding(Finding.Kind.KEPT_APART, apart.reason()));
    return apart.sets().stream().flatMap(files -> plan(group.only(files)).stream()).toList();
  }

  private Runner openerOf(List<DataFile> files) {
    return files.size() > FEW_FILES ? Internals.runner(divvy) : local;
  }

  private TableScan scan(List<DataFile> files) {
    return TableScan.open(
        Internals.runner(divvy), openerOf(files), source.only(files), change.reading());
  }

  private WritePlan.Group plan(FileGroup group, TableScan scan) {
    DataFile first = group.files().get(0);
    if (!knowsOrder && spec.order() == null) {
      order = OwnOrder.of(OwnOrder.defaultsOf(dataset, spec.reading(), local));
      knowsOrder = true;
    }
    List<String> keys = dataset.newKeysOf(first);
    // Rows that go into new partitions are ordered in the next round, with the files that they meet
    // there.
    OrderSpec inside =
        order == null || !keys.isEmpty() ? null : order.without(first.partition().columns());
    Relation cast = Relation.of(divvy, scan, Long.MAX_VALUE);
    Relation read = target().map(table -> table.conform(cast)).orElse(cast);
    boolean isStated = spec.order() != null || dataset.defaults().isOfTable();
    Relation typed =
        (inside != null && !isStated) || distinct != null ? OwnOrder.typed(read, dataset) : read;
    Relation kept = distinct == null ? typed : distinct.applyTo(typed, first.partition());
    Relation rows =
        (inside == null ? kept : isStated ? kept.orderedBy(inside) : OwnOrder.applyTo(kept, inside))
            .then(new Verb.Rebalance(Origin.of("rebalance", Role.REBALANCE), goal));
    String gain = gainOf(group, scan, keys);
    // Empty files go, but a folder keeps one for its header or its schema.
    boolean dropsIfEmpty =
        group.hasGoodOnes()
            || group.files().size() > 1
            || group.hasDeletes()
            || changesSchema(group)
            || (gain != null && source.suffix().format().traits().ownCompression() == null);
    WriteSpec writing =
        spec.writing()
            .preferring(
                dataset.defaults(), keys, keys.isEmpty() ? spec.writing().zone() : ZoneOffset.UTC);
    Suffix suffix = WritePlanner.destinationOf(rows, "in place", null, writing).suffix();
    Destination destination =
        new Destination(
            name,
            Destination.Kind.FOLDER,
            target().map(table -> table.suffixFor(suffix)).orElse(suffix));
    return WritePlanner.group(
        rows,
        WriteKeys.find(rows, destination, writing),
        destination,
        writing,
        new WritePlan.Replaced(
            group.files(),
            group.hasGoodOnes(),
            gain,
            dropsIfEmpty,
            isLoneAndSmall(group),
            spec.looksInside() && gain == null && hasGoodSizes(group),
            inside != null && spec.order() == null));
  }

  /** What has to change in some files whatever their sizes are, or null. */
  private @Nullable String gainOf(FileGroup group, TableScan scan, List<String> newKeys) {
    WriteSpec asked = spec.writing();
    if (group.hasDeletes()) {
      return "the deleted rows were dropped";
    } else if (!newKeys.isEmpty()) {
      return "the table has new partitions";
    } else if (changesSchema(group)) {
      return "only the schema changes";
    } else if (spec.asksForIndexes()
        && scan.reader() instanceof FormatReader.Statistics files
        && !files.hasLayout(asked.formatOptions())) {
      return "only the row groups change";
    }
    return asked.compression() != null
            && group.files().stream().anyMatch(data -> compressionOf(data) != asked.compression())
        ? "only the compression changes, to " + asked.compression()
        : null;
  }

  private Compression compressionOf(DataFile data) {
    return source.suffix().format().traits().ownCompression() == null
        ? Suffix.compressionOf(data.file().name())
        : scan(List.of(data)).reader().compression();
  }
}
