package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions of a table, as a vacuum needs them. It deletes no file itself. */
public interface History extends AutoCloseable {
  /** A file that no version has listed may be a running writer's, and stays at least so long. */
  Duration GRACE = Duration.ofDays(1);

  /**
   * What is left of a table once its old versions are given up.
   *
   * @param snapshots how many have left the table's metadata
   * @param needed by the versions that stay, wherever they lie
   * @param retired the files of the other versions, some of which may be needed too. The sets are
   *     deleted in order, as data before its manifests, so that a killed run can find the rest.
   * @param isOwnPath whether the table's writers give their files a path like this, below the root
   * @param sharing why the root may hold the files of another table too, if it may
   */
  record Expiry(
      int snapshots,
      Set<Location> needed,
      List<Set<Location>> retired,
      Predicate<String> isOwnPath,
      @Nullable String sharing) {}

  /** A regular expression for any number of folders that are named for these keys. */
  static String foldersOf(Stream<String> keys) {
    return keys.map(key -> Pattern.quote(key) + "=[^/]*/")
        .collect(Collectors.joining("|", "(?:", ")*"));
  }

  Location root();

  /** What messages call the root. */
  String folderName();

  /** The hidden folders that hold data. */
  default Set<String> hiddenFolders() {
    return Set.of();
  }

  /** How long the table wants its old versions to stay. */
  Duration retention();

  /**
   * Gives up the versions that were no longer current at some time. It learns the newest version
   * first, so the result holds for every file that was seen before the call.
   *
   * @param cutoff in milliseconds since the epoch
   */
  Expiry expire(long cutoff, boolean dryRun);

  /** Divvy's own records of loads that no kept version needs, and that are older than some time. */
  List<FileStatus> spentLoads(long time);

  @Override
  default void close() {}
}
