package dev.divvy.table.internal.vacuum;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ManagedTables;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.History;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Vacuums a table. It lists the folder, then expires the old versions, and only then deletes. So a
 * file that is committed meanwhile is either not seen or known to be needed, and a run that is
 * killed has deleted nothing that the table still names.
 */
public final class Sweep {
  /** No clock reaches back further, and a longer time would overflow. */
  private static final Duration FOREVER = Duration.ofDays(365_000);

  /** What was done, with the bytes of each deleted file by its name. */
  public record Result(
      Duration olderThan, int snapshots, SortedMap<String, Long> deleted, List<Finding> findings) {}

  private final History history;
  private final long now = System.currentTimeMillis();
  private final FileTree tree;

  Sweep(History history) {
    this.history = history;
    try {
      this.tree = new FileTree(history.root(), history.hiddenFolders());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + history.folderName(), e);
    }
  }

  /** Takes null for the table's own retention. */
  public static Result run(
      History history, @Nullable Duration olderThan, boolean force, boolean dryRun) {
    Duration retention = history.retention();
    Duration age = olderThan == null ? retention : olderThan;
    if (age.compareTo(retention) < 0 && !force) {
      throw new BadInputException(
          Message.of(
              history.folderName(),
              " keeps its old versions for ",
              Amounts.age(retention),
              ", and a reader may still be using them; give ",
              Option.FORCE,
              " if none is, or leave out ",
              Option.OLDER_THAN));
    }
    return new Sweep(history).run(age, dryRun);
  }

  private Result run(Duration age, boolean dryRun) {
    History.Expiry expiry = expire(age, dryRun);
    Verdict verdict = new Verdict(tree, expiry, cutoffFor(age), now);
    if (expiry.sharing() == null) {
      verdict.dead.addAll(history.spentLoads(Math.min(cutoffFor(age), cutoffFor(History.GRACE))));
    }
    if (!dryRun) {
      delete(verdict.dead, expiry);
    }
    SortedMap<String, Long> deleted = new TreeMap<>();
    verdict.dead.forEach(file -> deleted.put(nameOf(file.location()), file.size()));
    return new Result(age, expiry.snapshots(), deleted, findingsOf(verdict, expiry));
  }

  /** What a run would decide. It changes nothing. */
  Verdict forecast(Duration age) {
    return new Verdict(tree, expire(age, true), cutoffFor(age), now);
  }

  /** A table inside another's folder may have that one's files among its own. */
  private History.Expiry expire(Duration age, boolean dryRun) {
    History.Expiry own = history.expire(cutoffFor(age), dryRun);
    Location above = history.root().parent();
    try {
      if (above != null) {
        ManagedTables.refuseAround(above, history.folderName());
      }
      return own;
    } catch (BadInputException e) {
      return new History.Expiry(
          own.snapshots(),
          own.needed(),
          own.retired(),
          own.isOwnPath(),
          "the table lies inside another, which may own such a file");
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list the folders above " + history.folderName(), e);
    }
  }

  private long cutoffFor(Duration age) {
    return now - Collections.min(List.of(age, FOREVER)).toMillis();
  }

  private void delete(List<FileStatus> dead, History.Expiry expiry) {
    Map<Integer, List<Location>> stages = new TreeMap<>();
    NavigableSet<Location> folders = new TreeSet<>(Comparator.comparing(Location::path));
    for (FileStatus file : dead) {
      Location path = file.location();
      stages.computeIfAbsent(Verdict.stageOf(path, expiry), first -> new ArrayList<>()).add(path);
      Location folder = path.parent();
      while (folder != null && !folder.equals(tree.root) && folders.add(folder)) {
        folder = folder.parent();
      }
    }
    try {
      for (List<Location> files : stages.values()) {
        // A checksum whose file is gone would never be found again.
        TableFiles.deleteAll(tree.checksumsOf(files));
        TableFiles.deleteAll(files);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot delete all dead files of " + history.folderName() + ", though the table is whole",
          e);
    }
    if (tree.root.io().isAtomic()) {
      folders.descendingSet().forEach(Sweep::deleteIfEmpty);
    }
  }

  private static void deleteIfEmpty(Location folder) {
    try {
      folder.io().delete(folder);
    } catch (IOException e) {
      // It holds other files, or else takes no room.
    }
  }

  private List<Finding> findingsOf(Verdict verdict, History.Expiry expiry) {
    List<Finding> findings = new ArrayList<>();
    addKept(
        findings,
        "file",
        verdict.young.stream().map(FileStatus::location).toList(),
        "no kept version lists such a file, but it is young and a writer may still commit it");
    addKept(
        findings,
        "file",
        verdict.foreign.stream().map(FileStatus::location).toList(),
        expiry.sharing() != null
            ? expiry.sharing()
            : "no version lists such a file, and it does not look like one of the table's own");
    addKept(
        findings,
        "folder",
        tree.passedOver,
        "such a folder holds another table or dataset, or may not be listed");
    return findings;
  }

  private void addKept(List<Finding> findings, String noun, List<Location> kept, String reason) {
    if (!kept.isEmpty()) {
      findings.add(
          new Finding(
              Finding.Kind.FILES_KEPT,
              nameOf(Collections.min(kept))
                  + (kept.size() > 1
                      ? " and " + Amounts.count(kept.size() - 1, "other " + noun) + " stay: "
                      : " stays: ")
                  + reason));
    }
  }

  private String nameOf(Location file) {
    return Listing.join(history.folderName(), file.below(tree.root));
  }
}
