package dev.divvy.delta.internal;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.Delete;
import dev.divvy.table.internal.spi.History;
import dev.divvy.table.internal.spi.TableField;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds what the recent versions of a table need: the current files, and all that a commit since
 * the cutoff has removed or has given to the change feed. It reads those commits themselves, since
 * a checkpoint has no change files, and forgets a tombstone that a longer time would still need.
 */
final class DeltaHistory implements History {
  private static final String CHANGES = "_change_data";

  private final DeltaLog log;

  DeltaHistory(DeltaLog log) {
    this.log = log;
    requireOwnFiles();
  }

  /** A feature that is not known may keep files that no known action names. */
  private void requireOwnFiles() {
    log.protocol().requireRewritable(log.name);
    if (!log.metadata().properties().is("gc.enabled", true)) {
      throw Snapshots.sharesFiles(log.name);
    }
  }

  @Override
  public Location root() {
    return log.root;
  }

  @Override
  public String folderName() {
    return log.name;
  }

  @Override
  public Set<String> hiddenFolders() {
    return Set.of(CHANGES);
  }

  @Override
  public Duration retention() {
    return Retention.REMOVED_FILES.of(log);
  }

  @Override
  public Expiry expire(long cutoff, boolean dryRun) {
    log.requireSameHead();
    log.update();
    requireOwnFiles();
    try {
      Set<Location> needed = new HashSet<>();
      Set<Location> retired = new HashSet<>();
      log.files().forEach(file -> addFiles(file.key(), needed));
      for (Checkpoint base : log.checkpoint().stream().toList()) {
        long written = base.parts().get(0).modifiedMillis();
        base.actions(List.of(Actions.REMOVE))
            .drain(
                action ->
                    action
                        .child("remove")
                        .ifPresent(
                            remove ->
                                addFiles(
                                    AddFile.Key.of(remove, log.root),
                                    timeOf(remove, "deletionTimestamp", written) > cutoff
                                        ? needed
                                        : retired)));
      }
      Predicate<String> isOwnPath = ownPaths().asMatchPredicate();
      boolean hasOddPaths =
          needed.stream()
              .anyMatch(file -> file.startsWith(log.root) && !isOwnPath.test(file.below(log.root)));
      readCommits(cutoff, hasOddPaths, needed, retired);
      return new Expiry(0, needed, List.of(retired), isOwnPath, null);
    } catch (Struct.MalformedException e) {
      throw log.damaged(e);
    }
  }

  /** A restore can go back to the version before the first commit that the log has. */
  @Override
  public List<FileStatus> spentLoads(long time) {
    long oldest = log.listedCommits().stream().mapToLong(DeltaLog::versionOf).min().orElse(0) - 1;
    return LoadState.spent(log.root, Set.of(DeltaOutput.lastStateOf(log)), oldest, time);
  }

  /**
   * Goes back from the newest commit for as long as one can matter. A commit is recent if its file
   * or an earlier one is, or if it says so itself.
   *
   * @param readsAll for a table whose dead files cannot be told by their paths
   */
  private void readCommits(
      long cutoff, boolean readsAll, Set<Location> needed, Set<Location> retired) {
    long base = log.checkpoint().map(Checkpoint::version).orElse(-1L);
    List<FileStatus> all = new ArrayList<>(log.listedCommits());
    all.removeIf(commit -> DeltaLog.versionOf(commit) > base);
    int afterBase = all.size();
    all.addAll(log.commits());
    int firstRecent = firstAfter(cutoff, all);
    int firstInGrace = firstAfter(System.currentTimeMillis() - GRACE.toMillis(), all);
    int first = readsAll ? 0 : Math.min(afterBase, Math.min(firstRecent, firstInGrace));
    List<InputFile> newestFirst = new ArrayList<>();
    for (int i = all.size() - 1; i >= first; i--) {
      newestFirst.add(DeltaLog.inputOf(all.get(i)));
    }
    InputFile.expect(newestFirst);
    boolean isRecent = true;
    for (int i = all.size() - 1; i >= 0 && (i >= first || isRecent); i--) {
      Set<Location> named = new HashSet<>();
      isRecent = readCommit(all.get(i), named) > cutoff || i >= firstRecent;
      (isRecent ? needed : retired).addAll(named);
    }
  }

  private static int firstAfter(long time, List<FileStatus> commits) {
    return (int) commits.stream().takeWhile(commit -> commit.modifiedMillis() <= time).count();
  }

  /**
   * Collects the files that it removes or gives to the change feed, and returns its latest time.
   */
  private long readCommit(FileStatus commit, Set<Location> named) {
    long[] time = {0};
    new LogLines(DeltaLog.inputOf(commit))
        .filter(line -> !LogLines.holds("add", line))
        .map(Struct::parse)
        .drain(
            action -> {
              Struct info = action.childOrEmpty("commitInfo");
              time[0] = Math.max(time[0], timeOf(info, "timestamp", 0));
              time[0] = Math.max(time[0], timeOf(info, "inCommitTimestamp", 0));
              Struct file = action.child("remove").or(() -> action.child("cdc")).orElse(null);
              if (file != null) {
                time[0] = Math.max(time[0], timeOf(file, "deletionTimestamp", 0));
                addFiles(AddFile.Key.of(file, log.root), named);
              }
            });
    return time[0];
  }

  /** A writer may put anything into {@code commitInfo}. */
  private static long timeOf(Struct action, String name, long otherwise) {
    return action.members().get(name) instanceof Number time ? time.longValue() : otherwise;
  }

  private void addFiles(AddFile.Key file, Set<Location> files) {
    files.add(file.location());
    DeletionVector vector = file.vector();
    if (vector != null && vector.toDelete(log.root) instanceof Delete.StoredVector stored) {
      files.add(stored.file());
    }
  }

  /** Writers use partition folders or, where a property says so, folders with random names. */
  private Pattern ownPaths() {
    Struct properties = log.metadata().properties();
    String length = properties.textOrNull("delta.randomPrefixLength");
    String random = "\\p{Alnum}{" + (isCount(length) ? length : "2") + "}/";
    boolean usesRandom =
        properties.is("delta.randomizeFilePrefixes")
            || !log.metadata().columnMapping().equals("none");
    return Pattern.compile(
        "(?:"
            + CHANGES
            + "/)?"
            + History.foldersOf(
                log.metadata().keys(log.metadata().schema(log.name)).stream()
                    .map(TableField::storedName))
            + "[^/]+\\.parquet"
            + "|(?:"
            + random
            + ")?deletion_vector_[\\p{XDigit}-]{36}\\.bin"
            + (usesRandom
                ? "|(?:" + CHANGES + "/)?" + random + "(?:part|cdc)-[^/]+\\.parquet"
                : ""));
  }

  private static boolean isCount(@Nullable String text) {
    return text != null && text.matches("\\d{1,2}");
  }
}
