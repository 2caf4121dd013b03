package dev.divvy.table.internal.directory;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.AppendLog;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.LoadRecord;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds files to a folder through its {@link AppendLog}, together with the record of what was
 * loaded.
 */
final class DirectoryAppend implements Transaction.Appending {
  private final String name;
  private final Location root;
  private final AppendLog log;
  private final SummaryFiles summaries;

  /** Null in a dry run. */
  private final @Nullable Staging staging;

  /**
   * Goes before the number in each file's name. No other run has it, and a later run's sorts later.
   */
  private final String run;

  private final PlacedFiles placed = new PlacedFiles();

  /** The last change, for the partitioning and the format that all have. */
  private @Nullable Change last;

  private List<Loaded> entries = List.of();

  private final Supplier<Survey> before;
  private Conventions conventions = Conventions.NONE;
  private boolean hasGrown;

  /** Takes the lock, and finishes an append that another run has begun. */
  DirectoryAppend(String name, boolean dryRun, Supplier<Survey> before) {
    this.before = before;
    this.name = name;
    this.root = Location.of(name).real();
    if (!root.isFolder() && root.exists()) {
      throw new BadInputException(
          Message.of(
              name,
              " is not a folder, and ",
              Option.APPEND,
              " adds files to one; choose another output"));
    } else if (dryRun) {
      Staging.rehearse(name);
    }
    this.staging = dryRun ? null : Staging.open(name);
    try {
      this.log = staging == null ? AppendLog.look(name) : staging.openLog();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    this.summaries = new SummaryFiles(root, staging);
    this.run = NewFile.uniqueId(log.nextNumber());
  }

  @Override
  public LoadRecord loaded() {
    return new LoadRecord(log.record());
  }

  @Override
  public void remember(List<Loaded> loaded) {
    entries = loaded;
  }

  @Override
  public @Nullable StagingArea outputs() {
    return staging == null ? null : staging.area();
  }

  @Override
  public @Nullable Location locationOf(Placement place, int index) {
    return reserve(pathOf(place, index));
  }

  private @Nullable Location reserve(String path) {
    return staging == null ? null : staging.reserve(path);
  }

  private String pathOf(Placement place, int index) {
    return PlacedFiles.pathOf(place, run, index);
  }

  @Override
  public boolean replacesData() {
    return false;
  }

  /** An empty file would only fix columns that no row has shown the types of. */
  @Override
  public boolean keepsSchema(PartitionSpec partitioning) {
    return true;
  }

  @Override
  public void describe(Conventions given, boolean isWider) {
    conventions = given;
    hasGrown = isWider;
  }

  @Override
  public List<String> add(Change change) {
    last = change;
    return placed
        .add(
            change,
            (place, index, part) -> part.uploadedTo(outputs(), root).orElse(pathOf(place, index)))
        .stream()
        .map(path -> Listing.join(name, path))
        .toList();
  }

  @Override
  public void rollBack() {
    placed.clear();
    if (staging != null) {
      staging.discardStaged();
    }
  }

  @Override
  public List<Skipped> commit() {
    Map<String, NewFile> files = placed.byPath();
    if (!files.isEmpty()) {
      summaries.removeFor(root);
    }
    if (staging == null || (files.isEmpty() && entries.isEmpty())) {
      return List.of();
    }
    staging.refuseFolded(files.keySet());
    Map<String, String> markers = markers(files);
    List<String> record = new ArrayList<>(log.record().stream().map(Location::name).toList());
    if (!entries.isEmpty()) {
      LoadRecord.Grown grown = loaded().with(entries);
      record.retainAll(grown.kept());
      record.add(log.recordPrefix() + grown.name());
      String path = AppendLog.FOLDER + "/" + record.get(record.size() - 1);
      files.put(path, NewFile.write(outputs(), reserve(path), grown.content()));
    }
    if (!log.commit(
        new AppendLog.Addition(
            NewFile.stagedIds(files),
            record,
            markers,
            root.io().isAtomic() ? before.get().models() : List.of()))) {
      throw new ConflictException(
          "another run has changed "
              + name
              + " meanwhile, so this one added nothing; run it again");
    }
    return List.of();
  }

  /** The files that describe the dataset, as far as it lacks them or they have changed. */
  private Map<String, String> markers(Map<String, NewFile> files) {
    Map<String, String> markers = new LinkedHashMap<>();
    if (last != null && !files.isEmpty()) {
      DatasetFile description =
          before.get().after(last.partitioning(), files, conventions, hasGrown);
      // Inside a partition folder, it would hide what the dataset above says of its keys.
      boolean isInner =
          Names.isPartitionFolder(root.name()) && last.partitioning().keys().isEmpty();
      if (!isInner && !before.get().isNoted(description)) {
        markers.put(DatasetFile.NAME, description.toText());
      }
      if (!root.resolve(Names.SUCCESS).isFile()) {
        markers.put(Names.SUCCESS, "");
      }
    }
    return markers;
  }

  @Override
  public List<Finding> findings() {
    return Stream.concat(summaries.finding().stream(), KeptFiles.findings(staging)).toList();
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
