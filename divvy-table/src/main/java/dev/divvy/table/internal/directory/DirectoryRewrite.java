package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Links;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.OpenFiles;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.TableRewrite;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Replaces files where they lie. Each commit is a swap inside one folder. */
final class DirectoryRewrite implements TableRewrite, Transaction {
  /** How Spark, Hive, Athena and Trino name a file that must hold the rows of one bucket only. */
  private static final Pattern BUCKETED =
      Pattern.compile(
          "part-.*_\\d{5}([.-].*)?|.*_\\d{5}\\.c\\d{3}.*|bucket_\\d{5}.*|.*_bucket-\\d{5}.*"
              + "|\\d{6}_0_(.*_)?\\d{8}_\\d{6}_\\d{5}_\\w{5}(\\..*)?");

  private final String name;
  private final Location root;
  private final Function<Consumer<BadFileException>, TableSource> listing;
  private final SummaryFiles summaries;

  /** Null in a dry run. */
  private final @Nullable Staging staging;

  /** With the time and a random part, no name has ever been another file's. */
  private final String prefix =
      "part-"
          + DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss", Locale.ROOT)
              .format(LocalDateTime.now(ZoneOffset.UTC))
          + "-"
          + HexFormat.of().toHexDigits(new SplittableRandom().nextInt());

  private int named;

  DirectoryRewrite(
      String name, boolean dryRun, Function<Consumer<BadFileException>, TableSource> listing) {
    this.name = name;
    this.listing = listing;
    this.root = Location.of(name).real();
    if (dryRun) {
      Staging.rehearse(name);
    }
    this.staging = dryRun ? null : Staging.open(name);
    this.summaries = new SummaryFiles(root, staging);
  }

  @Override
  public TableSource source(Consumer<BadFileException> leftOut) {
    return listing.apply(leftOut);
  }

  @Override
  public Transaction replace(List<DataFile> files, boolean hasTableOrder) {
    return this;
  }

  @Override
  public Optional<DataFile> added(String added, DataFile replaced) {
    Location path =
        replaced.file().path().resolveSibling(added.substring(added.lastIndexOf('/') + 1));
    return Optional.of(new DataFile(InputFile.at(path, added), replaced.partition()));
  }

  @Override
  public @Nullable StagingArea outputs() {
    return staging == null ? null : staging.area();
  }

  @Override
  public boolean replacesData() {
    return true;
  }

  @Override
  public Map<DataFile, String> pinned(List<DataFile> files) {
    if (!root.isFolder()) {
      throw new BadInputException(
          "InPlace.rebalance takes folders by name; let the shell expand " + name);
    }
    if (Staging.isFixed(name) && files.stream().anyMatch(data -> data.file().folders().isEmpty())) {
      throw new BadInputException(
          name
              + " is a mount point, or is in a read-only folder, so the files at its top cannot be replaced in one step; mount the folder above it, or move the files into a subfolder");
    }
    List<InputFile> all = files.stream().map(DataFile::file).toList();
    Set<InputFile> written = OpenFiles.among(all);
    Links links = new Links(root);
    Map<Location, Location> realFolders = new HashMap<>();
    Map<DataFile, String> pinned = new HashMap<>();
    for (DataFile data : files) {
      InputFile file = data.file();
      Location folder =
          real(requireNonNull(file.path().parent()), file.folders().size(), realFolders);
      if (BUCKETED.matcher(file.fileName()).matches()) {
        throw new BadInputException(
            file.name()
                + " is named like a bucket, and its table relies on which rows each file has; compact it with the engine that wrote it");
      } else if (links.isLink(folder.resolve(file.path().name()))
          || !folder.equals(root.resolve(String.join("/", file.folders())))) {
        pinned.put(data, "a link");
      } else if (links.isTarget(folder.resolve(file.path().name()))) {
        pinned.put(data, "the target of a link");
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
  private Location real(Location folder, int depth, Map<Location, Location> known) {
    Location real = known.get(folder);
    if (real == null) {
      real =
          depth == 0
              ? root
              : folder.isLink()
                  ? folder.real()
                  : real(requireNonNull(folder.parent()), depth - 1, known).resolve(folder.name());
      known.put(folder, real);
    }
    return real;
  }

  @Override
  public List<String> commit(Change change) {
    InputFile first = change.removed().get(0).file();
    Location folder = requireNonNull(first.path().parent());
    Map<String, NewFile> byName = new LinkedHashMap<>();
    change
        .added()
        .values()
        .forEach(
            files ->
                files.forEach(
                    file ->
                        byName.put(prefix + "-" + Names.number(named++) + change.suffix(), file)));
    summaries.removeFor(folder);
    if (staging != null) {
      List<InputFile> old = new ArrayList<>();
      change.removed().forEach(data -> old.add(data.file()));
      // Hadoop keeps a checksum beside each file.
      change
          .removed()
          .forEach(
              data ->
                  data.file().sibling("." + data.file().fileName() + ".crc").ifPresent(old::add));
      staging.commitSwap(folder, old, NewFile.stagedIds(byName));
    }
    String above = first.name().substring(0, first.name().lastIndexOf('/') + 1);
    return byName.keySet().stream().map(file -> above + file).toList();
  }

  @Override
  public List<Finding> findings() {
    return summaries.finding().stream().toList();
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
