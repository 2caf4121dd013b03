package dev.divvy.table.internal.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.AppendLog;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.OldOutput;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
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
    this.shares = options.shares().keySet();
    this.namesFiles = options.names() != null;
    if (name.equals(InputFile.STANDARD)) {
      this.staging = null;
      return;
    }

    if (options.dryRun()) {
      Staging.rehearse(name);
    }
    this.isFixed = !isOneFile && Staging.isFixed(name);
    this.staging = options.dryRun() ? null : Staging.open(name);
    try {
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
    return staging == null ? null : staging.reserve(isOneFile ? "" : place.path(index));
  }

  private Location path() {
    return staging != null ? staging.target() : Location.of(name);
  }

  @Override
  public boolean replacesData() {
    return !name.equals(InputFile.STANDARD)
        && path().exists()
        && (isOneFile || !OldOutput.isEmpty(path(), name));
  }

  private void examineOld() {
    if (!replacesData()) {
      return;
    } else if (overwrite == Overwrite.NEVER) {
      throw new BadInputException(
          Message.of(
              name,
              " already exists; ",
              path().io().isAtomic()
                  ? Message.of("replace it with ", Option.OVERWRITE, ", or ")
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
      Set<String> subfolders = new HashSet<>(OldOutput.shares(path(), name));
      subfolders.addAll(shares);
      List<InputFile> all =
          OldOutput.dataset(
              path(),
              name,
              subfolders,
              file ->
                  OverwriteGuard.isFound(file)
                      && (!isInOtherShare(file) || namesFiles || OverwriteGuard.isPart(file)));
      oldLog = all.stream().filter(file -> file.folders().contains(AppendLog.FOLDER)).toList();
      oldFiles = all.stream().filter(file -> !file.folders().contains(AppendLog.FOLDER)).toList();
    } else if (!OverwriteGuard.isNamed(InputFile.at(path(), name))) {
      throw new BadInputException(
          Message.of(
              name,
              " is not a data file, and ",
              Option.OVERWRITE,
              " deletes nothing else; remove it yourself, or choose a new name that ends like .csv or .jsonl"));
    }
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
            (place, index, part) ->
                part.uploadedTo(outputs(), path()).orElse(isOneFile ? "" : place.path(index)))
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
            .map(old -> DatasetFile.above(old.path()))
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
    Map<String, NewFile> files = placed.byPath();
    PartitionSpec partitioning = requireNonNull(last).partitioning();
    boolean exists = replacesData();
    if (exists && overwrite == Overwrite.NEVER) {
      examineOld(); // Another program made it during the run.
    } else if (exists) {
      SummaryFiles summaries = new SummaryFiles(path(), staging);
      summaries.removeAbove(path());
      findings = summaries.finding().stream().toList();
    }
    if (staging != null && isOneFile) {
      staging.commitFile(requireNonNull(NewFile.stagedIds(files).get("")));
    } else if (staging != null) {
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
      if (hasKeys || hasNews) {
        for (String share : shares.isEmpty() ? Set.of("") : shares) {
          byte[] text =
              descriptionOf(hasKeys ? partitioning : PartitionSpec.NONE).toText().getBytes(UTF_8);
          String file = Listing.join(share, DatasetFile.NAME);
          files.put(
              file, NewFile.write(outputs(), staging.reserve(file), sink -> sink.append(text)));
        }
      }
      files.put(
          Names.SUCCESS, NewFile.write(outputs(), staging.reserve(Names.SUCCESS), sink -> {}));
      if (exists || (path().io().isAtomic() && path().exists() && !isFixed)) {
        // What was loaded is forgotten only together with all its rows.
        List<InputFile> old =
            keepsSchema(partitioning)
                ? oldFiles
                : Stream.concat(oldFiles.stream(), oldLog.stream()).toList();
        staging.commitSwap(path(), old, NewFile.stagedIds(files));
      } else {
        staging.commitFolder(NewFile.stagedIds(files));
      }
    }
    return List.of();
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
    return findings;
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
