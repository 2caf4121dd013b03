package dev.divvy.internal.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Takes several {@link Swap}s through their steps together, so that they share one journal, each
 * wait for the disk and each look at the open files. Each folder is still a commit of its own.
 *
 * <ol>
 *   <li>Build the stand-ins, write the journal, and sync.
 *   <li>Withdraw each folder, and sync.
 *   <li>Set the old files aside, and look which files are open.
 *   <li>Bring the new files in, or undo a swap that has met an obstacle, and sync.
 *   <li>Put each folder back, and sync.
 *   <li>Delete the stand-ins and the old files.
 * </ol>
 *
 * <p>A folder that can have no stand-in is absent from step 2 to step 5. It gets a batch of its
 * own, to keep that time short.
 */
final class SwapBatch {
  /** Bounds how long a stand-in is in view, and how long a signal waits. */
  static final int MAX_FOLDERS = 250;

  private interface Step {
    void take() throws IOException;
  }

  private final Disk disk;
  private final Workspace workspace;

  /** Why swaps are left undone, by the journal's name for the folder. */
  private final Map<String, FileSystemException> obstacles = new HashMap<>();

  private SwapBatch(Disk disk, Workspace workspace) {
    this.disk = disk;
    this.workspace = workspace;
  }

  /**
   * Divides changes into batches in which no folder is, or holds, another. Changes that overlap in
   * that way keep their order.
   */
  static <T> List<Map<Location, T>> divide(List<T> changes, Function<T, Location> folderOf) {
    List<Map<Location, T>> batches = new ArrayList<>();
    Map<Location, Integer> lastAt = new HashMap<>();
    Map<Location, Integer> lastWithin = new HashMap<>();
    for (T change : changes) {
      Location folder = folderOf.apply(change);
      int batch = lastWithin.getOrDefault(folder, -1) + 1;
      for (Location above = folder; above != null; above = above.parent()) {
        batch = Math.max(batch, lastAt.getOrDefault(above, -1) + 1);
      }
      while (batch < batches.size() && batches.get(batch).size() == MAX_FOLDERS) {
        batch++;
      }
      if (batch == batches.size()) {
        batches.add(new LinkedHashMap<>());
      }
      batches.get(batch).put(folder, change);
      lastAt.put(folder, batch);
      for (Location above = folder; above != null; above = above.parent()) {
        lastWithin.merge(above, batch, Math::max);
      }
    }
    return batches;
  }

  /**
   * Swaps folders that do not overlap. If it throws, each is in its place with its old files or its
   * new ones, unless the disk has refused that too.
   *
   * @return for each folder that stays as it was, a {@link Swap.ChangedException} or an {@link
   *     AccessDeniedException}
   */
  static Map<String, FileSystemException> run(
      Disk disk, Workspace workspace, List<Journal.Entry> entries) throws IOException {
    SwapBatch batch = new SwapBatch(disk, workspace);
    batch.orGoBack(
        () -> {
          Set<String> done = batch.runWithStandIns(entries);
          for (Journal.Entry entry : entries) {
            if (!done.contains(entry.folder())) {
              batch.runAlone(entry);
            }
          }
        });
    return batch.obstacles;
  }

  /** Carries on from wherever an earlier run has left a batch, or goes back if it cannot. */
  static void resume(Disk disk, Workspace workspace) throws IOException {
    SwapBatch batch = new SwapBatch(disk, workspace);
    List<Swap> swaps = Swap.readAll(disk, workspace);
    batch.orGoBack(
        () -> {
          for (Swap swap : swaps) {
            swap.catchUp();
          }
          batch.finish(swaps);
        });
  }

  /** Returns the folders for which a stand-in has served. */
  private Set<String> runWithStandIns(List<Journal.Entry> entries) throws IOException {
    List<Swap> swaps = new ArrayList<>();
    Set<Location> unsynced = new HashSet<>();
    disk.createFolders(workspace.mirrored());
    for (Journal.Entry entry : entries) {
      if (isUnchanged(entry) && disk.mayExchange(workspace.locate(entry))) {
        Workspace.Slot slot = new Workspace.Slot(workspace, Integer.toString(swaps.size()));
        StandInFolder standIn = StandInFolder.build(disk, slot, entry, unsynced);
        if (standIn != null) {
          swaps.add(new Swap(disk, slot, standIn.entry(), standIn));
        }
      }
    }
    Set<String> served = new HashSet<>();
    if (!swaps.isEmpty()) {
      swap(swaps, unsynced).forEach(swap -> served.add(swap.entry().folder()));
    }
    return served;
  }

  private void runAlone(Journal.Entry entry) throws IOException {
    if (isUnchanged(entry)) {
      Staging.checkNotInterrupted();
      swap(List.of(new Swap(disk, new Workspace.Slot(workspace, "0"), entry, null)), Set.of());
    }
  }

  /** Spares a swap that would only be undone. */
  private boolean isUnchanged(Journal.Entry entry) throws IOException {
    return attempt(
        entry,
        () -> {
          for (Journal.Removal old : entry.removals()) {
            if (!old.describes(workspace.locate(entry).resolve(old.path()))) {
              throw new Swap.ChangedException(old.path());
            }
          }
        });
  }

  /** Returns the swaps whose folders could be withdrawn. */
  private List<Swap> swap(List<Swap> swaps, Set<Location> unsynced) throws IOException {
    disk.createFolders(workspace.assembled());
    disk.write(
        workspace.journal(), new Journal(swaps.stream().map(Swap::entry).toList()).toBytes());
    List<Location> prepared = new ArrayList<>(unsynced);
    prepared.addAll(
        List.of(
            workspace.journal(),
            workspace.assembled(),
            workspace.mirrored(),
            workspace.staged(),
            workspace.replaced(),
            workspace.folder()));
    disk.syncAll(prepared);
    disk.rename(workspace.assembled(), workspace.withdrawn());
    disk.sync(workspace.folder());
    for (Swap swap : swaps) {
      attempt(swap.entry(), swap::withdraw);
    }
    List<Swap> withdrawn = finish(swaps);
    disk.deleteFilesIn(workspace.replaced());
    disk.deleteFilesIn(workspace.mirrored());
    return withdrawn;
  }

  /** Brings back the folders that are withdrawn, and returns their swaps. */
  private List<Swap> finish(List<Swap> swaps) throws IOException {
    List<Swap> away = new ArrayList<>();
    for (Swap swap : swaps) {
      if (swap.isAway()) {
        away.add(swap);
      }
    }
    if (!away.isEmpty()) {
      settle(away);
      for (Swap swap : away) {
        attempt(swap.entry(), swap::setAside);
      }
      Set<Object> written = OpenFiles.look();
      List<Location> changed = new ArrayList<>();
      for (Swap swap : away) {
        if (!attempt(swap.entry(), () -> swap.bringIn(written))) {
          swap.undo();
        }
        changed.addAll(swap.changedFolders());
      }
      disk.syncAll(changed);
      for (Swap swap : away) {
        swap.putBack();
      }
    }
    dismiss(swaps);
    return away;
  }

  /** Makes the moves of folders durable, and lets those finish who are still listing one. */
  private void settle(List<Swap> swaps) throws IOException {
    Set<Location> parents = new LinkedHashSet<>();
    swaps.forEach(swap -> parents.addAll(swap.parents()));
    disk.syncAll(parents.stream().filter(Location::exists).toList());
    if (swaps.stream().anyMatch(swap -> swap.entry().inodes() != null)) {
      OpenFiles.awaitListers(workspace.withdrawn());
    }
  }

  /** Ends a batch whose folders are all in their places. */
  private void dismiss(List<Swap> swaps) throws IOException {
    settle(swaps);
    if (workspace.withdrawn().exists()) {
      // Under its new name, a file that a stand-in lacks no longer counts as deleted.
      disk.rename(workspace.withdrawn(), workspace.retired());
      disk.sync(workspace.folder());
    }
    BackgroundTask.forEach(swaps, Swap::removeStandIn);
    disk.delete(workspace.retired());
    // A power cut must not bring it back once the journal and the mirrors are gone.
    disk.sync(workspace.folder());
  }

  /** Takes a step of a swap that has met no obstacle, and says whether it still has met none. */
  private boolean attempt(Journal.Entry entry, Step step) throws IOException {
    if (obstacles.containsKey(entry.folder())) {
      return false;
    }
    try {
      step.take();
      return true;
    } catch (Swap.ChangedException | AccessDeniedException e) {
      obstacles.put(entry.folder(), e);
      return false;
    }
  }

  private void orGoBack(Step work) throws IOException {
    try {
      work.take();
    } catch (IOException | RuntimeException e) {
      try {
        if (workspace.hasUnfinishedSwap()) {
          goBack(e);
        }
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  /**
   * Leaves each folder in its place, as it was unless it is back already. One that cannot return
   * keeps no other away.
   */
  private void goBack(Exception failure) throws IOException {
    List<Swap> swaps = Swap.readAll(disk, workspace);
    boolean areAllBack = true;
    for (Swap swap : swaps) {
      try {
        if (swap.isAway()) {
          swap.undo();
          disk.syncAll(swap.changedFolders());
          swap.putBack();
        } else {
          swap.catchUp();
        }
      } catch (IOException e) {
        failure.addSuppressed(e);
        areAllBack = false;
      }
    }
    if (areAllBack) {
      dismiss(swaps);
    }
  }
}
