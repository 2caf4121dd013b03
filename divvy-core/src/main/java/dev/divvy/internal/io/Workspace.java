package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * The hidden folder beside a dataset in which a run prepares its changes. For {@code events/} and
 * for {@code events/day=1/} alike it is {@code .events.divvy/}, so nothing staged is ever inside
 * the dataset, and one lock covers all of it.
 */
record Workspace(Location folder) {
  /** A name may have 255 bytes, and a character up to four. */
  private static final int MAX_NAME = 60;

  static final String INSIDE = ".divvy";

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

  /** A new folder or a stand-in, while its files get their names. */
  Location assembled() {
    return folder.resolve("assembled");
  }

  Location journal() {
    return folder.resolve("journal");
  }

  /** What a folder and its stand-in have in common. */
  Location mirrored() {
    return folder.resolve("mirrored");
  }

  /** A stand-in that is being removed. */
  Location retired() {
    return folder.resolve("retired");
  }

  /** The folder that a journal is about. */
  Location locate(Journal journal) {
    return requireNonNull(folder.parent()).resolve(journal.folder());
  }

  /** Returns once the journal and the names of the staged files are durable. */
  void write(Journal journal, Disk disk) throws IOException {
    disk.write(journal(), journal.toBytes());
    disk.syncAll(List.of(journal(), staged(), folder));
  }

  /** Whichever of a folder and its stand-in is out of view. */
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
    if (hidesFiles()) {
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
      StandInFolder standIn = StandInFolder.of(new Disk(), this, Journal.read(journal()));
      return standIn == null || standIn.hidesFiles();
    } catch (IOException | BadInputException e) {
      return hasUnfinishedSwap(); // Unless it has ended meanwhile, nobody can tell.
    }
  }
}
