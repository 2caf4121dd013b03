package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Turns {@link FolderChange}s into {@link SwapBatch}es, and their obstacles into errors for a user.
 *
 * @param target the output, with links resolved
 * @param name what the user calls it
 */
record FolderSwaps(Disk disk, Workspace workspace, Location target, String name) {
  /** As {@link Staging#commitSwaps}. */
  Map<FolderChange, RuntimeException> commit(List<FolderChange> changes) {
    Map<FolderChange, RuntimeException> reasons = new HashMap<>();
    try {
      disk.syncAll(
          changes.stream()
              .flatMap(change -> change.idsByPath().values().stream())
              .map(workspace.staged()::resolve)
              .toList());
      for (Map<Location, FolderChange> batch :
          SwapBatch.divide(changes, change -> change.folder().real())) {
        commitBatch(batch, reasons);
      }
    } catch (IOException e) {
      throw workspace.cannotWrite(name, e);
    }
    Map<FolderChange, RuntimeException> undone = new LinkedHashMap<>();
    changes.stream()
        .filter(reasons::containsKey)
        .forEach(change -> undone.put(change, reasons.get(change)));
    return undone;
  }

  private void commitBatch(
      Map<Location, FolderChange> byRealFolder, Map<FolderChange, RuntimeException> reasons)
      throws IOException {
    Location top = requireNonNull(workspace.folder().parent());
    List<Journal.Entry> entries = new ArrayList<>();
    for (Map.Entry<Location, FolderChange> each : byRealFolder.entrySet()) {
      FolderChange change = each.getValue();
      try {
        inheritPermissions(change.folder(), change.old(), change.idsByPath());
        if (Permissions.isShielded(each.getKey(), top)) {
          Permissions.makePrivate(workspace.folder());
        }
        entries.add(entryFor(change, each.getKey().below(top)));
      } catch (BadInputException e) {
        reasons.put(change, e);
      } catch (AccessDeniedException e) {
        reasons.put(change, workspace.cannotWrite(name, e));
      }
    }
    Staging.checkNotInterrupted();
    if (workspace.liesInLockedDataset()) {
      throw new LockedException();
    }
    SwapBatch.run(disk, workspace, entries)
        .forEach(
            (path, obstacle) -> {
              Location folder = top.resolve(path);
              reasons.put(requireNonNull(byRealFolder.get(folder)), explain(obstacle, folder));
            });
  }

  private static Journal.Entry entryFor(FolderChange change, String folder) {
    return new Journal.Entry(
        folder,
        null,
        change.old().stream()
            .map(
                file ->
                    new Journal.Removal(
                        file.path().below(change.folder()), file.size(), file.modified()))
            .toList(),
        change.idsByPath().entrySet().stream()
            .map(file -> new Journal.Addition(file.getKey(), file.getValue()))
            .toList());
  }

  private RuntimeException explain(FileSystemException obstacle, Location folder) {
    if (!(obstacle instanceof Swap.ChangedException)) {
      return workspace.cannotWrite(name, obstacle);
    }
    String file = Listing.join(Listing.join(name, folder.below(target)), obstacle.getFile());
    return new BadFileException(
        BadFileException.Kind.FILE_CHANGED,
        file,
        file
            + " changed during the run or is open for writing, so its folder was left as it was; run again");
  }

  /**
   * New data takes after the old data of its own folder, or where that has none, after all. A
   * marker takes after any one file.
   */
  private void inheritPermissions(
      Location folder, List<InputFile> old, Map<String, String> idsByPath) throws IOException {
    List<InputFile> data = old.stream().filter(file -> !Names.isHidden(file.fileName())).toList();
    Map<Location, List<InputFile>> byFolder =
        data.stream().collect(Collectors.groupingBy(file -> file.path().parent()));
    List<InputFile> any = data.subList(0, Math.min(1, data.size()));
    IdentityHashMap<List<InputFile>, List<Location>> heirs = new IdentityHashMap<>();
    idsByPath.forEach(
        (path, id) -> {
          Location place = folder.resolve(path);
          heirs
              .computeIfAbsent(
                  byFolder.getOrDefault(place.parent(), Names.isHidden(place.name()) ? any : data),
                  first -> new ArrayList<>())
              .add(workspace.staged().resolve(id));
        });
    for (Map.Entry<List<InputFile>, List<Location>> heir : heirs.entrySet()) {
      Permissions.copy(heir.getKey(), heir.getValue());
    }
  }
}
