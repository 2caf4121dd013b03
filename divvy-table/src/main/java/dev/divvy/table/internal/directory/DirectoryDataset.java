package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Links;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.OpenFiles;
import dev.divvy.internal.io.Staging;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file or a folder that has no log, on a disk or in an object store. */
final class DirectoryDataset implements Dataset {
  /** How Spark, Hive, Athena and Trino name a file that must hold the rows of one bucket only. */
  private static final Pattern BUCKETED =
      Pattern.compile(
          "part-.*_\\d{5}([.-].*)?|.*_\\d{5}\\.c\\d{3}.*|bucket_\\d{5}.*|.*_bucket-\\d{5}.*"
              + "|\\d{6}_0_(.*_)?\\d{8}_\\d{6}_\\d{5}_\\w{5}(\\..*)?");

  private final String name;
  private final WriteSpec options;
  private final Supplier<Listing> listing;
  private final BiFunction<Listing, Consumer<BadFileException>, TableSource> opening;
  private @Nullable Survey survey;
  private @Nullable DirectoryReplacement replacement;

  DirectoryDataset(
      String name,
      WriteSpec options,
      Supplier<Listing> listing,
      BiFunction<Listing, Consumer<BadFileException>, TableSource> opening) {
    this.name = name;
    this.options = options;
    this.listing = listing;
    this.opening = opening;
  }

  /** It is made when it is first needed, which is after the lock has been taken. */
  private Survey survey() {
    if (survey == null) {
      survey = new Survey(name, options.inPlace());
    }
    return survey;
  }

  @Override
  public Optional<DatasetLayout> layout() {
    Optional<DatasetLayout> layout = survey().layout();
    layout.ifPresent(found -> requireNoManifest(found.samples()));
    return layout;
  }

  private static void requireNoManifest(TableSource source) {
    Set<List<String>> folders = new HashSet<>();
    for (DataFile data : source.files()) {
      if (folders.add(data.file().folders())) {
        source.suffix().format().requireNoManifest(data.file());
      }
    }
  }

  @Override
  public WriteDefaults defaults() {
    return survey().defaults();
  }

  @Override
  public Transaction begin(Transaction.Mode mode, Destination.Kind kind) {
    return switch (mode) {
      case REPLACE -> {
        replacement = new DirectoryReplacement(name, options.dryRun());
        yield replacement;
      }
      case APPEND ->
          kind == Destination.Kind.FOLDER
              ? new DirectoryAppend(name, options.dryRun(), this::survey)
              : new FileAppend(name, options.dryRun());
      case CREATE, OVERWRITE ->
          new DirectoryOutput(name, kind != Destination.Kind.FOLDER, options, this::survey);
    };
  }

  @Override
  public TableSource source(Consumer<BadFileException> leftOut) {
    Listing files = listing.get();
    boolean isStale = replacement != null && replacement.finishOthers(files);
    TableSource source = opening.apply(isStale ? listing.get() : files, leftOut);
    requireNoManifest(source);
    return source;
  }

  @Override
  public Map<DataFile, String> pinned(List<DataFile> files) {
    Location root = Location.of(name).real();
    if (!root.isFolder()) {
      throw new BadInputException(
          Message.of(Option.IN_PLACE, " takes folders by name; let the shell expand ", name));
    }
    if (Staging.isFixed(name) && files.stream().anyMatch(data -> data.file().folders().isEmpty())) {
      throw new BadInputException(
          name
              + " is a mount point, or is in a read-only folder, so the files at its top cannot be replaced in one step; mount the folder above it, or move the files into a subfolder");
    }
    List<InputFile> all = files.stream().map(DataFile::file).toList();
    Set<InputFile> written = OpenFiles.among(all);
    Set<Location> inDoubt = replacement == null ? Set.of() : replacement.foldersInDoubt();
    Links links = new Links(root);
    Map<Location, Location> realFolders = new HashMap<>();
    Map<DataFile, String> pinned = new HashMap<>();
    for (DataFile data : files) {
      InputFile file = data.file();
      Location folder =
          real(root, requireNonNull(file.path().parent()), file.folders().size(), realFolders);
      if (BUCKETED.matcher(file.fileName()).matches()) {
        throw new BadInputException(
            file.name()
                + " is named like a bucket, and its table relies on which rows each file has; compact it with the engine that wrote it");
      } else if (links.isLink(folder.resolve(file.path().name()))
          || !folder.equals(root.resolve(String.join("/", file.folders())))) {
        pinned.put(data, "a link");
      } else if (links.isTarget(folder.resolve(file.path().name()))) {
        pinned.put(data, "the target of a link");
      } else if (inDoubt.contains(folder)) {
        pinned.put(data, "in a folder that may have rows twice");
      } else if (written.contains(file)) {
        pinned.put(data, "open for writing");
      }
    }
    return pinned;
  }

  /**
   * Asks the disk once for each folder, where {@link Location#real} asks for all that are above it
   * too.
   */
  private static Location real(
      Location root, Location folder, int depth, Map<Location, Location> known) {
    Location real = known.get(folder);
    if (real == null) {
      real =
          depth == 0
              ? root
              : folder.isLink()
                  ? folder.real()
                  : real(root, requireNonNull(folder.parent()), depth - 1, known)
                      .resolve(folder.name());
      known.put(folder, real);
    }
    return real;
  }
}
