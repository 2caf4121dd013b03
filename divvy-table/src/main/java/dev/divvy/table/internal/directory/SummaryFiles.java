package dev.divvy.table.internal.directory;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.Staging;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.FileFormats;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's {@code _metadata} files, which list the row groups of a whole dataset. Dask and pyarrow
 * believe that list over the folder, so it has to go before any file comes or goes.
 */
final class SummaryFiles {
  private static final String NAME = "_metadata";

  private final Location root;
  private final Set<Location> removed = new LinkedHashSet<>();
  private final Set<Location> sought = new HashSet<>();

  /** Null in a dry run. */
  private final @Nullable Staging staging;

  SummaryFiles(Location root, @Nullable Staging staging) {
    this.root = root.real();
    this.staging = staging;
  }

  /** Removes those that may name a file of this folder, up to the top of its dataset. */
  void removeFor(Location folder) {
    removeIn(folder);
    removeAbove(folder);
  }

  void removeAbove(Location folder) {
    Location real = folder.real();
    Location parent = real.parent();
    if (parent != null && (parent.startsWith(root) || Names.isPartitionFolder(real.name()))) {
      removeFor(parent);
    }
  }

  private void removeIn(Location folder) {
    Location file = folder.real().resolve(NAME);
    // Each look at an object store takes long, and all folders share those above them.
    if ((file.io().isAtomic() || sought.add(file))
        && file.isFile()
        && FileFormats.bySignature(InputFile.at(file, file.toString())).isPresent()
        && !removed.contains(file)) {
      if (staging != null) {
        staging.remove(List.of(file, file.resolveSibling("." + NAME + ".crc")));
      }
      removed.add(file);
    }
  }

  Optional<Finding> finding() {
    return removed.stream()
        .findFirst()
        .map(
            first ->
                new Finding(
                    Finding.Kind.SUMMARY_REMOVED,
                    first
                        + (removed.size() > 1 ? ", like " + (removed.size() - 1) + " more," : "")
                        + (staging == null ? " would be" : " was")
                        + " removed, since its list of files would be wrong; readers will list the folder instead"));
  }
}
