package dev.divvy.table.internal.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.AppendLog;
import dev.divvy.internal.io.FolderChange;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.ObjectSwaps;
import dev.divvy.internal.io.OldOutput;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.option.Overwrite;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a file or a folder as a whole: knows what was there, and commits what replaces it. */
final class DirectoryOutput implements Transaction {
  private final String name;
  private final boolean isOneFile;
  private final Overwrite overwrite;
  private final Set<String> shares;

  /** Whether the user has chosen the names of the files. */
  private final boolean namesFiles;

  /** Whether the output is a folder that cannot be swapped. */
  private boolean isFixed;

  /** Null in a dry run, and for standard output. */
  private final @Nullable Staging staging;

  /** Null unless it is a folder in an object store, whose files may be replaced. */
  private final @Nullable ObjectSwaps swaps;

  /** Keeps the names of new objects from those of old ones, which must last until the commit. */
  private final String run = NewFile.uniqueId();

  /** Whether the output held anything when it was last looked at. */
  private boolean exists;

  /** All that the old dataset has, but for its logs. */
  private List<InputFile> listed = List.of();

  private List<InputFile> oldFiles = List.of();

  /** The files of the old dataset's {@link AppendLog}. */
  private List<InputFile> oldLog = List.of();

  private final PlacedFiles placed = new PlacedFiles();

  /** The last change, for the partitioning and the format that all have. */
  private @Nullable Change last;

  private List<Finding> findings = List.of();

  private final Supplier<Survey> survey;
  private Conventions conventions = Conventions.NONE;

  /** Takes the lock. */
  DirectoryOutput(String name, boolean isOneFile, WriteSpec options, Supplier<Survey> survey) {
    this.survey = survey;
    this.name = name;
    this.isOneFile = isOneFile;
    this.overwrite = options.overwrite();
    this.shares = options.shares();
    this.namesFiles = options.names() != null;
    if (name.equals(InputFile.STANDARD)) {
      this.staging = null;
      this.swaps = null;
      return;
    }
    boolean replacesObjects =
        overwrite != Overwrite.NEVER && !isOneFile && Location.of(name).io() instanceof ObjectStore;
    if (overwrite != Overwrite.NEVER) {
      OldOutput.requireReplaceable(name, isOneFile, options.commits().mayBeNonAtomic());
    }
    if (replacesObjects && options.names() != null && !options.names().isNumbered()) {
      throw new BadInputException(
          Message.of(
              "in an object store, new files need other names than those that they replace; give ",
              Option.NAME,
              " a pattern that has ",
              Placement.NUMBER));
    }
    if (options.dryRun()) {
      Staging.rehearse(name);
      if (replacesObjects) {
        ObjectSwaps.rehearse(name);
      }
    }
    this.isFixed = !isOneFile && Staging.isFixed(name);
    this.staging = options.dryRun() ? null : Staging.open(name);
    this.swaps = staging != null && replacesObjects ? staging.objectSwaps().orElseThrow() : null;
    try {
      if (swaps != null) {
        swaps.finish(ObjectSwaps.datasetOf(path()));
      }
      exists = holdsAnything();
      examineOld();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public @Nullable StagingArea outputs() {
    return staging == null ? null : staging.area();
  }

  @Override
  public @Nullable Location locationOf(Placement place, int index) {
    return staging == null ? null : staging.reserve(pathOf(place, index));
  }

  private String pathOf(Placement place, int index) {
    if (isOneFile) {
      return "";
    }
    return exists && !path().io().isAtomic()
        ? PlacedFiles.pathOf(place, run, index)
        : place.path(index);
  }

  private Location path() {
    return staging != null ? staging.target() : Location.of(name);
  }

  @Override
  public boolean replacesData() {
    return exists;
  }

  private boolean holdsAnything() {
    return path().exists() && (isOneFile || !OldOutput.isEmpty(path(), name));
  }

  private void examineOld() {
    if (!replacesData()) {
      return;
    } else if (overwrite == Overwrite.NEVER) {
      throw new BadInputException(
          Message.of(
              name,
              " already exists; ",
              TableFiles.canCommitAt(path())
                  ? Message.of(
                      "replace it with ",
                      Option.OVERWRITE,
                      isOneFile || path().io().isAtomic()
                          ? ""
                          : Message.of(" and ", Option.NON_ATOMIC),
                      ", or ")
                  : "remove it, or ",
              "choose another output"));
    } else if (isFixed) {
      throw new BadInputException(
          name
              + " is a mount point, or is in a read-only folder, so its files cannot be replaced in one step; write to a folder inside it, or empty it first");
    } else if (isOneFile ? !path().isFile() : !path().isFolder()) {
      throw new BadInputException(
          name
              + " is not a "
              + (isOneFile ? "plain file" : "folder")
              + ", and this run writes one; remove it yourself, or choose another output");
    } else if (!isOneFile) {
      List<InputFile> all = listOld();
      if (swaps != null && finishInnerLogs(all, swaps)) {
        all = listOld();
      }
      oldLog = all.stream().filter(DirectoryOutput::isOfLog).toList();
      listed = withoutLogs(all);
      oldFiles = listed;
    } else if (!OverwriteGuard.isNamed(InputFile.at(path(), name))) {
      throw new BadInputException(
          Message.of(
              name,
              " is not a data file, and ",
              Option.OVERWRITE,
              " deletes nothing else; remove it yourself, or choose a new name that ends like .csv or .jsonl"));
    }
  }

  private List<InputFile> listOld() {
    Set<String> subfolders = new HashSet<>(OldOutput.shares(path(), name));
    subfolders.addAll(shares);
    return OldOutput.dataset(
        path(),
        name,
        subfolders,
        file ->
            OverwriteGuard.isFound(file)
                && (!isInOtherShare(file) || namesFiles || OverwriteGuard.isPart(file)));
  }

  private static boolean isOfLog(InputFile file) {
    return file.folders().contains(AppendLog.FOLDER);
  }

  private static List<InputFile> withoutLogs(List<InputFile> files) {
    return files.stream().filter(file -> !isOfLog(file)).toList();
  }

  /** The folder whose log a file is part of. */
  private static Location ownerOf(InputFile ofLog) {
    return requireNonNull(requireNonNull(ofLog.path().parent()).parent());
  }

  /** A share or a partition folder may have a log of its own. Returns whether any has. */
  private boolean finishInnerLogs(List<InputFile> all, ObjectSwaps logs) {
    Set<Location> owners =
        all.stream()
            .filter(DirectoryOutput::isOfLog)
            .map(DirectoryOutput::ownerOf)
            .filter(owner -> !owner.equals(ObjectSwaps.datasetOf(path())))
            .collect(Collectors.toSet());
    owners.forEach(logs::finish);
    return !owners.isEmpty();
  }

  /** Whether a file lies in a subfolder of an earlier split, which this run does not write. */
  private boolean isInOtherShare(InputFile old) {
    return !old.folders().isEmpty()
        && !Names.isPartitionFolder(old.folders().get(0))
        && !shares.contains(old.folders().get(0));
  }

  @Override
  public boolean keepsSchema(PartitionSpec partitioning) {
    return overwrite == Overwrite.PARTITIONS && replacesData() && !partitioning.keys().isEmpty();
  }

  @Override
  public void describe(Conventions given, boolean hasGrown) {
    conventions = given;
  }

  @Override
  public List<String> add(Change change) {
    last = change;
    return placed
        .add(
            change,
            (place, index, part) -> part.uploadedTo(outputs(), path()).orElse(pathOf(place, index)))
        .stream()
        .map(path -> isOneFile ? name : Listing.join(name, path))
        .toList();
  }

  @Override
  public void rollBack() {
    placed.clear();
    if (staging != null) {
      staging.discardStaged();
    }
  }

  /** Decides which old files give way to the new folders, or refuses. */
  @Override
  public OptionalLong prepare(FormatWriter writer, Job job) {
    Set<PartitionValues> keys =
        placed.places().stream().map(Placement::partition).collect(Collectors.toSet());
    PartitionSpec partitioning = requireNonNull(last).partitioning();
    FileFormat format = last.suffix().format();
    List<String> keyColumns = partitioning.keys().stream().map(PartitionSpec.Key::name).toList();
    List<InputFile> replaced = new ArrayList<>();
    Set<String> staying = new HashSet<>();

    PartitionSpec before =
        oldFiles.stream()
            .filter(old -> !old.folders().isEmpty() && overwrite != Overwrite.ALL)
            .findFirst()
            .map(old -> DatasetFile.above(old.path(), Map.of()))
            .orElse(PartitionSpec.NONE);
    for (InputFile old : oldFiles) {
      PartitionValues named = PartitionValues.parse(old.folders());
      PartitionValues key = before.respelled(named);
      boolean isData = !Names.isHidden(old.fileName());
      String folder = Listing.join(name, String.join("/", old.folders()));
      if (overwrite != Overwrite.ALL && isInOtherShare(old)) {
        throw new BadInputException(
            Message.of(
                Listing.join(name, old.folders().get(0)),
                " is a share of an earlier split, and the new data has none of that name; give ",
                Option.OVERWRITE_ALL,
                " to drop it, or choose another output"));
      } else if (overwrite == Overwrite.PARTITIONS && isData && !key.columns().equals(keyColumns)) {
        throw new BadInputException(
            Message.of(
                old.name(),
                " is under other partition folders than the new data; give ",
                Option.PARTITION_BY,
                " the same keys, or choose another output"));
      } else if (overwrite == Overwrite.ALL || key.columns().isEmpty() || keys.contains(key)) {
        replaced.add(old);
      } else if (overwrite == Overwrite.PARTITIONS) {
        if (isData && !Suffix.of(old.name()).orElseThrow().format().equals(format)) {
          throw new BadInputException(
              old.name()
                  + " would stay beside "
                  + format
                  + " files; write its format, or choose another output");
        }
        if (partitioning.keys().stream().anyMatch(own -> key.misspells(own.name(), own.type()))) {
          throw new BadInputException(
              Message.of(
                  folder,
                  " would stay, but its key has another type than the new data's; match it with ",
                  Option.SCHEMA,
                  ", or choose another output"));
        }

        if (!key.equals(named)) {
          throw new BadInputException(
              Message.of(
                  folder,
                  " would stay, but its key is now spelled ",
                  key.path(),
                  "; first copy the dataset with ",
                  Option.REBALANCE_TO_OUTPUT,
                  ", which renames its folders"));
        }

        staying.add(String.join("/", old.folders()));
      } else if (isData) {
        throw new BadInputException(
            Message.of(
                folder,
                " would vanish, since the new data has no such key; give ",
                Option.OVERWRITE_PARTITIONS,
                " to keep it, or ",
                Option.OVERWRITE_ALL,
                " to drop it"));
      } else {
        replaced.add(old);
      }
    }
    oldFiles = replaced;
    staying.addAll(placed.byPath().keySet());
    if (staging != null) {
      staging.refuseFolded(staying);
    }
    List<InputFile> old =
        isOneFile && replacesData()
            ? List.of(InputFile.at(path(), name))
            : oldFiles.stream().filter(file -> !Names.isHidden(file.fileName())).toList();
    // Old CSV files are taken to have a header unless the new ones have none.
    return OldRows.count(old, !writer.omitsHeader(), job);
  }

  @Override
  public List<Skipped> commit() {
    if (name.equals(InputFile.STANDARD)) {
      return List.of();
    } else if (isOneFile || !(path().io() instanceof ObjectStore)) {
      exists = holdsAnything(); // A new folder of objects is looked at as it is committed.
    }
    if (exists && overwrite == Overwrite.NEVER) {
      examineOld(); // Another program made it during the run.
    } else if (exists) {
      SummaryFiles summaries = new SummaryFiles(path(), staging);
      summaries.removeAbove(path());
      findings = summaries.finding().stream().toList();
    }
    if (staging != null && isOneFile) {
      String id = requireNonNull(NewFile.stagedIds(placed.byPath()).get(""));
      if (overwrite == Overwrite.NEVER) {
        staging.commitNewFile(id);
      } else {
        staging.commitFile(id);
      }
    } else if (staging != null) {
      commitFolder(staging);
    }
    return List.of();
  }

  private void commitFolder(Staging staging) {
    Map<String, NewFile> files = placed.byPath();
    Map<String, String> markers = markers();
    // What was loaded is forgotten only together with all its rows.
    boolean forgets = !keepsSchema(requireNonNull(last).partitioning());
    List<InputFile> old = new ArrayList<>(oldFiles);
    if (forgets) {
      Location inUse = swaps == null ? null : ObjectSwaps.datasetOf(path());
      oldLog.stream().filter(file -> !ownerOf(file).equals(inUse)).forEach(old::add);
    }
    if (swaps != null && exists) {
      swaps.overwrite(
          new FolderChange(path(), old, NewFile.stagedIds(files)),
          markers,
          forgets,
          () -> withoutLogs(listOld()).equals(listed));
      return;
    }
    markers.forEach(
        (file, text) ->
            files.put(
                file,
                NewFile.write(
                    outputs(), staging.reserve(file), sink -> sink.append(text.getBytes(UTF_8)))));
    if (exists || (path().io().isAtomic() && path().exists() && !isFixed)) {
      staging.commitSwap(path(), old, NewFile.stagedIds(files));
    } else {
      staging.commitFolder(NewFile.stagedIds(files));
    }
  }

  /** The text of the files that describe the folder. The last says that all others are there. */
  private Map<String, String> markers() {
    PartitionSpec partitioning = requireNonNull(last).partitioning();
    boolean hasKeys =
        !partitioning.keys().isEmpty()
            && placed.places().stream().noneMatch(place -> place.partition().columns().isEmpty());
    // Beside plain text, one more file would spoil a glob such as out/*.
    boolean hasNews =
        last.suffix().format().traits().storesTypes()
            && shares.isEmpty()
            && !namesFiles
            && !Names.isPartitionFolder(path().name())
            && conventions.sayMoreThanFiles();
    Map<String, String> markers = new LinkedHashMap<>();
    if (hasKeys || hasNews) {
      String text = descriptionOf(hasKeys ? partitioning : PartitionSpec.NONE).toText();
      for (String share : shares.isEmpty() ? Set.of("") : shares) {
        markers.put(Listing.join(share, DatasetFile.NAME), text);
      }
    }
    markers.put(Names.SUCCESS, "");
    return markers;
  }

  private DatasetFile descriptionOf(PartitionSpec keys) {
    // The model may be among the files that are replaced, so a new one takes its place.
    return overwrite == Overwrite.PARTITIONS && replacesData()
        ? survey.get().after(keys, placed.byPath(), conventions, true)
        : new DatasetFile(
            keys,
            Map.of(),
            conventions,
            shares.isEmpty() ? DatasetFile.Model.among(placed.byPath()) : null);
  }

  @Override
  public List<Finding> findings() {
    return Stream.concat(findings.stream(), KeptFiles.findings(staging)).toList();
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
