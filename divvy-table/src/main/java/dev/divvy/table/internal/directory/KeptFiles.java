package dev.divvy.table.internal.directory;

import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ObjectSwaps;
import dev.divvy.internal.io.Staging;
import dev.divvy.report.Finding;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the user of the old files that a replacement in an object store has not deleted. */
final class KeptFiles {
  private KeptFiles() {}

  /** Takes null in a dry run. */
  static List<Location> of(@Nullable Staging staging) {
    return Optional.ofNullable(staging)
        .flatMap(Staging::objectSwaps)
        .map(ObjectSwaps::kept)
        .orElse(List.of());
  }

  static Stream<Finding> findings(@Nullable Staging staging) {
    List<Location> kept = of(staging);
    return kept.stream()
        .limit(1)
        .map(
            first ->
                new Finding(
                    Finding.Kind.OLD_FILE_KEPT,
                    first
                        + (kept.size() > 1 ? ", like " + (kept.size() - 1) + " more," : "")
                        + " was replaced but not deleted, since another program has changed it or deleted a new file; check which of its rows the dataset still needs"));
  }
}
