package dev.divvy.delta.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Deletes the part of a log that lies before a checkpoint which is older than the log's retention.
 * Every version from that checkpoint on stays readable, even if the run is killed.
 */
final class LogCleanup {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** A file of some version, or a hidden checksum or draft of one. */
  private static final Pattern VERSIONED =
      Pattern.compile(
          "\\.?(\\d{20})\\.(?:json|crc|(checkpoint\\.(?:.+\\.)?(?:parquet|json))|(\\d{20}\\.compacted\\.json))"
              + "(?:\\.crc|\\.[\\w-]+\\.tmp)?");

  private LogCleanup() {}

  static void run(DeltaLog log, long now) throws IOException {
    if (!log.metadata().properties().is("delta.enableExpiredLogCleanup", true)) {
      return;
    }
    long cutoff = midnightBefore(now - Retention.LOG.of(log).toMillis());
    long expired = -1;
    for (FileStatus commit : log.listedCommits()) {
      if (commit.modifiedMillis() > cutoff) {
        break;
      }
      expired = DeltaLog.versionOf(commit);
    }
    for (Checkpoint start : Checkpoint.since(protectedBefore(log), log.listed())) {
      if (start.version() <= expired) {
        List<Location> commits = before(start.version(), log.listed(), false);
        List<Location> checkpoints = before(start.version(), log.listed(), true);
        if (commits.isEmpty() && checkpoints.isEmpty()) {
          return;
        } else if (canStartAt(start, log, cutoff)) {
          // A protected checkpoint hides commits that a reader may not understand, so it goes last.
          TableFiles.deleteAll(commits);
          TableFiles.deleteAll(checkpoints);
          deleteSidecars(log.root.resolve(DeltaLog.FOLDER), midnightBefore(now - DAY));
          return;
        }
      }
    }
  }

  private static long midnightBefore(long time) {
    return Math.floorDiv(time, DAY) * DAY;
  }

  /** The history before this version may only go all at once. */
  private static long protectedBefore(DeltaLog log) {
    String version =
        log.metadata().properties().textOrNull("delta.requireCheckpointProtectionBeforeVersion");
    return version != null && log.protocol().has("checkpointProtection")
        ? Long.parseLong(version.strip())
        : 0;
  }

  /** Whether a checkpoint is whole, and its commit is there and states no later time. */
  private static boolean canStartAt(Checkpoint start, DeltaLog log, long cutoff)
      throws IOException {
    if (!log.commitFile(start.version()).exists()
        || log.inCommitTimestamp(start.version()) > cutoff) {
      return false;
    }
    try {
      Set<Object> kinds = new HashSet<>();
      start
          .actions(Actions.concat(Actions.OF_TABLE, List.of(Actions.BARE_ADD)))
          .drain(action -> kinds.addAll(action.members().keySet()));
      return kinds.containsAll(List.of("protocol", "metaData"));
    } catch (BadInputException | Struct.MalformedException e) {
      return false;
    }
  }

  /** The checkpoints, or all other files, that a log which starts at a version does not need. */
  private static List<Location> before(long start, List<FileStatus> listed, boolean checkpoints) {
    List<Location> found = new ArrayList<>();
    for (FileStatus file : listed) {
      Matcher name = VERSIONED.matcher(file.location().name());
      if (!file.isFolder()
          && name.matches()
          && (name.group(2) != null) == checkpoints
          && Long.parseLong(name.group(1)) < (name.group(3) == null ? start : start + 1)) {
        found.add(file.location());
      }
    }
    found.sort(Comparator.naturalOrder());
    return found;
  }

  /** A young one may belong to a checkpoint that is still being written. */
  private static void deleteSidecars(Location folder, long cutoff) throws IOException {
    Location sidecars = folder.resolve(Checkpoint.SIDECARS);
    if (sidecars.isLink() || !sidecars.isFolder()) {
      return;
    }
    List<FileStatus> old =
        sidecars.io().list(sidecars).stream()
            .filter(file -> !file.isFolder() && file.modifiedMillis() < cutoff)
            .toList();
    Set<String> needed = new HashSet<>();
    for (Checkpoint checkpoint : Checkpoint.since(0, folder.io().list(folder))) {
      for (Location sidecar : checkpoint.sidecars()) {
        needed.addAll(List.of(sidecar.name(), "." + sidecar.name() + ".crc"));
      }
    }
    TableFiles.deleteAll(
        old.stream()
            .map(FileStatus::location)
            .filter(file -> !needed.contains(file.name()))
            .toList());
  }
}
