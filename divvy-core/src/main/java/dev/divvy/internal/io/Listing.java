package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The files that some inputs name, in natural order.
 *
 * @param roots the files and folders that were named, or that a glob matched
 * @param files every file at or below the roots, except those that are hidden below them
 * @param hidden the names of the hidden files and folders that may hold rows all the same
 */
public record Listing(
    List<Location> roots, List<InputFile> files, List<String> hidden, Unfinished unfinished) {
  private static final int MAX_ATTEMPTS = 5;

  /**
   * What other runs have left to do in an object store. The listing is as if they had not begun, or
   * else as if they had ended.
   *
   * @param folders those whose {@link AppendLog} has work in it
   * @param markers the text that small files which describe the listed ones are about to get
   */
  public record Unfinished(List<Location> folders, Map<Location, String> markers) {
    static final Unfinished NONE = new Unfinished(List.of(), Map.of());
  }

  /** For files among which nothing is hidden. */
  public Listing(List<Location> roots, List<InputFile> files) {
    this(roots, files, List.of(), Unfinished.NONE);
  }

  /** The same listing, with only some of its files. */
  public Listing withFiles(List<InputFile> some) {
    return new Listing(roots, some, hidden, unfinished);
  }

  /** Lists inputs, each a file, a folder, a glob or {@code -}. */
  public static Listing of(List<String> inputs) {
    return of(inputs, name -> true);
  }

  /** The same, without entering the subfolders whose names fail a test. */
  public static Listing of(List<String> inputs, Predicate<String> enters) {
    LogView logs = new LogView();
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      Listing listing = listOnce(inputs, enters, logs);
      try {
        if (logs.hasHeld()) {
          return logs.applyTo(listing);
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot list " + String.join(", ", inputs), e);
      }
    }
    throw new BadInputException(
        "another run kept replacing the files of "
            + String.join(", ", inputs)
            + " while they were listed; run again when it has finished");
  }

  private static Listing listOnce(List<String> inputs, Predicate<String> enters, LogView logs) {
    FolderWalk walk = new FolderWalk(enters, logs);
    for (String input : inputs) {
      try {
        walk.add(input);
      } catch (IOException e) {
        throw new UncheckedIOException("cannot list " + input, e);
      }
    }
    List<InputFile> files = walk.files;
    if (inputs.size() > 1) {
      refuseRepeats(files);
      files = belowCommonFolder(files);
    }
    return new Listing(walk.roots, files, List.copyOf(walk.hidden), Unfinished.NONE);
  }

  /** Of inputs such as {@code day=1} and {@code day=2}, those very folders tell the files apart. */
  private static List<InputFile> belowCommonFolder(List<InputFile> files) {
    Location common = null;
    for (InputFile file : files) {
      if (!file.isStream()) {
        Location top = folderOf(file);
        for (int i = 0; i < file.folders().size() && top.parent() != null; i++) {
          top = top.parent();
        }
        common = common == null ? top : common;
        while (!top.startsWith(common) && common.parent() != null) {
          common = common.parent();
        }
      }
    }
    List<InputFile> placed = new ArrayList<>();
    for (InputFile file : files) {
      List<String> folders =
          common == null || file.isStream()
              ? file.folders()
              : keyFolders(
                  folderOf(file).startsWith(common)
                      ? folderOf(file).below(common)
                      : folderOf(file).path(),
                  file.folders().size());
      placed.add(new InputFile(file.path(), file.name(), folders, file.size(), file.modified()));
    }
    return placed;
  }

  /** The last {@code known} folders of a path, and the partition folders right above them. */
  private static List<String> keyFolders(String path, int known) {
    List<String> folders = path.isEmpty() ? List.of() : List.of(path.split("/", -1));
    int first = Math.max(0, folders.size() - known);
    while (first > 0 && Names.isPartitionFolder(folders.get(first - 1))) {
      first--;
    }
    return folders.subList(first, folders.size());
  }

  private static Location folderOf(InputFile file) {
    return requireNonNull(file.path().normalize().parent());
  }

  /** Joins the name of a folder, as a user wrote it, and a name inside it. */
  public static String join(String folder, String name) {
    return folder.isEmpty() || folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  private static void refuseRepeats(List<InputFile> files) {
    Set<Location> seen = new HashSet<>();
    for (InputFile file : files) {
      if (file.isStream() && !seen.add(file.path())) {
        throw new BadInputException(file.name() + " can be read only once; name it once");
      }
    }
  }
}
