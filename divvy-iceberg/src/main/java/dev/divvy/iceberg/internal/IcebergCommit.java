package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;

/** One try at committing a snapshot, and how it has ended. */
final class IcebergCommit {
  private static final String COMMIT_ID = "divvy.commit-id";

  private final LoadedTable loaded;
  private final String id = UUID.randomUUID().toString();

  /** What the library would have deleted. It waits until the outcome is known. */
  private final Set<String> unused = ConcurrentHashMap.newKeySet();

  /** Marks the update that makes the snapshot. */
  IcebergCommit(LoadedTable loaded, SnapshotUpdate<?> update) {
    this.loaded = loaded;
    update.set(COMMIT_ID, id);
    update.deleteWith(unused::add);
  }

  /**
   * Commits, as {@link SnapshotDataset#tryCommit} does.
   *
   * @param written gives the files that only the snapshot needs, apart from those that the library
   *     knows
   * @param remark ends the finding
   */
  Optional<List<Finding>> run(Runnable commit, Supplier<List<String>> written, String remark)
      throws IOException {
    try {
      commit.run();
    } catch (RuntimeException e) {
      boolean isConflict =
          e instanceof ValidationException
              || e instanceof CommitFailedException
              || e instanceof AlreadyExistsException;
      if (hasSnapshot()) {
        unused.clear(); // The library has taken the commit's own manifests for unused.
      } else if (isConflict || e instanceof CleanableFailure || e instanceof BadInputException) {
        deleteUnused(written);
        if (isConflict) {
          return Optional.empty();
        }
        throw new UncheckedIOException("cannot commit to " + loaded.name, loaded.described(e));
      } else {
        throw loaded.described(e);
      }
    }
    deleteUnused(List::of);
    return Optional.of(
        List.of(new Finding(Finding.Kind.COMMITTED, loaded.name + " has a new snapshot" + remark)));
  }

  /** A manifest that stays behind does no harm, and must not hide how the commit has ended. */
  private void deleteUnused(Supplier<List<String>> more) {
    try {
      unused.addAll(more.get());
      unused.forEach(loaded.table.io()::deleteFile);
    } catch (UncheckedIOException e) {
      // They are left to a vacuum.
    }
  }

  /**
   * A client that has lost the answer to its commit tries again, and then sees a conflict with
   * itself.
   */
  private boolean hasSnapshot() throws IOException {
    try {
      TableMetadata now = loaded.committer().refresh();
      return now != null
          && now.snapshots().stream()
              .anyMatch(
                  snapshot ->
                      snapshot.summary() != null && id.equals(snapshot.summary().get(COMMIT_ID)));
    } catch (NoSuchTableException e) {
      return false;
    } catch (RuntimeException e) {
      throw loaded.described(e);
    }
  }
}
