package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a few files that stand for a whole folder, by listing only the way to them. */
final class Samples {
  private static final int PER_FOLDER = 8;

  /** Engines leave many files smaller than this without being asked to. */
  private static final long MIN_MEANT_SIZE = 8 << 20;

  private static final List<Type> KEY_TYPES =
      List.of(Type.LONG, Type.DATE, Type.BOOLEAN, Type.DOUBLE);

  private final String name;
  private final Location root;
  private final Set<InputFile> found = new LinkedHashSet<>();
  private final Map<String, Set<String>> keyValues = new LinkedHashMap<>();
  private final Map<Location, List<FileStatus>> listed = new HashMap<>();
  private @Nullable Goal size;
  private @Nullable InputFile stranger;

  private Samples(String name, Location root) {
    this.name = name;
    this.root = root;
  }

  /**
   * Takes the file that was noted if it is unchanged, or else its neighbours, or else the newest
   * files of the first, the last and the latest folder.
   */
  static Samples of(String name, Location root, DatasetFile.@Nullable Model noted) {
    Samples samples = new Samples(name, root);
    if (noted != null) {
      List<String> path = List.of(noted.path().split("/", -1));
      List<String> folders = path.subList(0, path.size() - 1);
      Location file = root.resolve(noted.path());
      FileStatus now = file.statusOrNull(true);
      if (now != null && now.kind() == FileStatus.Kind.FILE && now.size() == noted.bytes()) {
        samples.found.add(samples.fileOf(file, folders, now.size(), now.modified()));
      } else if (!folders.isEmpty() && requireNonNull(file.parent()).isFolder()) {
        samples.descend(folders, Comparator.comparing(FileStatus::modified));
      }
    }
    if (samples.found.isEmpty() && root.isFolder()) {
      Comparator<FileStatus> byName =
          Comparator.comparing(entry -> entry.location().name(), Names.NATURAL);
      for (Comparator<FileStatus> order :
          List.of(
              byName,
              byName.reversed(),
              Comparator.comparing(FileStatus::modified).thenComparing(byName).reversed())) {
        samples.descend(List.of(), order);
      }
    }
    return samples;
  }

  /** Takes the files of a folder, or of the first one below it that has any. */
  private boolean descend(List<String> folders, Comparator<FileStatus> order) {
    List<FileStatus> entries =
        listed.computeIfAbsent(root.resolve(String.join("/", folders)), Samples::visibleIn);
    List<FileStatus> below =
        entries.stream()
            .filter(entry -> entry.isFolder() && Names.isPartitionFolder(entry.location().name()))
            .sorted(order)
            .toList();
    for (FileStatus folder : below) {
      PartitionValues key = PartitionValues.parse(List.of(folder.location().name()));
      keyValues
          .computeIfAbsent(key.columns().get(0), first -> new HashSet<>())
          .addAll(Stream.ofNullable(key.values().get(0)).toList());
    }
    for (FileStatus folder : below) {
      if (descend(inside(folders, folder), order)) {
        return true;
      }
    }
    List<InputFile> files =
        entries.stream()
            .filter(entry -> entry.kind() == FileStatus.Kind.FILE && entry.size() > 0)
            .sorted(
                Comparator.comparing(FileStatus::modified)
                    .thenComparing(FileStatus::location)
                    .reversed())
            .flatMap(file -> dataAt(file, folders).stream())
            .limit(PER_FOLDER)
            .toList();
    found.addAll(files);
    size = size != null ? size : sizeShownBy(files);
    // Folders such as 2024/03 name no key, and still show the format and the columns.
    return !files.isEmpty()
        || entries.stream()
            .filter(
                entry ->
                    entry.isFolder()
                        && !Names.isPartitionFolder(entry.location().name())
                        && !entry.location().isLink()
                        && !entry.location().name().equals("lost+found"))
            .sorted(order)
            .anyMatch(folder -> descend(inside(folders, folder), order));
  }

  private static List<String> inside(List<String> folders, FileStatus folder) {
    return Stream.concat(folders.stream(), Stream.of(folder.location().name())).toList();
  }

  private static List<FileStatus> visibleIn(Location folder) {
    try {
      List<FileStatus> entries = new ArrayList<>();
      for (FileStatus entry : folder.io().list(folder)) {
        Location path = entry.location();
        boolean isLink = entry.kind() == FileStatus.Kind.LINK;
        if (!Names.isHidden(path.name()) && (!isLink || path.exists())) {
          FileStatus real = isLink ? path.io().status(path) : entry;
          entries.add(new FileStatus(path, real.kind(), real.size(), real.modified()));
        }
      }
      return entries;
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + folder, e);
    }
  }

  private Optional<InputFile> dataAt(FileStatus entry, List<String> folders) {
    InputFile file = fileOf(entry.location(), folders, entry.size(), entry.modified());
    boolean isData =
        Suffix.of(file.name()).isPresent()
            ? OverwriteGuard.isFound(file) && !FileKinds.isManifest(file)
            : !FileKinds.isCompanion(file) && FileFormats.bySignature(file).isPresent();
    if (!isData
        && !FileKinds.isCompanion(file)
        && Suffix.of(file.name()).isEmpty()
        && (FileKinds.isForeignTable(file) || FileKinds.isNamedLikePart(file))) {
      stranger = file;
    }
    return Optional.of(file).filter(any -> isData);
  }

  private InputFile fileOf(Location path, List<String> folders, long bytes, long modified) {
    return new InputFile(path, Listing.join(name, path.below(root)), folders, bytes, modified);
  }

  /** Two large files of about one size are taken to have been cut to it. */
  private static @Nullable Goal sizeShownBy(List<InputFile> files) {
    long[] sizes = files.stream().mapToLong(InputFile::size).sorted().toArray();
    int last = sizes.length - 1;
    return last > 0 && sizes[last - 1] >= Math.max(MIN_MEANT_SIZE, sizes[last] * 3 / 4)
        ? new Goal(Goal.Unit.BYTES, sizes[last], Goal.DEFAULT_TOLERANCE)
        : null;
  }

  /** The newest first. */
  List<InputFile> files() {
    return found.stream().sorted(Comparator.comparing(InputFile::modified).reversed()).toList();
  }

  /** Whether the noted file was found as it was, so that nothing was listed. */
  boolean areAsNoted() {
    return listed.isEmpty() && !found.isEmpty();
  }

  @Nullable Goal size() {
    return size;
  }

  /** A file that seems to hold rows, and is in no known format. */
  @Nullable InputFile stranger() {
    return stranger;
  }

  /**
   * The type that spells all listed values of a key just as its folders do, or else text. It is
   * empty if none was listed.
   */
  Optional<Type> typeOf(String key) {
    return Optional.ofNullable(keyValues.get(key))
        .filter(texts -> !texts.isEmpty())
        .map(
            texts ->
                KEY_TYPES.stream()
                    .filter(type -> texts.stream().allMatch(text -> spells(text, type)))
                    .findFirst()
                    .orElse(Type.STRING));
  }

  private static boolean spells(String text, Type type) {
    Object value = ValueText.parse(text, type);
    return value != null && ValueText.format(value).equals(text);
  }
}
