package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What lies where a run is about to write, and whether the run may replace it. */
public final class OldOutput {
  private OldOutput() {}

  /** Refuses an output that is, holds or lies inside an input, through links and {@code ..} too. */
  public static void refuseOverlap(String name, Location output, Listing inputs) {
    try {
      Location target = output.real();
      for (Location root : inputs.roots()) {
        if (target.startsWith(root.real()) && root.isFolder()) {
          throw overlap(name, target.equals(root.real()) ? "is" : "is inside", root.toString());
        }
      }
      // An object store has no links, so there the names say it all.
      if (target.io() instanceof ObjectStore || target.exists()) {
        for (InputFile file : inputs.files()) {
          if (!file.isStream()
              && (file.path().io() instanceof ObjectStore || file.path().exists())
              && (file.path().real().startsWith(target)
                  || (target.isLocal()
                      && file.path().isLocal()
                      && Files.isSameFile(file.path().toPath(), target.toPath()))
                  || liesIn(file.path(), target))) {
            throw overlap(name, target.isFolder() ? "holds" : "is", file.name());
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + name, e);
    }
  }

  /**
   * Refuses to replace anything where a failure could leave neither the old data nor the new, and a
   * folder where readers could see both, unless the user accepts that.
   */
  public static void requireReplaceable(String name, boolean isOneFile, boolean mayBeNonAtomic) {
    FileIO storage = Location.of(name).io();
    if (storage.isAtomic()) {
      return;
    } else if (!(storage instanceof ObjectStore)) {
      throw new BadInputException(
          Message.of(
              name,
              " is in an object store where Divvy cannot write on a condition, so ",
              Option.OVERWRITE,
              " and ",
              Option.IN_PLACE,
              " are refused; write to a new name"));
    } else if (!isOneFile && !mayBeNonAtomic) {
      throw new BadInputException(
          Message.of(
              name,
              " is in an object store, which cannot replace a folder's files in one step; give ",
              Option.NON_ATOMIC,
              " if other programs may see old and new rows together until the run has finished, or write to a new name"));
    }
  }

  /** Whether a folder holds nothing but what a new volume or a run has put there. */
  public static boolean isEmpty(Location folder, String name) {
    try {
      if (folder.io() instanceof ObjectStore store) {
        return store.isFolder(folder) && !holdsObjects(folder);
      }
      return folder.isFolder()
          && Set.of(Workspace.INSIDE, Names.LOST_AND_FOUND).containsAll(folder.children().keySet());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + name, e);
    }
  }

  /** Some stores also list the subfolders that only unfinished uploads lie in. */
  static boolean holdsObjects(Location folder) throws IOException {
    for (FileStatus child : folder.io().list(folder)) {
      if (!child.isFolder() || folder.io().isFolder(child.location())) {
        return true;
      }
    }
    return false;
  }

  /** Whether the entry itself, which may be a link to elsewhere, is below the folder. */
  private static boolean liesIn(Location entry, Location folder) {
    return requireNonNull(entry.parent()).real().startsWith(folder);
  }

  private static BadInputException overlap(String name, String relation, String input) {
    return new BadInputException(
        Message.of(
            "the output ",
            name,
            " ",
            relation,
            " the input ",
            input,
            "; choose another output, or use ",
            Option.REBALANCE_IN_PLACE));
  }

  /**
   * The subfolders of a dataset that was written in shares. Its one marker of success lies at the
   * top, beside nothing but those folders. Any other folder has none.
   */
  public static Set<String> shares(Location folder, String name) {
    try {
      NavigableMap<String, FileStatus> children = folder.children();
      Set<String> shares = new HashSet<>(children.keySet());
      shares.removeIf(Names::isHidden);
      return children.containsKey(Names.SUCCESS)
              && shares.stream()
                  .allMatch(
                      share ->
                          !Names.isPartitionFolder(share)
                              && requireNonNull(children.get(share)).isFolder()
                              && !folder.resolve(share).resolve(Names.SUCCESS).exists())
          ? shares
          : Set.of();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + name, e);
    }
  }

  /**
   * Lists the files of a folder that holds nothing but a dataset.
   *
   * @param subfolders those at its top that hold data, and are not named for a key
   * @param isData says which of the files that are not hidden hold data
   */
  public static List<InputFile> dataset(
      Location folder, String name, Set<String> subfolders, Predicate<InputFile> isData) {
    List<InputFile> files = new ArrayList<>();
    try {
      collect(folder, name, List.of(), subfolders, isData, files);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + name, e);
    }
    return files;
  }

  private static void collect(
      Location folder,
      String name,
      List<String> folders,
      Set<String> subfolders,
      Predicate<InputFile> isData,
      List<InputFile> files)
      throws IOException {
    NavigableMap<String, FileStatus> children = folder.children();
    ManagedTables.refuse(folder, name, children.keySet());
    for (Map.Entry<String, FileStatus> child : children.entrySet()) {
      String childName = Listing.join(name, child.getKey());
      FileStatus found = child.getValue();
      InputFile file = InputFile.of(found, childName, folders);
      if (found.isFolder()
          && (Names.isPartitionFolder(child.getKey()) || subfolders.contains(child.getKey()))
          && !Names.isHidden(child.getKey())) {
        List<String> inside = new ArrayList<>(folders);
        inside.add(child.getKey());
        collect(found.location(), childName, inside, Set.of(), isData, files);
      } else if (found.isFolder() && child.getKey().equals(AppendLog.FOLDER)) {
        List<String> inside = Stream.concat(folders.stream(), Stream.of(child.getKey())).toList();
        found
            .location()
            .children()
            .forEach(
                (entry, status) ->
                    files.add(InputFile.of(status, Listing.join(childName, entry), inside)));
      } else if (found.kind() == FileStatus.Kind.FILE && belongs(file, isData)) {
        files.add(file);
      } else {
        throw new BadInputException(
            Message.of(
                childName,
                " is not part of a dataset, and ",
                Option.OVERWRITE,
                " deletes nothing else; move it, or choose another output"));
      }
    }
  }

  private static boolean belongs(InputFile file, Predicate<InputFile> isData) {
    String name = file.fileName();
    return Names.isHidden(name) ? Names.isMarker(name) : isData.test(file);
  }
}
