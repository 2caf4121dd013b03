package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The hidden folder beside a dataset in which a run prepares its changes. For {@code events/} and
 * for {@code events/day=1/} alike it is {@code .events.divvy/}, so nothing staged is ever inside
 * the dataset, and one lock covers all of it.
 */
record Workspace(Location folder) {
  /** A name may have 255 bytes, and a character up to four. */
  private static final int MAX_NAME = 60;

  private static final int LOOKS = 4;

  static final String INSIDE = ".divvy";

  /** The places of one swap among those of a batch. With an empty name, it has them all. */
  record Slot(Workspace workspace, String name) {
    Location assembled() {
      return workspace.assembled().resolve(name);
    }

    Location mirrored() {
      return workspace.mirrored().resolve(name);
    }

    Location withdrawn() {
      return workspace.withdrawn().resolve(name);
    }

    Location retired() {
      return workspace.retired().resolve(name);
    }

    /** Where an old file goes, by its place among the swap's removals. */
    Location replaced(int removal) {
      return workspace.replaced().resolve((name.isEmpty() ? "" : name + "-") + removal);
    }
  }

  static Workspace of(Location realTarget) throws IOException {
    Location dataset = realTarget;
    for (Location part = realTarget; part.parent() != null; part = part.parent()) {
      if (Names.isPartitionFolder(part.name())) {
        dataset = part.parent();
      } else if (!part.equals(realTarget)) {
        break;
      }
    }
    if (!dataset.equals(realTarget) && !hasRoomBeside(dataset)) {
      dataset = realTarget;
    }
    Location parent = dataset.parent();
    if (parent == null) {
      return inside(dataset);
    }
    String name = dataset.name();
    if (name.length() > MAX_NAME) {
      name = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
    }
    return new Workspace(parent.resolve("." + name + ".divvy"));
  }

  /** Where there is no room beside a folder, a run stages inside it. */
  static Workspace chooseFor(Location realTarget) throws IOException {
    Workspace beside = of(realTarget);
    return Objects.equals(beside.folder.parent(), realTarget.parent())
            && !hasRoomBeside(realTarget)
            && realTarget.isFolder()
        ? inside(realTarget)
        : beside;
  }

  private static Workspace inside(Location dataset) {
    return new Workspace(dataset.resolve(INSIDE));
  }

  boolean liesIn(Location dataset) {
    return dataset.equals(folder.parent());
  }

  /** A home folder or a mount point is no place to stage beside. */
  private static boolean hasRoomBeside(Location dataset) throws IOException {
    Location parent = dataset.parent();
    return parent != null
        && (!dataset.isLocal()
            || !dataset.exists()
            || (Files.isWritable(parent.toPath())
                && Files.getFileStore(parent.toPath())
                    .equals(Files.getFileStore(dataset.toPath()))));
  }

  Location lock() {
    return folder.resolve("lock");
  }

  /** New files, under names that no reader takes for data. */
  Location staged() {
    return folder.resolve("staged");
  }

  /** A new folder or the stand-ins, while their files get their names. */
  Location assembled() {
    return folder.resolve("assembled");
  }

  Location journal() {
    return folder.resolve("journal");
  }

  /** What each folder has in common with its stand-in. */
  Location mirrored() {
    return folder.resolve("mirrored");
  }

  /** Stand-ins that are being removed. */
  Location retired() {
    return folder.resolve("retired");
  }

  /** The folder that a swap is about. */
  Location locate(Journal.Entry entry) {
    return requireNonNull(folder.parent()).resolve(entry.folder());
  }

  /** Of each folder and its stand-in, the one that is out of view. */
  Location withdrawn() {
    return folder.resolve("withdrawn");
  }

  /** The files that a swap has replaced. */
  Location replaced() {
    return folder.resolve("replaced");
  }

  /** In doubt it has, since what is staged and replaced may then be the only copy of some rows. */
  boolean hasUnfinishedSwap() {
    return folder.io().isAtomic() && (!withdrawn().isAbsent() || !retired().isAbsent());
  }

  /** What to throw if the disk fails while an output of some name is written. */
  UncheckedIOException cannotWrite(String name, IOException cause) {
    String state =
        hasUnfinishedSwap() ? ", whose swap the next run will finish from " + folder : "";
    return new UncheckedIOException("cannot write " + name + state, cause);
  }

  /** Whether a run has locked a folder further up, and so may move this one away at any time. */
  boolean liesInLockedDataset() throws IOException {
    for (Location above = folder.parent(); above != null; above = above.parent()) {
      for (Workspace outer : List.of(of(above), inside(above))) {
        if (!outer.equals(this) && Lock.isHeld(outer.lock())) {
          return true;
        }
      }
    }
    return false;
  }

  /** Refuses a dataset of which a part is missing for now. */
  static void refuseUnfinishedSwap(Location input, String name) throws IOException {
    Location real = input.real();
    for (Location dataset = real; dataset != null; dataset = dataset.parent()) {
      of(dataset).refuseIfUnfinished(name);
      inside(dataset).refuseIfUnfinished(name);
    }
  }

  void refuseIfUnfinished(String name) {
    // A run moves things while they are being looked at, so only an answer that lasts counts.
    if (IntStream.range(0, LOOKS).allMatch(look -> hidesFiles())) {
      throw new BadInputException(
          name
              + " has an unfinished swap, and some of its files are in "
              + folder
              + "; wait if a run is writing it, or else run that command again to finish the swap");
    }
  }

  private boolean hidesFiles() {
    if (!folder.io().isAtomic() || (!withdrawn().exists() && !retired().exists())) {
      return false;
    }
    try {
      for (Swap swap : Swap.readAll(new Disk(), this)) {
        if (swap.hidesFiles()) {
          return true;
        }
      }
      return false;
    } catch (IOException | BadInputException e) {
      return hasUnfinishedSwap(); // Unless it has ended meanwhile, nobody can tell.
    }
  }
}
